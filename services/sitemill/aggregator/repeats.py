"""Finds the blocks of Markdown that repeat across a site, and cuts them from the two ends of a page.

A block is what stands between blank lines. That splits fenced code too, which does no harm: a cut works inward
from an end and stops at the first fence that it meets.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Set
from itertools import groupby

_LEAST_PAGES = 3
_COUNTERS = 500_000
_GAP = b"\n\n"
_HEADING = re.compile(rb"(#{1,6})(?: |$)")
_PROTECTED = re.compile(
    rb"```|~~~|\$\$|<table|<pre"  # code, display math, and tables that stayed HTML
    rb"|^[ \t]*(?:(?:[-*+]|\d+[.)]) +)?>"  # admonitions
    rb"|^(?=.*\|)[ |:]*-[ |:-]*$"  # the line under a table's head
    rb"|\A(?:    |\t)",
    re.MULTILINE,
)
_VERSION = re.compile(
    r"/(?:(?:v|version-|release-)\d[\w.-]*|\d+\.[\dx][\w.-]*|latest|stable|next|dev|devel|main|master|current|nightly)"
    r"(?=/|$)"
    r"|/(?:\d+|[a-z]{2}(?:[-_][a-zA-Z]{2,4})?)(?=/(?!index\.)[^?])"
    r"|[?&](?:v|ver|version|view|lang|hl|print)=[^&]*"
)
_NUMBER = re.compile(r"[\d.]+")


def identity(url: str, title: str) -> str:
    """Equal for the versions of one page: its path and title, less what names a version or a language."""
    return f"{_VERSION.sub('', url[url.index('/', 8) :]).rstrip('/')} {_NUMBER.sub('', title)}"


def find_repeats(
    pages: Iterable[tuple[str, bytes]], text_of: Callable[[bytes], bytes], threshold: float
) -> frozenset[bytes]:
    """The removable blocks that enough pages have. Each page comes as its `identity` and the key to its text."""
    versions = [[key for _, key in group] for _, group in groupby(sorted(pages), key=lambda page: page[0])]
    needed = max(_LEAST_PAGES, math.ceil(round(threshold * len(versions), 6)))
    if len(versions) < needed:
        return frozenset()

    counts: Counter[int] = Counter()
    for keys in versions:
        hashes: set[int] = set()
        for key in keys:
            hashes.update(map(hash, _blocks(text_of(key))))
        counts.update(hashes)
        if len(counts) > _COUNTERS:
            counts = _thinned(counts)

    # Only hashes were counted. Their text is on so many pages that a few of those give all of it.
    sought = {block for block, count in counts.items() if count >= needed}
    found: set[bytes] = set()
    for keys in sorted(versions, key=lambda keys: keys[0]):
        if not sought:
            break
        for key in keys:
            blocks = [block for block in _blocks(text_of(key)) if hash(block) in sought]
            sought.difference_update(map(hash, blocks))
            found.update(blocks)
    return frozenset(block for block in found if not _PROTECTED.search(block) and _level(block) != 1)


def _thinned(counts: Counter[int]) -> Counter[int]:
    """Forgets the rarer half of the blocks, to bound memory. A count can only come out too low, which keeps text."""
    median = sorted(counts.values())[len(counts) // 2]
    return Counter({block: count for block, count in counts.items() if count > median})


def cut_repeats(text: bytes, repeats: Set[bytes]) -> tuple[bytes, bytes]:
    """What stays of a page, and what was cut from it."""
    blocks = _blocks(text)
    start = 0
    while start < len(blocks) and blocks[start] in repeats:
        start += 1
    title, top = [], 0
    if start < len(blocks) and _level(blocks[start]) == 1:
        title, top = [blocks.pop(start)], start  # it closes every section above it
        while start < len(blocks) and blocks[start] in repeats:
            start += 1
    if start == len(blocks):
        return text, b""
    end = len(blocks)
    while blocks[end - 1] in repeats:
        end -= 1
    if end < len(blocks) and _level(blocks[end - 1]) > 1 and not _level(blocks[end]):
        end += 1  # this page's own heading keeps the text that it announces
    start = top + _whole_sections(blocks[top:], start - top)
    if not start and end == len(blocks):
        return text, b""
    return _GAP.join(title + blocks[start:end]) + b"\n", _GAP.join(blocks[:start] + blocks[end:])


def _whole_sections(blocks: list[bytes], run: int) -> int:
    """Shortens the opening run until no heading or list item in it has something under it that stays."""
    while run and blocks[run].startswith(b" "):
        run -= 1
    closing = _level(blocks[run]) or 7
    for position in reversed(range(run)):
        if level := _level(blocks[position]):
            if level < closing:
                run = position
            closing = min(closing, level)
    return run


def _blocks(text: bytes) -> list[bytes]:
    return text.rstrip(b"\n").split(_GAP)


def _level(block: bytes) -> int:
    heading = _HEADING.match(block)
    return len(heading[1]) if heading else 0
