"""Works out which words `on_content` took out of a page, so that they can go from what the hook is not shown."""

import re
from collections.abc import Set
from dataclasses import dataclass

from sitemill.aggregator.prose import one_line, plain

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[^\W_{_UNSPACED}]+")
_PAIR = re.compile(rf"(?=([{_UNSPACED}]{{2}}))")
"""Where no spaces divide words, every two characters count as one."""
_H1 = re.compile(r"^#(?: .*)?$", re.MULTILINE)
_BRACKETED = re.compile(r"(?<!\\)\[([^\[\]\\]*)\](?!\()")
_FEW = 3


def words(text: str) -> set[str]:
    found = set(_WORD.findall(text))
    return found if text.isascii() else found.union(_PAIR.findall(text))


def without(text: str, gone: Set[str]) -> str:
    """A name less those words."""
    if gone.isdisjoint(words(text)):
        return text
    spans = [match.span() for match in _WORD.finditer(text) if match[0] in gone]
    spans += [match.span(1) for match in _PAIR.finditer(text) if match[1] in gone]
    cut = {position for start, end in spans for position in range(start, end)}
    return one_line("".join(letter for position, letter in enumerate(text) if position not in cut)).strip(" :|-–—")


@dataclass(frozen=True)
class Removal:
    lost: Set[str] = frozenset()
    """The words that the page no longer has."""
    struck: Set[str] = frozenset()
    """Those that were picked out, and did not merely go with a section that was cut or rewritten."""
    heading: tuple[str, str] | None = None
    """The H1 before and after, as plain text, if it was changed and not dropped."""


def _text_of(heading: str) -> str:
    """Brackets that make no link, as in "[redacted]", are text."""
    return plain(_BRACKETED.sub(r"\\[\1\\]", heading[1:]))


def compare(before: str, after: str) -> Removal:
    old_lines, new_lines = set(before.split("\n")), set(after.split("\n"))
    changed = [(line, words(line)) for line in old_lines - new_lines]
    if not changed:
        return Removal()
    remaining, fresh = words(after), words("\n".join(new_lines - old_lines))
    former = set().union(*(had for _, had in changed))
    lost = former - remaining
    struck: set[str] = set()
    for line, had in changed:
        kept = had - lost
        edited = kept and kept <= fresh and len(had) - len(kept) <= max(len(kept), _FEW)
        if edited or (len(lost) <= _FEW and not line.startswith("#")):
            struck |= had & lost
    heading, first = None, before.partition("\n")[0]
    if _H1.match(first) and first not in new_lines:
        old = words(first)
        if headings := [line for line in _H1.findall(after) if line not in old_lines]:
            heading = _text_of(first), _text_of(max(headings, key=lambda line: len(old & words(line))))
            struck |= old & lost if len(lost) <= _FEW else set()
    recased = {word.casefold() for word in fresh - former}
    struck = {word for word in struck if word.casefold() not in recased}
    spellings = {
        spelling for word in struck for spelling in (word.lower(), word.upper(), word.capitalize())
    } - remaining
    return Removal(lost | spellings, struck | spellings, heading)
