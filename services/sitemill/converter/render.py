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
# An underscore inside a word is never emphasis, and a decimal point never ends a list marker.
_NEEDLESS_ESCAPE = re.compile(r"\\(?:_(?<=[^\W_]\\_)(?=[^\W_])|\.(?<=\d\\\.)(?=\d))")
_FENCE_OR_GAP = re.compile(r"\n(?:(`{3,})[^`\n]*\n(?:.*\n)*?\1(?=\n|\Z)|\n+(?=\n))")
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0e-\x1f\x7f]")
_CONTROL_BYTES = bytes([*range(0x09), 0x0B, *range(0x0E, 0x20), 0x7F])


def render(root: Element, text: str) -> str:
    """The Markdown of a tree whose text is `text`, with a closing newline; nothing if it is empty."""
    markdown = _with_plain_spaces(root, text) if "\xa0" in text else root.to_markdown(_OPTIONS)
    if "\\" in markdown:
        markdown = _drop_needless_escapes(markdown, text)
    if "\n\n\n" in markdown:  # the renderer leaves these for empty elements
        markdown = _FENCE_OR_GAP.sub(lambda match: match[0] if match[1] else "\n", "\n" + markdown).lstrip("\n")
    return without_controls(markdown) + "\n" if markdown else ""


def render_title(title: str) -> str:
    return render(Element("h1", children=[Text(title)]), title).rstrip("\n")


def _with_plain_spaces(root: Element, text: str) -> str:
    """A no-break space is layout, except in a code block. Most are inside a line, where replacing them is enough."""
    if "&#160;" not in text and not any("\xa0" in block.text for block in root.iter_elements("pre")):
        markdown = root.to_markdown(_OPTIONS).replace("&#160; |", " |").replace("\n\n&#160;\n\n", "\n\n")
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
    own = {text[match.start() - 1 : match.end() + 1] for match in _NEEDLESS_ESCAPE.finditer(text)}
    return _NEEDLESS_ESCAPE.sub(
        lambda match: match[0] if own and markdown[match.start() - 1 : match.end() + 1] in own else match[0][1],
        markdown,
    )
