"""Finds the one line that describes a page, in the page's own words."""

import re
import string
from collections.abc import Iterator, Set
from itertools import islice

from sitemill.aggregator.listing import top_items
from sitemill.aggregator.plan import PlannedPage
from sitemill.aggregator.prose import letters, one_line, paragraphs, plain, shortened
from sitemill.aggregator.repeats import cut_repeats
from sitemill_shared.packing import decompress, zstd
from sitemill_shared.pages import Page

_NO_DESCRIPTION = re.compile(
    r"copyright (?:©|\(c\)|\d)|©|all rights reserved|(?:table of )?contents:?$|(?:last )?(?:updated|modified|edited)\b"
    r".{0,12}\d|(?:posted|published|written) (?:on|by|in)\b|by .{,40}\d{4}|source code: |available languages|\W*\d+ min"
    r"|(?:new|added|changed|deprecated) in(?: version|:) v?\d|this (?:web)?site uses cookies|we use cookies"
    r"|[\W\d]*$|(?:[^|]{,20} \| ){3}",
    re.IGNORECASE,
)
_HEADING = re.compile(r"\n#{2,3} (.+)")
_SPACED = bytes.maketrans(string.punctuation.encode(), b" " * len(string.punctuation))
_NUMBERING = re.compile(r"(?:\w{1,4}\.)+ ")
_OPENING_BYTES = 6000
_CONTENTS_BYTES = 60_000
_TOPICS = 12


def description_of(page: Page, planned: PlannedPage) -> str:
    if planned.description is not None:
        return planned.description
    return one_line(page.lead if planned.shared_description else page.description or page.lead)


def pattern_of(page: Page) -> frozenset[bytes]:
    """The words of the meta description that are in neither the title nor the URL."""
    if not page.description:
        return frozenset()
    return frozenset(_words(page.description)).difference(_words(f"{page.title} {page.url}"))


def _words(text: str) -> list[bytes]:
    return text.encode().lower().translate(_SPACED).split()


class Describer:
    """`shared_leads` has the hash of each lead that several pages have."""

    def __init__(self, repeats: Set[bytes], shared_leads: Set[int]) -> None:
        self._repeats, self._shared_leads = repeats, shared_leads
        self._repeated = "\n".join(letters(plain(block.decode())) for block in repeats)

    def settle(self, page: Page, planned: PlannedPage) -> str:
        """The description. The plan is told only of one that the page's record does not hold."""
        if page.described_by_hook:
            planned.shared_description, planned.description = False, None if page.description else ""
            return page.description
        terse = page.description.count(" ") < 2 and page.description.isascii() and page.description.islower()
        if page.description and not (planned.shared_description or terse or _is_empty(page.description, page)):
            return one_line(page.description)
        planned.shared_description = True
        cut = self._repeated and not page.exact and letters(page.lead[:60]) in self._repeated
        if cut or hash(page.lead) in self._shared_leads or _is_empty(page.lead, page):
            planned.description = next(self.from_text(page), "")
        return description_of(page, planned)

    def from_text(self, page: Page) -> Iterator[str]:
        """Another paragraph, or else what the page lists."""
        if self._repeats and not page.exact:
            text = cut_repeats(decompress(page.body), self._repeats)[0]
        else:
            text = zstd.ZstdDecompressor().decompress(page.body, _CONTENTS_BYTES)
        markdown = text[:_OPENING_BYTES].decode(errors="ignore")
        for line in islice(paragraphs(markdown), _TOPICS):
            if hash(line) not in self._shared_leads and not _is_empty(line, page):
                yield line
        items = list(islice(top_items(text[:_CONTENTS_BYTES].decode(errors="ignore")), _TOPICS + 1))
        for topics in (items, _HEADING.findall(f"\n{markdown}")):
            names = dict.fromkeys(_NUMBERING.sub("", plain(topic), 1) for topic in topics[:_TOPICS])
            if len(names) > 1:
                yield shortened(", ".join(names) + ("…" if len(topics) > _TOPICS else "."))
        if not _NO_DESCRIPTION.match(page.lead):
            yield one_line(page.lead)


def _is_empty(line: str, page: Page) -> bool:
    return line == page.title or _NO_DESCRIPTION.match(line) is not None
