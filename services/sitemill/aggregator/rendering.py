"""Gives a page its final text, and streams the pages into the bundle and the indexes."""

import functools
import hashlib
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass

from sitemill.aggregator import index
from sitemill.aggregator.descriptions import description_of
from sitemill.aggregator.local_links import LocalLinks, local_links
from sitemill.aggregator.names import INDEX, part_name
from sitemill.aggregator.plan import IndexFile, IndexLink, Plan, PlannedPage, StoredFile
from sitemill.aggregator.prose import escaped_block, letters, plain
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

    def localise(self, planned: PlannedPage, links: LocalLinks | None) -> None:
        if links:
            markdown = links.rewrite(self.text.decode(), planned)
            self.text, self.tokens = markdown.encode(), estimate_tokens(markdown)


def finish_page(page: Page, planned: PlannedPage, repeats: Set[bytes], origin: str | None) -> FinishedPage:
    text, cut, tokens = decompress(page.body), b"", page.tokens
    if repeats and not page.exact:
        text, cut = cut_repeats(text, repeats)
    if not text.endswith(b"\n"):
        text += b"\n"
    if cut:
        tokens = max(1, tokens - _tokens_in(cut))
    if planned.heading and text.startswith(b"# "):
        text = f"# {escaped_block(planned.heading)}".encode() + text[text.index(b"\n") :]
    return FinishedPage(public_url(page.url, origin), planned.title, description_of(page, planned), text, tokens)


@functools.lru_cache(maxsize=64)
def _tokens_in(cut: bytes) -> int:
    """Most pages lose the same blocks."""
    return estimate_tokens(cut.decode())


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
    plan: Plan, pages: list[PlannedPage], shelf: Shelf, bundle: Artifact | None
) -> Iterator[tuple[PlannedPage, FinishedPage]]:
    """Yields each page in turn as its file has it. The bundle gets it first, with absolute links."""
    links = local_links(plan, pages)
    if bundle:
        bundle.add(index.head(plan.site_name, plan.description))
    for planned in pages:
        page = finish_page(shelf.page(planned.digest), planned, plan.repeats, plan.origin)
        if bundle:
            bundle.add(opening(page), _below_title(page), page.tokens)
        page.localise(planned, links)
        yield planned, page


def later_files(plan: Plan, pages: list[PlannedPage], shelf: Shelf) -> Iterator[tuple[str, Callable[[Artifact], None]]]:
    """The bundle's parts and the indexes, in the order in which to write them, each with what fills it."""
    for number, (start, end) in enumerate(plan.parts, 1):
        yield part_name(number), functools.partial(_fill_part, plan, number, pages[start:end], shelf)
    for file in plan.indexes:
        yield file.path, functools.partial(_fill_index, plan, file, pages, shelf)


def opening(page: FinishedPage) -> str:
    return f"\n{PAGE_SEPARATOR}\n\n# {escaped_block(page.title)}\nSource: {page.url}\n"


def part_head(plan: Plan, number: int, count: int) -> str:
    return index.head(plan.site_name, plan.description, f"Part {number} of {count} of the site's full text.")


def _fill_part(plan: Plan, number: int, pages: Sequence[PlannedPage], shelf: Shelf, part: Artifact) -> None:
    part.add(part_head(plan, number, len(plan.parts)))
    for planned in pages:
        page = finish_page(shelf.page(planned.digest), planned, plan.repeats, plan.origin)
        part.add(opening(page), _below_title(page), page.tokens)


def _fill_index(plan: Plan, file: IndexFile, pages: Sequence[PlannedPage], shelf: Shelf, artifact: Artifact) -> None:
    links = (item for section in file.sections for item in section.items if isinstance(item, IndexLink))
    introduction = index.INTRODUCTION if file.path == INDEX else index.SECTION_INTRODUCTION
    if any(link.path.endswith(INDEX) for link in links):
        introduction += index.NESTING
    artifact.add(index.head(file.title, file.description, introduction))
    for section in file.sections:
        artifact.add(index.section_heading(section.name))
        for item in section.items:
            if isinstance(item, IndexLink):
                artifact.add(index.item(item.title, index.file_link(plan, item.path, file.path), item.description))
                continue
            for page in pages[item[0] : item[1]]:
                description = description_of(shelf.page(page.digest), page)
                artifact.add(index.item(page.title, index.page_link(plan, page, file.path), description))


def _below_title(page: FinishedPage) -> bytes:
    """The text after a line break, less its H1 unless that says something that the title does not."""
    if page.text.startswith(b"# "):
        end = page.text.index(b"\n")
        heading = page.text[2:end].decode()
        if heading == page.title or letters(plain(heading)) in letters(page.title):
            return page.text[end + 1 :] if page.text.startswith(b"\n\n", end) else page.text[end:].rstrip() + b"\n"
    return b"\n" + page.text
