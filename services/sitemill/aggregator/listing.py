"""Reads a page's Markdown as a contents page: the links that open its list items, rows and headings."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_LINK = r"[*`]*+\[(?P<text>(?:[^\]\\\n]|\\.){1,300}+)\]\((?P<address>(?:[^\s()]++|\([^\s()]*+\))+)"
# These start with a newline, which the engine finds many times faster than it tries `^` at every character.
_LINE = re.compile(rf"\n(?:(?P<indent> *+)(?:(?P<item>[-*+]|\d+\.) +|\| |\#+ )?{_LINK}|\#{{2,6}} (?P<heading>.+))")
_TOP_ITEM = re.compile(rf"\n(?:[-*+]|\d+\.) +{_LINK}")


class Listed(NamedTuple):
    text: str
    """In Markdown."""
    address: str
    heading: str
    """The last one above it, in Markdown."""
    indent: int | None
    """None unless it is a list item."""


def top_items(markdown: str) -> Iterator[str]:
    """The text of each link that opens an item of an outermost list."""
    return (item["text"] for item in _TOP_ITEM.finditer(f"\n{markdown}"))


def listed_links(markdown: str) -> Iterator[Listed]:
    heading = ""
    for line in _LINE.finditer(f"\n{markdown}"):
        if line["heading"]:
            heading = line["heading"]
        else:
            yield Listed(line["text"], line["address"], heading, len(line["indent"]) if line["item"] else None)
