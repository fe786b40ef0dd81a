"""Takes a job from its last message to its result, working from the store alone. Everything here blocks."""

import contextlib

from sitemill.aggregator.intent import declare_intent, withdraw_intent
from sitemill.aggregator.keeping import keep_earlier
from sitemill.aggregator.ownership import reconcile
from sitemill.aggregator.plan import pending_job, plan_again, store_plan
from sitemill.aggregator.results import read_result
from sitemill.aggregator.selection import basis_of, is_folder, listed_pages, select
from sitemill.aggregator.spool import Shelf
from sitemill.aggregator.writing import OnStep, carry_out, complete_pending
from sitemill_shared.errors import OutputError, SitemillError
from sitemill_shared.ledger import Findings, read_findings, run_key
from sitemill_shared.messages import CrawlCancelled, CrawlFinished, Job
from sitemill_shared.options import Options
from sitemill_shared.reasons import Ending
from sitemill_shared.runs import published_job
from sitemill_shared.spool import spool_prefix
from sitemill_shared.store import Site, clear
from sitemill_shared.summary import JobResult

End = CrawlFinished | CrawlCancelled | JobResult
"""What ends a job: discovery's word, or the aggregator's own failure to store its pages."""


def conclude(site: Site, end: End, on_step: OnStep) -> JobResult:
    """Publishes a finished crawl, unless that has been done, and gives the job's result."""
    job = end.job
    try:
        if isinstance(end, CrawlFinished) or pending_job(site.state) == job:
            complete_pending(site, on_step)
        if stored := read_result(site.state, job):
            return stored
        if isinstance(end, CrawlFinished):
            if not (findings := read_findings(site.state, job)):
                raise OutputError(f"The crawl's ledger has gone from {site.state.location}.")
            return _publish(site, job, Options.from_mapping(end.options), findings, on_step)
        if isinstance(end, CrawlCancelled):
            return JobResult(job, end.ending, end.error or "The crawl was cancelled.")
        return end
    except SitemillError as error:
        return JobResult(job, Ending.of(error), str(error))


def _publish(site: Site, job: Job, options: Options, findings: Findings, on_step: OnStep) -> JobResult:
    on_step("plan")
    listed = listed_pages(site.state, job)
    with Shelf(site.state, {findings.home, *(page.digest for page in listed)}) as shelf:
        keep_earlier(site, job, options, findings, listed, shelf)
        basis, published = basis_of(options, findings, listed, shelf), published_job(site.state)
        again = plan_again(site.state, published, job, basis) if published else None
        before = read_result(site.state, published) if published and again else None
        plan, pages = again or select(job, options, findings, listed, shelf)
        plan.basis, plan.amended = basis, listed.amended
        del listed
        on_step("plan")
        reconcile(site.output, plan, pages, shelf, options.replace, before.summary if before else None)
        on_step("plan")
        store_plan(site.state, plan, pages)
        if is_folder(options):
            declare_intent(site.output, [*(page.path for page in pages), *plan.files, *plan.deletes])
        result = carry_out(site, plan, pages, findings, shelf, on_step)
        if is_folder(options):
            withdraw_intent(site.output)
        with contextlib.suppress(OutputError):  # the output is whole, and the next run tidies again
            site.state.delete([key for key, _ in site.state.sizes("runs/") if not key.startswith(run_key(job))])
            shelf.compact(job)
    return result


def discard(site: Site, job: Job) -> None:
    """Removes all trace of an unpublished job, unless its plan still needs it."""
    state = site.state
    if pending_job(state) != job:
        clear(state, spool_prefix(job))
        clear(state, run_key(job))
