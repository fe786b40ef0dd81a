"""The one step that writes a cleaned tree as Markdown."""

import re
from functools import cached_property
from typing import Any

from turbohtml import Element, Markdown, Text

from sitemill.converter.custom_renderer import CUSTOM
from sitemill.converter.written import FOOTNOTE, INFO_SPACE, VERBATIM, footnote, prefer_marks, raised


def _raised(element: Element, inner: str) -> str:
    """In a cell, the renderer escapes the pipes in what this gives once more."""
    return raised(element.tag, inner.replace("\\|", "|") if "|" in inner and element.closest("td, th") else inner)


class _FixedOptions(Markdown):
    """The renderer has its options flattened on every call, which takes as long as writing a short page."""

    @cached_property
    def _flat(self) -> dict[str, Any]:
        return super()._unpack()

    def _unpack(self) -> dict[str, Any]:
        return self._flat.copy()


_OPTIONS = _FixedOptions(
    tables=Markdown.Tables(header="first"),
    converters={
        "sup": _raised,
        "sub": _raised,
        VERBATIM: lambda element, _: element.attr("markdown") or "",
        FOOTNOTE: lambda element, inner: footnote(element.attr("label") or "", inner),
    },
)
# An underscore inside a word is never emphasis, and a decimal point never ends a list marker.
_NEEDLESS_ESCAPE = re.compile(r"\\(?:(?=_[^\W_])(?<=[^\W_]\\)|(?=\.\d)(?<=\d\\))")
_FENCE_OR_GAP = re.compile(r"\n(?:(`{3,})[^`\n]*+\n(?:.*+\n)*?\1(?=\n|\Z)|\n+(?=\n))")
# HTML's own parser drops the newline that is written after `<pre>`, but Python's does not.
_OPENING_NEWLINE = re.compile(r'(<pre(?: [^\s=>]+="[^"]*")*>)\n')
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0e-\x1f\x7f]")
_CONTROL_BYTES = bytes([*range(0x09), 0x0B, *range(0x0E, 0x20), 0x7F])


def render(root: Element, text: str, renderer: str = "turbohtml") -> str:
    """The Markdown of a tree whose text is `text`, with a closing newline; nothing if it is empty."""
    markdown = _by_markdownify(root) if renderer == "markdownify" else _by_turbohtml(root, text)
    return without_controls(markdown.replace(INFO_SPACE, " ")) + "\n" if markdown else ""


def _by_markdownify(root: Element) -> str:
    from sitemill.converter.soup_renderer import render_html  # few crawls need it

    return render_html(_OPENING_NEWLINE.sub(r"\1", root.inner_html), CUSTOM.get())


def _by_turbohtml(root: Element, text: str) -> str:
    markdown = root.to_markdown(_OPTIONS)
    if "\xa0" in markdown or ("&" in markdown and "&#160;" in markdown):
        markdown = _with_plain_spaces(root, text, markdown)
    if "<" in markdown and "</" in markdown:  # one emphasis that it doubts makes the renderer write all as tags
        markdown = prefer_marks(markdown, text)
    if "\\" in markdown:
        markdown = _drop_needless_escapes(markdown, text)
    if "\n\n\n" in markdown:  # the renderer leaves these for empty elements
        markdown = _FENCE_OR_GAP.sub(lambda match: match[0] if match[1] else "\n", "\n" + markdown).lstrip("\n")
    return markdown


def render_title(title: str) -> str:
    return render(Element("h1", children=[Text(title)]), title).rstrip("\n")


def _with_plain_spaces(root: Element, text: str, markdown: str) -> str:
    """A no-break space is layout, except in a code block. Most are inside a line, where replacing them is enough."""
    if "&#160;" not in text and not any("\xa0" in block.text for block in root.iter_elements("pre")):
        markdown = markdown.replace("&#160; |", " |").replace("\n\n&#160;\n\n", "\n\n")
        if "&#160;" not in markdown and "\xa0</" not in markdown:
            return markdown.replace("\xa0", " ")
    for holder in root.xpath_iter(".//text()[contains(., '\xa0')]/parent::*[not(self::pre)]"):
        assert isinstance(holder, Element)
        for child in holder.children:
            if isinstance(child, Text):
                child.data = child.data.replace("\xa0", " ")
    return root.to_markdown(_OPTIONS)


def without_controls(text: str) -> str:
    """Drops the characters that a terminal would obey. Bytes are searched many times faster than text."""
    encoded = text.encode(errors="replace")
    return text if len(encoded.translate(None, _CONTROL_BYTES)) == len(encoded) else _CONTROLS.sub("", text)


def _drop_needless_escapes(markdown: str, text: str) -> str:
    """A backslash that the page itself has in such a place, as code may, stays."""
    found = _NEEDLESS_ESCAPE.finditer(text) if "\\" in text else ()
    own = {text[match.start() - 1 : match.end() + 2] for match in found}
    if not own:
        return _NEEDLESS_ESCAPE.sub("", markdown)
    return _NEEDLESS_ESCAPE.sub(
        lambda match: match[0] if markdown[match.start() - 1 : match.end() + 2] in own else "",
        markdown,
    )
