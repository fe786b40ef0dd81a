"""Takes a job from its last message to its result, working from the store alone. Everything here blocks."""

import contextlib

from sitemill.aggregator.ownership import reconcile
from sitemill.aggregator.plan import pending_job, store_plan
from sitemill.aggregator.results import read_result, result_key, store_result
from sitemill.aggregator.selection import listed_pages, select
from sitemill.aggregator.spool import Shelf, spool_prefix
from sitemill.aggregator.writing import OnStep, carry_out, complete_pending
from sitemill_shared.errors import CrawlError, OptionError, OutputError
from sitemill_shared.ledger import Findings, read_findings, run_key
from sitemill_shared.messages import CrawlCancelled, CrawlFinished, Job
from sitemill_shared.options import Options
from sitemill_shared.store import Site, clear
from sitemill_shared.summary import Ending, JobResult

End = CrawlFinished | CrawlCancelled | JobResult
"""What ends a job: discovery's word, or the aggregator's own failure to store its pages."""


def conclude(site: Site, end: End, on_step: OnStep) -> JobResult:
    """The job's result, which the site's state then holds too."""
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
            ending = Ending.REFUSED if end.refused else Ending.FAILED if end.error else Ending.CANCELLED
            result = JobResult(job, ending, end.error or "The crawl was cancelled.")
        else:
            result = end
    except (CrawlError, OptionError) as error:
        result = JobResult(job, Ending.FAILED, str(error))
    except OutputError as error:
        result = JobResult(job, Ending.REFUSED, str(error))
    with contextlib.suppress(OutputError):  # a store that takes nothing must not hide why the job ended
        store_result(site.state, result)
    return result


def _publish(site: Site, job: Job, options: Options, findings: Findings, on_step: OnStep) -> JobResult:
    on_step("plan")
    listed = listed_pages(site.state, job)
    with Shelf(site.state, {findings.home, *(page.digest for page in listed)}) as shelf:
        plan, pages = select(job, options, findings, listed, shelf)
        on_step("plan")
        reconcile(site.output, plan, pages, shelf, options.replace)
        on_step("plan")
        store_plan(site.state, plan, pages)
        result = carry_out(site, plan, pages, findings, shelf, on_step)
        with contextlib.suppress(OutputError):  # the output is whole, and the next run tidies again
            site.state.delete([key for key, _ in site.state.sizes("runs/") if not key.startswith(run_key(job))])
            shelf.compact(job)
    return result


def discard(site: Site, job: Job) -> None:
    """Removes all trace of an unpublished job whose result has been passed on, unless its plan still needs it."""
    state = site.state
    if pending_job(state) != job:
        clear(state, spool_prefix(job))
        state.delete([key for key, _ in state.sizes(run_key(job)) if key != result_key(job)])
        state.delete([result_key(job)])
