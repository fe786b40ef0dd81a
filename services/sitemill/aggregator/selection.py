"""Turns a ledger into the pages to publish: duplicates merged, files named, repeated blocks found, order settled."""

from collections import Counter
from urllib.parse import unquote

from sitemill.aggregator.index import arrange
from sitemill.aggregator.names import assign_paths
from sitemill.aggregator.plan import Plan, PlannedPage, earlier_pages
from sitemill.aggregator.prose import one_line
from sitemill.aggregator.rendering import finish_page
from sitemill.aggregator.repeats import find_repeats, identity
from sitemill.aggregator.spool import Shelf
from sitemill_shared.errors import CrawlError
from sitemill_shared.ledger import Findings, read_entries
from sitemill_shared.messages import Job
from sitemill_shared.options import Options
from sitemill_shared.packing import decompress
from sitemill_shared.reasons import Reason, Status
from sitemill_shared.store import Store
from sitemill_shared.urls import FOLDER_ORIGIN, authority_of, public_url


def start_names(options: Options) -> tuple[str, ...]:
    """What an output belongs to: the start URLs, or the folder's name."""
    if options.folder:
        return (options.folder.replace("\\", "/").rstrip("/").rpartition("/")[2],)
    folder = f"{FOLDER_ORIGIN}/"
    return tuple(unquote(url.removeprefix(folder)) if url.startswith(folder) else url for url in options.starts)


def listed_pages(state: Store, job: Job) -> list[PlannedPage]:
    """The ledger's pages, and the earlier record of each that failed now."""
    pages, failed = [], {}
    for entry in read_entries(state, job):
        if entry.status in (Status.SAVED, Status.KEPT):
            pages.append(PlannedPage(entry.url, entry.digest, entry.depth, entry.status is Status.KEPT))
        elif entry.status is Status.FAILED:
            failed[entry.url] = entry.depth
    if failed:
        earlier = (page for page in earlier_pages(state, job) if page.url in failed)
        pages.extend(PlannedPage(page.url, page.digest, failed[page.url], kept=True) for page in earlier)
    return pages


def select(
    job: Job, options: Options, findings: Findings, listed: list[PlannedPage], shelf: Shelf
) -> tuple[Plan, list[PlannedPage]]:
    """The plan as it would be for an empty output, and its pages in the order of llms.txt."""
    cutting = not options.keep_boilerplate and options.max_depth != 0
    winners: dict[bytes, PlannedPage] = {}
    duplicates = {}
    descriptions = []
    inexact = []
    for planned in sorted(listed, key=lambda page: (page.depth, len(page.url), page.url)):
        if planned.digest not in shelf:
            continue
        page = shelf.page(planned.digest)
        winner = winners.setdefault(page.fingerprint, planned)
        if winner is not planned:
            duplicates[planned.url] = winner.url
            continue
        planned.title = one_line(page.title) or public_url(page.url, options.origin)
        descriptions.append(hash(page.description))
        if cutting and not page.exact:
            inexact.append((identity(page.url, page.title), planned.digest))
    pages = list(winners.values())
    del winners
    if not pages:
        cause = f"all {len(listed):,} were {Reason.RECORD_LOST.meaning}" if listed else "the crawl found none"
        raise CrawlError(f"There is no page to save: {cause}.")

    uses = Counter(descriptions)
    paths = assign_paths([page.url for page in pages], findings.host_folders)
    for planned, path, description in zip(pages, paths, descriptions, strict=True):
        planned.path, planned.shared_description = path, uses[description] > 1
    repeats = find_repeats(inexact, lambda digest: decompress(shelf.page(digest).body), options.boilerplate_threshold)

    urls = start_names(options)
    name, summary = _introduce(findings.home if findings.home in shelf else pages[0].digest, shelf, repeats)
    name = one_line(options.site_name or "") or name or (authority_of(urls[0]) if "://" in urls[0] else urls[0])
    plan = Plan(
        job=job,
        urls=urls,
        artifacts=tuple(options.artifacts),
        origin=options.origin,
        site_name=name,
        description=one_line(options.description or "") or summary or f"The pages of {name}.",
        repeats=repeats,
        duplicates=duplicates,
    )
    return plan, arrange(pages)


def _introduce(home: bytes, shelf: Shelf, repeats: frozenset[bytes]) -> tuple[str, str]:
    """The site's name and description, as its home page gives them."""
    page = shelf.page(home)
    finished = finish_page(page, PlannedPage(page.url, home, 0), repeats, None)
    return one_line(page.site_name) or one_line(page.title), finished.description
