"""Gives a page its final text, and streams the pages into llms.txt and llms-full.txt."""

import functools
import hashlib
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass

from sitemill.aggregator import index
from sitemill.aggregator.names import BUNDLE, INDEX
from sitemill.aggregator.plan import Plan, PlannedPage, StoredFile
from sitemill.aggregator.prose import escaped_block, first_paragraph, letters, one_line, plain
from sitemill.aggregator.repeats import cut_repeats
from sitemill.aggregator.spool import Shelf
from sitemill_shared.front_matter import front_matter
from sitemill_shared.packing import Writable, decompress
from sitemill_shared.pages import Page
from sitemill_shared.tokens import estimate_tokens
from sitemill_shared.urls import public_url

PAGE_SEPARATOR = "<!-- page -->"
"""Stands before each page in llms-full.txt. A rule would not do, as pages have their own."""

_CHUNK_BYTES = 512 * 1024


@dataclass(slots=True)
class FinishedPage:
    url: str
    """The public one."""
    title: str
    description: str
    text: bytes
    tokens: int

    def file(self) -> bytes:
        return front_matter(self.title, self.url, self.description).encode() + self.text


def finish_page(page: Page, planned: PlannedPage, repeats: Set[bytes], origin: str | None) -> FinishedPage:
    text, cut, tokens = decompress(page.body), b"", page.tokens
    if repeats and not page.exact:
        text, cut = cut_repeats(text, repeats)
    if not text.endswith(b"\n"):
        text += b"\n"
    description = "" if planned.shared_description else one_line(page.description)
    if cut:
        cut_letters, cut_tokens = _measure(cut)
        tokens = max(1, tokens - cut_tokens)
        if not description and letters(page.lead[:60]) in cut_letters:
            description = first_paragraph(text[:20_000].decode(errors="ignore")) or page.description
        elif not description:
            description = page.lead
    elif not description:
        description = page.lead or page.description
    return FinishedPage(public_url(page.url, origin), planned.title, one_line(description), text, tokens)


@functools.lru_cache(maxsize=64)
def _measure(cut: bytes) -> tuple[str, int]:
    """Most pages lose the same blocks."""
    markdown = cut.decode()
    return letters(plain(markdown)), estimate_tokens(markdown)


class Artifact:
    """Measures one streamed file, and passes it on in large pieces if it has somewhere to go."""

    def __init__(self, file: Writable | None = None) -> None:
        self.tokens = 0
        self._file = file
        self._hash = hashlib.sha256()
        self._size = 0
        self._pieces: list[bytes] = []
        self._own_words: list[str] = []
        self._gathered = 0

    def add(self, own_words: str, page_text: bytes = b"", page_tokens: int = 0) -> None:
        self._own_words.append(own_words)
        self._pieces += own_words.encode(), page_text
        self.tokens += page_tokens
        self._gathered += len(own_words) + len(page_text)
        if self._gathered >= _CHUNK_BYTES:
            self._pass_on()

    def end(self) -> StoredFile:
        self._pass_on()
        return StoredFile(self._hash.hexdigest(), self._size)

    def _pass_on(self) -> None:
        chunk = b"".join(self._pieces)
        self.tokens += estimate_tokens("".join(self._own_words))
        self._pieces, self._own_words, self._gathered = [], [], 0
        self._hash.update(chunk)
        self._size += len(chunk)
        if self._file and chunk:
            self._file.write(chunk)


def render(
    plan: Plan, pages: list[PlannedPage], shelf: Shelf, artifacts: Mapping[str, Artifact]
) -> Iterator[tuple[PlannedPage, FinishedPage]]:
    """Yields each page in turn, having added it to the artifacts."""
    for artifact in artifacts.values():
        artifact.add(index.head(plan.site_name, plan.description))
    contents, bundle = artifacts.get(INDEX), artifacts.get(BUNDLE)
    with_files = "markdown" in plan.artifacts
    section = None
    for planned in pages:
        page = finish_page(shelf.page(planned.digest), planned, plan.repeats, plan.origin)
        if contents:
            if planned.section != section:
                section = planned.section
                contents.add(index.section_heading(section))
            contents.add(index.item(page.title, planned.path if with_files else page.url, page.description))
        if bundle:
            opening = f"\n{PAGE_SEPARATOR}\n\n# {escaped_block(page.title)}\nSource: {page.url}\n"
            bundle.add(opening, _below_title(page), page.tokens)
        yield planned, page


def _below_title(page: FinishedPage) -> bytes:
    """The text after a line break, less its H1 unless that says something that the title does not."""
    if page.text.startswith(b"# "):
        end = page.text.index(b"\n")
        heading = page.text[2:end].decode()
        if heading == page.title or letters(plain(heading)) in letters(page.title):
            return page.text[end + 1 :] if page.text.startswith(b"\n\n", end) else page.text[end:].rstrip() + b"\n"
    return b"\n" + page.text
