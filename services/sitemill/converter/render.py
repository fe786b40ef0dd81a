"""The one step that writes a cleaned tree as Markdown."""

import re

from turbohtml import Element, Markdown, Text

VERBATIM = "sitemill-verbatim"
"""The tag of an inline element whose text is written with no escaping."""

_OPTIONS = Markdown(
    tables=Markdown.Tables(header="first"),
    converters={
        "sup": lambda _, inner: f"<sup>{inner}</sup>" if inner else "",
        "sub": lambda _, inner: f"<sub>{inner}</sub>" if inner else "",
        VERBATIM: lambda element, _: element.text,
    },
)
_INNER_UNDERSCORE = re.compile(r"\\_(?<=[^\W_]\\_)(?=[^\W_])")
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0e-\x1f\x7f]")
_CONTROL_BYTES = bytes([*range(0x09), 0x0B, *range(0x0E, 0x20), 0x7F])


def render(root: Element) -> str:
    """The tree's Markdown with a closing newline, or nothing if it is empty."""
    markdown = root.to_markdown(_OPTIONS)
    if "\\_" in markdown:
        markdown = _unescape_underscores(markdown, root.text)
    return without_controls(markdown) + "\n" if markdown else ""


def render_title(title: str) -> str:
    return render(Element("h1", children=[Text(title)])).rstrip("\n")


def without_controls(text: str) -> str:
    """Drops the characters that a terminal would obey. Bytes are searched many times faster than text."""
    encoded = text.encode(errors="replace")
    return text if len(encoded.translate(None, _CONTROL_BYTES)) == len(encoded) else _CONTROLS.sub("", text)


def _unescape_underscores(markdown: str, text: str) -> str:
    """An underscore inside a word is never emphasis. A backslash that the page itself has before one stays."""
    if "\\_" not in text:
        return _INNER_UNDERSCORE.sub("_", markdown)
    own = {text[match.start() - 1 : match.end() + 1] for match in _INNER_UNDERSCORE.finditer(text)}
    return _INNER_UNDERSCORE.sub(
        lambda match: match[0] if markdown[match.start() - 1 : match.end() + 1] in own else "_", markdown
    )
