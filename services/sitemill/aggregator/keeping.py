"""Keeps the earlier pages that a failure would cost, where discovery had nothing to stand in for it."""

from collections.abc import Iterator, Mapping

import msgspec
from msgspec.structs import replace

from sitemill.aggregator.inventory import read_claim
from sitemill.aggregator.manifest import read_manifest
from sitemill.aggregator.plan import PlannedPage
from sitemill.aggregator.salvage import salvage
from sitemill.aggregator.selection import Listed, is_failure, is_folder, start_names
from sitemill.aggregator.spool import Shelf
from sitemill_shared.ledger import Entry, Findings, SitemapFailure, read_entries
from sitemill_shared.manifest import SUMMARY, ManifestLine
from sitemill_shared.messages import Job
from sitemill_shared.options import Options
from sitemill_shared.pages import encode_page
from sitemill_shared.reasons import Reason, Status
from sitemill_shared.runs import published_job
from sitemill_shared.store import KeyAbsent, Site
from sitemill_shared.urls import crawl_key, public_url, split_origin

_PAGES = (Status.SAVED, Status.KEPT)
_LED_ON = (*_PAGES, Status.DUPLICATE, Status.REDIRECT)
_NOT_REACHED = "not reached, and may lie behind "


class _SitemapFailures(msgspec.Struct):
    sitemap_failures: tuple[SitemapFailure, ...] = ()


def keep_earlier(site: Site, job: Job, options: Options, findings: Findings, listed: Listed, shelf: Shelf) -> None:
    """Adds those pages to `listed` and to the shelf. It reads nothing unless something has failed."""
    lost = {page.url for page in listed.pages if page.digest not in shelf}
    if not (lost or listed.failures or findings.sitemap_failures):
        return
    claim = read_claim(site.output)
    if claim and set(claim.urls) != set(start_names(options)):
        return
    try:
        manifest = {line.url: line for line in read_manifest(site.output)}
    except KeyAbsent:
        return
    unreached = {url: line for url, line in manifest.items() if line.status in _PAGES}
    kept: dict[str, Entry] = {}
    for entry in read_entries(site.state, job):
        url = public_url(entry.url, options.origin)
        if entry.reason in (Reason.NOT_IN_SITEMAP, Reason.DEPTH) or not unreached.pop(url, None):
            continue
        if entry.url in lost:
            kept[url] = replace(entry, status=Status.KEPT, reason=entry.reason or Reason.RECORD_LOST)
        elif is_failure(entry):
            kept[url] = replace(entry, status=Status.KEPT)

    causes = sorted(_causes(site, options, findings, listed, manifest), key=lambda cause: not cause[0])
    for url, line in unreached.items() if causes else ():
        hides, cause, reason = causes[0]
        in_depth = options.max_depth is None or line.depth <= options.max_depth
        hidden = hides or (line.detail or "").startswith(_NOT_REACHED)
        if hidden and in_depth and (key := _crawl_key(url, options, findings)):
            kept[url] = Entry(key, Status.KEPT, line.depth, reason, _NOT_REACHED + cause)

    def records() -> Iterator[tuple[bytes, bytes]]:
        for page in salvage(site.output, manifest, {url: entry.url for url, entry in kept.items()}, options):
            digest, record = encode_page(page)
            entry = listed.amended[page.url] = kept[public_url(page.url, options.origin)]
            listed.pages.append(PlannedPage(page.url, digest, entry.depth, salvaged=True))
            yield digest, record

    shelf.add(job, records())


def _causes(
    site: Site, options: Options, findings: Findings, listed: Listed, manifest: Mapping[str, ManifestLine]
) -> Iterator[tuple[bool, str, Reason]]:
    """Each failure, and whether it newly hides links. One that failed last time too must not stop every removal."""
    stateless = published_job(site.state) is None
    for entry in () if is_folder(options) else listed.failures:  # a folder's pages are listed, not linked
        url = public_url(entry.url, options.origin)
        before = manifest.get(url)
        led_on = before is not None and before.status in _LED_ON
        if entry.status is Status.FAILED or led_on:
            only_read = before.status is Status.SKIPPED and bool(before.http_status) if before else entry.depth == 0
            yield not entry.location and (led_on or (stateless and only_read)), url, entry.reason or Reason.BAD_ANSWER
    try:
        earlier = msgspec.json.decode(site.output.read(SUMMARY) or b"", type=_SitemapFailures)
    except ValueError:
        earlier = _SitemapFailures()
    failed_before = {failure.url for failure in earlier.sitemap_failures}
    for failure in findings.sitemap_failures:
        yield stateless and failure.url not in failed_before, public_url(failure.url, None), failure.reason


def _crawl_key(url: str, options: Options, findings: Findings) -> str | None:
    """Undoes `public_url`. None for a URL that this run would write in another way."""
    own = split_origin(next(iter(findings.starts.values())))[0]
    rest = url.removeprefix(options.origin or "")
    key = crawl_key(own + rest if rest.startswith("/") else url, routes=options.driver != "http")
    return key if key and key.count("/") > 2 and public_url(key, options.origin) == url else None
