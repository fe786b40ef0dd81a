"""Turns a ledger into the pages to publish: duplicates merged, files named, repeated blocks found, order settled."""

import hashlib
import shlex
import sys
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote

import msgspec

from sitemill.aggregator import index
from sitemill.aggregator.contents import arrange
from sitemill.aggregator.descriptions import Describer, description_of, pattern_of
from sitemill.aggregator.directory import Directory
from sitemill.aggregator.editions import Edition, find_editions
from sitemill.aggregator.hooking import BlockingHooks, ask_on_done, rearrange
from sitemill.aggregator.layout import Layout
from sitemill.aggregator.names import BUNDLE, INDEX, assign_paths
from sitemill.aggregator.parts import cut_bundle
from sitemill.aggregator.plan import Plan, PlannedPage
from sitemill.aggregator.prose import one_line
from sitemill.aggregator.repeats import find_repeats, identity
from sitemill.aggregator.spool import Shelf
from sitemill.aggregator.titles import drop_site_name, name_in_title
from sitemill.aggregator.tree import Node
from sitemill_shared import __version__
from sitemill_shared.errors import CrawlError
from sitemill_shared.jobs import job_options
from sitemill_shared.ledger import Entry, Findings, read_entries
from sitemill_shared.messages import Job
from sitemill_shared.options import Options, flag_of
from sitemill_shared.packing import decompress
from sitemill_shared.pages import Page
from sitemill_shared.reasons import Reason, Status
from sitemill_shared.store import Store
from sitemill_shared.tokens import estimate_tokens
from sitemill_shared.urls import FOLDER_ORIGIN, authority_of, public_url

_SHARED = 3
"""On so many pages, an opening line or a menu entry says nothing about any of them."""
_SHARED_PATTERN = 10
"""On so many pages, a meta description in which only the page's name differs is a generator's."""
_GLOBS_SHOWN = 40
_HASHED_AT_ONCE = 2000


@dataclass
class Listed:
    """What the ledger offers for publishing."""

    pages: list[PlannedPage] = field(default_factory=list)
    redirects: dict[str, str] = field(default_factory=dict)
    failures: list[Entry] = field(default_factory=list)
    """Those for which discovery had no earlier page."""
    amended: dict[str, Entry] = field(default_factory=dict)
    left_out: set[str] = field(default_factory=set)
    """The pages that `on_done` has dropped, and their duplicates."""
    gone: set[str] = field(default_factory=set)
    """The words that `on_content` has taken out of the whole site."""

    def __iter__(self) -> Iterator[PlannedPage]:
        return iter(self.pages)


class _Survey:
    """What one reading of all records gives. The lists are in step with `pages`, which has no duplicates."""

    def __init__(self, listed: list[PlannedPage], shelf: Shelf, options: Options) -> None:
        self.duplicates: dict[str, str] = {}
        self.descriptions, self.patterns, self.leads = array("q"), array("q"), array("q")
        self.trails = array("q")
        self.languages: list[str] = []
        self.titled_by_hook: set[str] = set()
        self.site_names: Counter[str] = Counter()
        self.unmatched: Counter[str] = Counter()
        cutting = not options.keep_boilerplate and options.max_depth != 0
        winners: dict[bytes, PlannedPage] = {}
        inexact = []
        for planned in sorted(listed, key=lambda page: (page.depth, len(page.url), page.url)):
            if planned.digest not in shelf:
                continue
            page = shelf.page(planned.digest)
            winner = winners.setdefault(page.fingerprint, planned)
            if winner is not planned:
                self.duplicates[planned.url] = winner.url
                continue
            planned.title = one_line(page.title) or public_url(page.url, options.origin)
            self._note(page)
            if cutting and not page.exact:
                inexact.append((identity(page.url, page.title), planned.digest))
        self.pages = list(winners.values())
        del winners
        threshold = options.boilerplate_threshold
        self.repeats = find_repeats(inexact, lambda digest: decompress(shelf.page(digest).body), threshold)

    def _note(self, page: Page) -> None:
        self.descriptions.append(hash(page.description))
        self.patterns.append(hash(pattern_of(page)))
        trail = page.navigation.trail if page.navigation else ()
        self.trails.append(hash((*trail[:-1], trail[-1].label, trail[-1].place)) if trail else 0)
        self.leads.append(hash(page.lead))
        self.languages.append(sys.intern(page.language))
        self.site_names[page.site_name] += 1
        if page.titled_by_hook:
            self.titled_by_hook.add(page.url)
        for name in page.unmatched:
            self.unmatched[name] += 1

    def describer(self, editions: list[Sequence[int]]) -> Describer:
        """Marks the shared descriptions and menu entries. The editions of one page may well have the same."""
        shared_leads: set[int] = set()
        for positions in editions:
            uses = Counter(map(self.descriptions.__getitem__, positions))
            patterns = Counter(map(self.patterns.__getitem__, positions))
            trails = Counter(map(self.trails.__getitem__, positions))
            for position in positions:
                self.pages[position].shared_trail = trails[self.trails[position]] >= _SHARED
                generated = patterns[self.patterns[position]] >= _SHARED_PATTERN
                self.pages[position].shared_description = generated or uses[self.descriptions[position]] > 1
            uses = Counter(map(self.leads.__getitem__, positions))
            shared_leads.update(lead for lead, count in uses.items() if count >= _SHARED)
        return Describer(self.repeats, shared_leads)


def start_names(options: Options) -> tuple[str, ...]:
    """What an output belongs to: the start URLs, or the folder's name."""
    if options.folder:
        return (options.folder.replace("\\", "/").rstrip("/").rpartition("/")[2],)
    folder = f"{FOLDER_ORIGIN}/"
    return tuple(unquote(url.removeprefix(folder)) if url.startswith(folder) else url for url in options.starts)


def is_folder(options: Options) -> bool:
    """A job's options give a folder as a URL."""
    return options.starts[0].startswith(f"{FOLDER_ORIGIN}/")


def is_failure(entry: Entry) -> bool:
    """An empty page is no evidence that a page has gone."""
    return entry.status is Status.FAILED or (entry.status is Status.SKIPPED and entry.reason is Reason.EMPTY)


def listed_pages(state: Store, job: Job) -> Listed:
    listed = Listed()
    for entry in read_entries(state, job):
        if entry.status in (Status.SAVED, Status.KEPT):
            listed.pages.append(PlannedPage(entry.url, entry.digest, entry.depth))
        elif is_failure(entry):
            listed.failures.append(entry)
        if entry.location and entry.status in (Status.REDIRECT, Status.FAILED):
            listed.redirects[entry.url] = entry.location
    return listed


def basis_of(options: Options, findings: Findings, listed: Listed, shelf: Shelf) -> bytes:
    """Equal whenever `select` would decide the same."""
    home = findings.home if findings.home in shelf else b""
    setting = __version__, job_options(options), home, findings.host_folders, listed.redirects
    digest = hashlib.sha256(msgspec.msgpack.encode(setting))
    for start in range(0, len(listed.pages), _HASHED_AT_ONCE):
        pages = listed.pages[start : start + _HASHED_AT_ONCE]
        digest.update(msgspec.msgpack.encode([page for page in pages if page.digest in shelf]))
    return digest.digest()


def select(
    job: Job, options: Options, findings: Findings, listed: Listed, shelf: Shelf, hooks: BlockingHooks | None
) -> tuple[Plan, list[PlannedPage]]:
    """The plan as it would be for an empty output, and its pages in the order of llms.txt."""
    survey = _Survey(listed.pages, shelf, options)
    pages = survey.pages
    if not pages:
        count = len(listed.pages)
        cause = f"all {count:,} were {Reason.RECORD_LOST.meaning}" if count else "the crawl found none"
        raise CrawlError(f"There is no page to save: {cause}.")
    urls = [page.url for page in pages]
    for planned, path in zip(pages, assign_paths(urls, findings.host_folders), strict=True):
        planned.path = path

    home = shelf.page(findings.home) if findings.home in shelf else None
    start = urls[0] if pages[0].depth == 0 else home.url if home else ""
    editions, moved = find_editions(urls, survey.languages, survey.duplicates, start, home.language if home else "")
    others = {position for edition in editions for position in edition.pages}
    main = array("i", (position for position in range(len(pages)) if position not in others))
    home = home or shelf.page(min((pages[position] for position in main), key=_height).digest)
    del urls, others
    describer = survey.describer([main, *(edition.pages for edition in editions)])
    plan = _introduce(job, options, home, describer, survey)
    plan.redirects = listed.redirects if plan.local_links else {}
    plan.warnings += _warnings(survey, editions)
    names = {name for name, count in survey.site_names.items() if count > 1}
    names |= {plan.site_name, one_line(home.site_name), one_line(home.title)}
    drop_site_name([page for page in pages if page.url not in survey.titled_by_hook], names)

    directory = Directory(pages, listed.redirects | survey.duplicates, options.origin)
    nodes = [Node(page.title, page) for page in pages]
    for node, page in zip(nodes, pages, strict=True):
        node.tokens = _line_tokens(plan, page, describer.settle(shelf.page(page.digest), page))
    _place_by_duplicate(nodes, moved, findings.host_folders)
    root, optional = arrange(nodes, main, editions, directory, shelf)
    del directory, nodes
    for page in pages:
        if page.salvaged:
            record = shelf.page(page.digest)
            page.title, page.heading, page.description = record.title, "", record.description
    pages = [page for branch in (root, *optional) for page in branch.pages()]
    if hooks and hooks.caller.hooks.on_done:
        listed.left_out = {page.url for page in pages}
        if not (pages := ask_on_done(hooks, plan, pages, shelf)):
            raise CrawlError("There is no page to save: on_done left none.")
        listed.left_out -= {page.url for page in pages}
        listed.left_out |= {url for url, twin in plan.duplicates.items() if twin in listed.left_out}
        plan.duplicates = {url: twin for url, twin in plan.duplicates.items() if url not in listed.left_out}
        root, optional = rearrange(root, optional, pages)
    if hooks and hooks.caller.hooks.on_content:
        from sitemill.aggregator.editing import Editor  # slow to import

        tree, editor = [node for branch in (root, *optional) for node in branch.walk()], Editor(hooks, plan, shelf)
        editor.edit(tree, home, bool(options.site_name), bool(options.description))
        listed.gone = editor.gone
        for node in tree:
            if node.page and node.page.url in editor.changed:
                node.tokens = _line_tokens(plan, node.page, shelf.page(node.page.digest).description)
    parts = []
    if options.max_bundle_tokens and BUNDLE in plan.artifacts:
        parts = cut_bundle(plan, pages, shelf, options.max_bundle_tokens)
    if INDEX in plan.artifacts:
        layout = Layout(plan, options.max_index_tokens, lambda page: description_of(shelf.page(page.digest), page))
        layout.lay_out(root, optional, parts)
        if layout.oversized:
            plan.warnings.append("--max-index-tokens is too low for an index of two links; some are over it.")
    return plan, pages


def _line_tokens(plan: Plan, page: PlannedPage, description: str) -> int:
    line = index.item(page.title, index.page_link(plan, page, INDEX), description)
    return estimate_tokens(line) + 1  # a section's own index may put "../" before the link


def _height(page: PlannedPage) -> tuple[int, int]:
    return page.url.count("/"), len(page.url)


def _place_by_duplicate(nodes: list[Node], moved: dict[int, str], host_folders: bool) -> None:
    taken = {node.path for node in nodes} if moved else set()
    for position, path in zip(moved, assign_paths(list(moved.values()), host_folders), strict=True):
        if path not in taken:
            nodes[position].path = path


def _introduce(job: Job, options: Options, home: Page, describer: Describer, survey: _Survey) -> Plan:
    """A plan with the site's name and description, as its home page gives them."""
    urls = start_names(options)
    name = one_line(options.site_name or "") or one_line(home.site_name) or name_in_title(one_line(home.title))
    name = name or (authority_of(urls[0]) if "://" in urls[0] else urls[0])
    summary = one_line(options.description or "") or describer.settle(home, PlannedPage(home.url, b"", 0))
    return Plan(
        job=job,
        urls=urls,
        artifacts=tuple(options.artifacts),
        origin=options.origin,
        base_url=options.base_url,
        local_links=options.links == "local" and "markdown" in options.artifacts,
        site_name=name,
        description=summary or f"The pages of {name}.",
        repeats=survey.repeats,
        duplicates=survey.duplicates,
    )


def _warnings(survey: _Survey, editions: list[Edition]) -> Iterator[str]:
    for name, count in sorted(survey.unmatched.items()):
        yield f"{flag_of(name)} matched nothing on {count:,} of {len(survey.pages):,} pages."
    if editions:
        count = sum(len(edition.pages) for edition in editions)
        pages = f"{count:,} pages are" if count > 1 else "1 page is"
        globs = list(dict.fromkeys(edition.glob for edition in editions if edition.glob))
        flags = " ".join(f"--exclude {shlex.quote(glob)}" for glob in globs[:_GLOBS_SHOWN])
        more = f" and {len(globs) - _GLOBS_SHOWN:,} more" if len(globs) > _GLOBS_SHOWN else ""
        remedy = f" To leave them out: {flags}{more}" if globs else ""
        yield f"{pages} in other versions or languages, and listed under Optional.{remedy}"
