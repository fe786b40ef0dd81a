"""Reads a page's Markdown as a contents page: the links that open its list items, rows and headings."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_LINE = re.compile(
    r"^(?:(?P<indent> *)(?:(?P<item>[-*+]|\d+\.) +|\| |\#+ )?[*`]*\[(?P<text>(?:[^\]\\\n]|\\.){1,300})\]"
    r"\((?P<address>(?:[^\s()]|\([^\s()]*\))+)|\#{2,6} (?P<heading>.+))",
    re.MULTILINE,
)


class Listed(NamedTuple):
    text: str
    """In Markdown."""
    address: str
    heading: str
    """The last one above it, in Markdown."""
    indent: int | None
    """None unless it is a list item."""


def listed_links(markdown: str) -> Iterator[Listed]:
    heading = ""
    for line in _LINE.finditer(markdown):
        if line["heading"]:
            heading = line["heading"]
        else:
            yield Listed(line["text"], line["address"], heading, len(line["indent"]) if line["item"] else None)
