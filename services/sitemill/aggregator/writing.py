"""Carries out a stored plan, in an order that never breaks a reader and that can be repeated after a crash."""

import contextlib
import hashlib
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import NamedTuple

import msgspec

from sitemill.aggregator.names import BUNDLE, INDEX
from sitemill.aggregator.ownership import recheck
from sitemill.aggregator.plan import Plan, PlannedPage, StoredFile, close_plan, damaged, pending_job, read_plan
from sitemill.aggregator.rendering import Artifact, later_files, render
from sitemill.aggregator.results import store_result
from sitemill.aggregator.spool import Shelf
from sitemill_shared import __version__
from sitemill_shared.ledger import Entry, Findings, read_entries, read_findings
from sitemill_shared.manifest import MANIFEST, SUMMARY, ManifestLine
from sitemill_shared.reasons import Ending, Reason, Status
from sitemill_shared.store import Site, Store
from sitemill_shared.summary import BUNDLE_PARTS, SECTION_INDEXES, Change, JobResult, Size, Summary, Times
from sitemill_shared.urls import FOLDER_ORIGIN, public_url

OnStep = Callable[[str], None]
"""Is told what is being written, again before each batch, and may raise to stop the work there."""

_BATCH_FILES = 64
_BATCH_BYTES = 1024 * 1024


class _Written(NamedTuple):
    planned: PlannedPage
    sha256: bytes
    tokens: int


class _Unchanged(Exception):
    """Abandons a streamed write."""


def complete_pending(site: Site, on_step: OnStep = lambda step: None) -> None:
    """Finishes the plan that a crash left half done, if there is one."""
    job = pending_job(site.state)
    if job is None:
        return
    plan, pages = read_plan(site.state, job)
    findings = read_findings(site.state, job)
    with Shelf(site.state, {page.digest for page in pages}) as shelf:
        if findings is None or not all(page.digest in shelf for page in pages):
            raise damaged(site.state)
        recheck(site.output, plan, pages)
        carry_out(site, plan, pages, findings, shelf, on_step)


def carry_out(
    site: Site, plan: Plan, pages: list[PlannedPage], findings: Findings, shelf: Shelf, on_step: OnStep
) -> JobResult:
    """Pages, the bundle and its parts, the indexes, the manifest, the deletes, the summary and the job's result."""
    output = site.output
    output.delete(plan.obstacles)
    if plan.standing is None:
        written, files, sizes = _write_artifacts(output, plan, pages, shelf, on_step)
    else:
        written = {page.url: _Written(page, page.earlier, page.tokens) for page in pages}
        files, sizes = {name: plan.stored[name] for name in plan.files}, plan.standing

    on_step(MANIFEST)
    lines = _manifest_lines(plan, read_entries(site.state, plan.job), written)
    statuses, reasons, changes = _write_manifest(output, lines)
    output.delete(plan.deletes)

    on_step(SUMMARY)
    reasons.update(findings.out_of_scope)
    summary = Summary(
        version=__version__,
        urls=plan.urls,
        site_name=plan.site_name,
        statuses={status: statuses[status] for status in Status if statuses[status]},
        reasons={reason: reasons[reason] for reason in Reason if reasons[reason]},
        sizes=sizes,
        times=_times(findings.started),
        changes={change: changes[change] for change in Change if changes[change]},
        files={name: file.sha256 for name, file in files.items()},
        start_redirects={
            start: end for start, end in findings.starts.items() if end != start and not end.startswith(FOLDER_ORIGIN)
        },
        sitemaps_read=findings.sitemaps_read,
        sitemap_failures=findings.sitemap_failures,
        traps=findings.traps,
        narrower_glob=findings.narrower_glob,
        warnings=(*findings.warnings, *plan.warnings, *plan.spared),
    )
    output.write(SUMMARY, msgspec.json.format(msgspec.json.encode(summary)) + b"\n")
    result = JobResult(plan.job, Ending.PUBLISHED, summary=summary)
    store_result(site.state, result)
    close_plan(site.state)
    return result


def _write_artifacts(
    output: Store, plan: Plan, pages: list[PlannedPage], shelf: Shelf, on_step: OnStep
) -> tuple[dict[str, _Written], dict[str, StoredFile], dict[str, Size]]:
    files: dict[str, StoredFile] = {}
    sizes: dict[str, Size] = {}

    @contextlib.contextmanager
    def streamed(name: str) -> Iterator[Artifact]:
        with contextlib.suppress(_Unchanged), output.writer(name) as file:
            artifact = Artifact(file)
            yield artifact
            on_step(INDEX if name.endswith(INDEX) else BUNDLE)
            files[name] = artifact.end()
            kind = name if name in (INDEX, BUNDLE) else SECTION_INDEXES if name.endswith(INDEX) else BUNDLE_PARTS
            size = sizes.get(kind, Size(0, 0, 0))
            sizes[kind] = Size(size.files + 1, size.bytes + files[name].size, size.tokens + artifact.tokens)
            if files[name] == plan.stored.get(name):
                raise _Unchanged

    with streamed(BUNDLE) if BUNDLE in plan.artifacts else contextlib.nullcontext() as bundle:
        written, page_size = _write_pages(output, plan, pages, shelf, bundle, on_step)
    for name, fill in later_files(plan, pages, shelf):
        with streamed(name) as artifact:
            fill(artifact)
    sizes = {kind: sizes[kind] for kind in (INDEX, SECTION_INDEXES, BUNDLE, BUNDLE_PARTS) if kind in sizes}
    if "markdown" in plan.artifacts:
        sizes["markdown"] = page_size
    return written, files, sizes


def _write_pages(
    output: Store, plan: Plan, pages: list[PlannedPage], shelf: Shelf, bundle: Artifact | None, on_step: OnStep
) -> tuple[dict[str, _Written], Size]:
    """Renders in this thread while others write, with only a few batches between them."""
    with_files = "markdown" in plan.artifacts
    written = {}
    size = tokens = 0
    batch: list[tuple[str, bytes]] = []
    batch_end = _BATCH_BYTES
    under_way: deque[Future[None]] = deque()
    on_step("pages")
    with ThreadPoolExecutor(output.parallel_writes, "sitemill-write") as writers:
        for planned, page in render(plan, pages, shelf, bundle):
            file = page.file()
            sha256 = hashlib.sha256(file).digest()
            if planned.salvaged and not with_files:  # the bundle does not hold all that the hash was made from
                sha256 = planned.earlier
            written[planned.url] = _Written(planned, sha256, page.tokens)
            size += len(file)
            tokens += page.tokens
            if with_files and not planned.in_place and (sha256, len(file)) != (planned.earlier, planned.stored_size):
                batch.append((planned.path, file))
            if len(batch) >= _BATCH_FILES or size >= batch_end:
                on_step("pages")
                under_way.append(writers.submit(_write_files, output, batch))
                batch, batch_end = [], size + _BATCH_BYTES
                if len(under_way) > 2 * output.parallel_writes:
                    under_way.popleft().result()
        under_way.append(writers.submit(_write_files, output, batch))
        for writes in under_way:
            writes.result()
    return written, Size(len(pages), size, tokens)


def _write_files(output: Store, files: list[tuple[str, bytes]]) -> None:
    for path, data in files:
        output.write(path, data)


def _manifest_lines(plan: Plan, entries: Iterator[Entry], written: dict[str, _Written]) -> Iterator[ManifestLine]:
    """The ledger as publishing has amended it, and after it the earlier pages that it does not mention."""
    with_files = "markdown" in plan.artifacts
    removed = {line.url: line for line in plan.removed}
    for entry in _amended(entries, dict(plan.amended)):
        line = ManifestLine(
            url=public_url(entry.url, plan.origin),
            status=entry.status,
            reason=entry.reason,
            detail=entry.detail or None,
            http_status=entry.http_status,
            depth=entry.depth,
        )
        if page := written.get(entry.url):
            earlier = page.planned.earlier
            same = earlier == page.sha256 and not page.planned.moved
            line.path = page.planned.path if with_files else None
            line.title, line.sha256, line.tokens = page.planned.title, page.sha256.hex(), page.tokens
            line.change = Change.UNCHANGED if same else Change.CHANGED if earlier else Change.NEW
        elif entry.url in plan.duplicates:
            failed = entry.status is Status.KEPT
            line.status, line.reason = (
                (Status.FAILED, entry.reason) if failed else (Status.DUPLICATE, Reason.SAME_CONTENT)
            )
            line.target = public_url(plan.duplicates[entry.url], plan.origin)
        elif entry.status in (Status.SAVED, Status.KEPT):
            line.status, line.reason = Status.FAILED, Reason.RECORD_LOST
        elif entry.location:
            line.target = _public_target(entry, plan.origin)
        if removed.pop(line.url, None):
            line.change = Change.REMOVED
        yield line
    yield from removed.values()


def _amended(entries: Iterator[Entry], amended: dict[str, Entry]) -> Iterator[Entry]:
    for entry in entries:
        yield amended.pop(entry.url, entry)
    yield from (amended[url] for url in sorted(amended))


def _public_target(entry: Entry, origin: str | None) -> str:
    own_origin = entry.url[: entry.url.index("/", 8) + 1]
    return public_url(entry.location, origin) if entry.location.startswith(own_origin) else entry.location


def _write_manifest(
    output: Store, lines: Iterator[ManifestLine]
) -> tuple[Counter[Status], Counter[Reason], Counter[Change]]:
    statuses: Counter[Status] = Counter()
    reasons: Counter[Reason] = Counter()
    changes: Counter[Change] = Counter()
    encode = msgspec.json.Encoder().encode_lines
    with output.writer(MANIFEST) as file:
        while batch := list(islice(lines, 2000)):
            file.write(encode(batch))
            statuses.update(line.status for line in batch)
            reasons.update(line.reason for line in batch if line.reason)
            changes.update(line.change for line in batch if line.change)
    return statuses, reasons, changes


def _times(started: float) -> Times:
    now = time.time()
    began, ended = (time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment)) for moment in (started or now, now))
    return Times(began, ended, round(now - (started or now), 3))
