"""What the cleaned tree holds besides HTML, and how either renderer writes it."""

import textwrap

VERBATIM = "sitemill-verbatim"
"""The tag of an inline element that is written as its `markdown` attribute, with no escaping."""
FOOTNOTE = "sitemill-footnote"
"""The tag of an element that holds the text of the footnote that its `label` attribute names."""
INFO_SPACE = "\x1f"
"""Stands for a space in a code block's `language-` class, which holds the whole info string of its fence."""


def footnote(label: str, markdown: str) -> str:
    is_block = markdown.lstrip().startswith(("```", "| ", "$$\n"))
    text = textwrap.indent(markdown.strip(), "    ", lambda line: line != "\n" or "```" in markdown)
    return f"[^{label}]:\n{text}" if is_block else f"[^{label}]: {text.lstrip()}"


def raised(tag: str, markdown: str) -> str:
    """A superscript or subscript, for which Markdown has no marks."""
    return f"<{tag}>{markdown}</{tag}>" if markdown else ""
