"""`sitemill.crawl(sites=...)`: one report for the sites of a list."""

import asyncio
import dataclasses
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import astuple

from sitemill.library.keywords import Keywords
from sitemill.library.report import Report, read_report
from sitemill.runtime.engine import LocalCrawl
from sitemill.runtime.many import SiteOutcome, crawl_sites
from sitemill_shared.errors import CrawlError, SitemillError
from sitemill_shared.options import Options
from sitemill_shared.progress import Tally
from sitemill_shared.reasons import Status
from sitemill_shared.results import Result
from sitemill_shared.site_list import read_site_list
from sitemill_shared.summary import Size, Summary, Times


async def crawl_list(keywords: Keywords) -> Report:
    sites, started = read_site_list(keywords), time.monotonic()
    tally, tell = Tally(len(sites)), keywords.on_progress

    async def report_regularly() -> None:
        while tell:
            tell(tally.total())
            await asyncio.sleep(0.1)

    reporting = asyncio.create_task(report_regularly())
    try:
        outcomes = await crawl_sites(
            keywords, sites, keywords.log, tell and tally.note, lambda name, _: tally.end(name), keywords.hooks
        )
    finally:
        reporting.cancel()
    if tell:
        tell(tally.total())
    return await asyncio.to_thread(_report, sites, outcomes, keywords.site_name or "Sites", time.monotonic() - started)


def _report(sites: Mapping[str, Options], outcomes: Mapping[str, SiteOutcome], title: str, seconds: float) -> Report:
    each: dict[str, Report | SitemillError] = {
        name: read_report(outcome) if isinstance(outcome, LocalCrawl) else outcome for name, outcome in outcomes.items()
    }
    reports = {name: report for name, report in each.items() if isinstance(report, Report)}
    if not reports:
        name, error = next(iter(each.items()))
        raise CrawlError(f"No site could be saved. {name}: {error}")
    lost = [
        Result(sites[name].starts[0], "", None, 0, time.time(), str(error))
        for name, error in each.items()
        if name not in reports
    ]
    pages = [page for name, report in reports.items() for page in _below(name, report.pages)]
    failures = [failure for name, report in reports.items() for failure in _below(name, report.failures)]
    summary = _sum([report.summary for report in reports.values()], title, len(lost), seconds)
    return Report(pages, lost + failures, summary, each)


def _below(name: str, results: Sequence[Result]) -> Iterator[Result]:
    return (dataclasses.replace(result, path=result.path and f"{name}/{result.path}") for result in results)


def _sum(summaries: list[Summary], title: str, lost: int, seconds: float) -> Summary:
    """A site that gave nothing counts as one failed page."""
    sizes: dict[str, list[Size]] = {}
    for summary in summaries:
        for artifact, size in summary.sizes.items():
            sizes.setdefault(artifact, []).append(size)
    started, finished = min(each.times.started for each in summaries), max(each.times.finished for each in summaries)
    return Summary(
        version=summaries[0].version,
        urls=tuple(url for each in summaries for url in each.urls),
        site_name=title,
        statuses=dict(sum((Counter(each.statuses) for each in summaries), Counter({Status.FAILED: lost}))),
        reasons=dict(sum((Counter(each.reasons) for each in summaries), Counter())),
        changes=dict(sum((Counter(each.changes) for each in summaries), Counter())),
        sizes={name: Size(*map(sum, zip(*map(astuple, parts), strict=True))) for name, parts in sizes.items()},
        times=Times(started, finished, round(seconds, 3)),
        sitemaps_read=sum(each.sitemaps_read for each in summaries),
        sitemap_failures=tuple(failure for each in summaries for failure in each.sitemap_failures),
    )
