"""Reads a page that was served as Markdown: its text stays, and only its links and front matter change."""

import re
from collections.abc import Callable

from turbohtml import parse, unescape

from sitemill.converter.draft import Draft, Metadata, one_line, shorten, split_keywords
from sitemill.converter.links import Links
from sitemill.converter.markdown_targets import drop_targets
from sitemill.converter.render import render_title, without_controls
from sitemill_shared.markdown import LINK, split_code
from sitemill_shared.messages import ContentSettings

_FRONT_MATTER = re.compile(r"---[ \t]*\n((?:[\w\"'#-].*\n|[ \t].*\n|\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_FIELD = re.compile(r"^([\w-]+):[ \t]*(.*(?:\n[ \t-].*)*)", re.MULTILINE)
_TITLE = re.compile(r"^ {0,3}#[ \t]+(\S.*?)(?:[ \t]+#+)?[ \t]*$|\A(\S.*)\n=+[ \t]*$", re.MULTILINE)
_MARKUP = re.compile(
    r"(`+)(.+?)\1|\\([!-/:-@\[-`{-~])|!?\[([^\[\]]*)\]\([^)]*\)|\*+|(?<!\w)_+|_+(?!\w)|</?[a-z][^<>]*>"
)


def read_markdown(source: bytes | str, url: str | None, settings: ContentSettings, charset: str | None) -> Draft:
    text = source if isinstance(source, str) else _decode(source, charset)
    text = without_controls(text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))
    metadata, text = _split_front_matter(text)
    links = Links(url, None, settings.origin)
    references: list[str] = []
    heading = lead = ""
    rewrite = _rewriter(links, references)
    linked = [(is_code, part if is_code else LINK.sub(rewrite, part)) for is_code, part in split_code(text)]
    parts = []
    for is_code, part in drop_targets(linked, settings):
        if not is_code:
            if not heading and (match := _TITLE.search(part)) and (title := _plain(match[1] or match[2])):
                metadata.title, heading = title, f"# {match[1] or match[2]}"
                part = part[: match.start()] + part[match.end() :].lstrip("\n")
            lead = lead or _lead(part)
        parts.append(part)
    body = "".join(parts).strip("\n")
    has_text = bool(heading or body.strip())
    heading = heading or (render_title(metadata.title) if metadata.title else "")
    markdown = "\n\n".join(filter(None, (heading, body))) + "\n"
    return Draft(markdown, text.strip(), metadata, lead, links, references, has_text, exact=True)


def _decode(source: bytes, charset: str | None) -> str:
    """Decodes as a browser does: by the byte-order mark, then the label, then the bytes themselves."""
    try:
        encoding = parse(source.replace(b"<", b" "), encoding=charset, detect_encoding=True).encoding
        return source.decode(encoding or "utf-8", "replace")
    except LookupError:
        return _decode(source, None) if charset else source.decode(errors="replace")


def _split_front_matter(text: str) -> tuple[Metadata, str]:
    match = _FRONT_MATTER.match(text)
    fields = {name.lower(): value for name, value in _FIELD.findall(match[1])} if match else {}
    if not (match and fields):
        return Metadata(), text
    keywords = re.sub(r"(?m)^\s*- |[\[\]\"']", ",", fields.get("keywords") or fields.get("tags", ""))
    metadata = Metadata(
        title=_scalar(fields.get("title", "")),
        description=_scalar(fields.get("description", "")),
        author=_scalar(fields.get("author", "")),
        keywords=split_keywords(keywords),
        language=_scalar(fields.get("lang") or fields.get("language", "")),
    )
    return metadata, text[match.end() :]


def _scalar(value: str) -> str:
    """A YAML string that is plain, quoted or a block, as one line."""
    value = one_line(re.sub(r"\A[>|][+-]?\s", "", value))
    if len(value) > 1 and value[0] == value[-1] == '"':
        return re.sub(r'\\(["\\])', r"\1", value[1:-1])
    if len(value) > 1 and value[0] == value[-1] == "'":
        return value[1:-1].replace("''", "'")
    return value


def _rewriter(links: Links, references: list[str]) -> Callable[[re.Match[str]], str]:
    def rewrite(match: re.Match[str]) -> str:
        group = match.lastgroup
        if group is None or group == "ticks":
            return match[0]
        reference = re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", match[group])
        reference = re.sub(r"&#?\w+;", lambda entity: unescape(entity[0]), reference)
        if group != "src" and not match["picture"]:
            references.append(reference)
        address = links.written(reference)
        if address is None:
            return match[0]
        if address.count("(") != address.count(")"):
            address = address.replace("(", "%28").replace(")", "%29")
        start, end = (position - match.start() for position in match.span(group))
        return match[0][:start] + address + match[0][end:]

    return rewrite


def _plain(markdown: str) -> str:
    return one_line(_MARKUP.sub(lambda match: match[2] or match[3] or _plain(match[4] or ""), markdown[:1000]))


def _lead(prose: str) -> str:
    paragraphs = (paragraph.strip() for paragraph in prose.split("\n\n"))
    first = (each for each in paragraphs if each[:1].isalpha() and not each.startswith(("import ", "export ")))
    return shorten(_plain(next(first, "")))
