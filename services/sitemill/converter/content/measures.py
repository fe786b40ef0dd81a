"""How much an element says, and how much of that is links. The parser's own code does the walking."""

from typing import cast

from turbohtml import Element


def has_text(element: Element) -> bool:
    return next(element.stripped_strings, None) is not None


def length(element: Element) -> int:
    """Characters of text, white space between tags aside."""
    return sum(map(len, element.stripped_strings))


def linked_length(element: Element) -> int:
    if element.tag != "a" and not any(element.iter_elements("a")):  # far cheaper than the query
        return 0
    texts = cast(list[str], element.xpath("descendant-or-self::a[@href]//text()"))
    return sum(map(len, map(str.strip, texts)))


def prose_length(element: Element) -> int:
    """Characters of text that are not in links."""
    return length(element) - linked_length(element)


def outermost(elements: list[Element]) -> list[Element]:
    """Those that are not inside another."""
    if len(elements) < 2:
        return elements
    members = set(elements)
    return [element for element in dict.fromkeys(elements) if members.isdisjoint(element.ancestors)]
