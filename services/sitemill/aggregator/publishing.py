"""Takes a job from its last message to its result, working from the store alone. Everything here blocks."""

import contextlib

from msgspec.structs import replace

from sitemill.aggregator.hooking import BlockingHooks
from sitemill.aggregator.intent import declare_intent, withdraw_intent
from sitemill.aggregator.keeping import keep_earlier
from sitemill.aggregator.ownership import reconcile
from sitemill.aggregator.plan import PlannedPage, pending_job, plan_again, read_plan, store_plan
from sitemill.aggregator.results import read_result
from sitemill.aggregator.selection import Listed, basis_of, is_folder, listed_pages, select
from sitemill.aggregator.spool import Shelf
from sitemill.aggregator.writing import OnStep, carry_out, complete_pending
from sitemill_shared.errors import OutputError, SitemillError
from sitemill_shared.journal import amend_journal
from sitemill_shared.ledger import Entry, Findings, read_entries, read_findings, run_key
from sitemill_shared.messages import CrawlCancelled, CrawlFinished, Job, Outcome
from sitemill_shared.options import Options
from sitemill_shared.reasons import Ending, Reason, Status
from sitemill_shared.runs import published_job
from sitemill_shared.spool import spool_prefix
from sitemill_shared.store import Site, Store, clear
from sitemill_shared.summary import JobResult

End = CrawlFinished | CrawlCancelled | JobResult
"""What ends a job: discovery's word, or the aggregator's own failure to store its pages."""


def conclude(site: Site, end: End, on_step: OnStep, hooks: BlockingHooks | None = None) -> JobResult:
    """Publishes a finished crawl, unless that has been done, and gives the job's result."""
    job = end.job
    try:
        begun = pending_job(site.state) == job
        if begun or isinstance(end, CrawlFinished):
            complete_pending(site, on_step)
        if begun and hooks:
            digests = {page.digest for page in read_plan(site.state, job)[1]}
            with Shelf(site.state, digests) as shelf:
                _tidy(site.state, job, shelf, digests)
        if stored := read_result(site.state, job):
            return stored
        if isinstance(end, CrawlFinished):
            if not (findings := read_findings(site.state, job)):
                raise OutputError(f"The crawl's ledger has gone from {site.state.location}.")
            return _publish(site, job, Options.from_mapping(end.options), findings, on_step, hooks)
        if isinstance(end, CrawlCancelled):
            return JobResult(job, end.ending, end.error or "The crawl was cancelled.")
        return end
    except SitemillError as error:
        return JobResult(job, Ending.of(error), str(error))


def _publish(
    site: Site, job: Job, options: Options, findings: Findings, on_step: OnStep, hooks: BlockingHooks | None
) -> JobResult:
    on_step("plan")
    listed = listed_pages(site.state, job)
    with Shelf(site.state, {findings.home, *(page.digest for page in listed)}) as shelf:
        keep_earlier(site, job, options, findings, listed, shelf)
        editing = hooks and hooks.edit  # what such hooks decide holds for no other run
        basis, published = b"" if editing else basis_of(options, findings, listed, shelf), published_job(site.state)
        again = plan_again(site.state, published, job, basis) if published and basis else None
        before = read_result(site.state, published) if published and again else None
        plan, pages = again or select(job, options, findings, listed, shelf, hooks)
        if editing:
            _note_edits(site.state, job, listed, pages)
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
        _tidy(site.state, job, shelf, {page.digest for page in pages} if hooks else None)
    return result


def _note_edits(state: Store, job: Job, listed: Listed, pages: list[PlannedPage]) -> None:
    """Tells the manifest which pages the hooks left out, and the next run which records stand in for a failure."""
    from sitemill.aggregator.editing import links_without  # slow to import

    known = set()
    for entry in (*read_entries(state, job), *listed.amended.values()):
        known.add(entry.url)
        if entry.url in listed.left_out:
            listed.amended[entry.url] = Entry(
                entry.url, Status.SKIPPED, entry.depth, Reason.HOOK, "", entry.http_status
            )
    digests = {page.url: page.digest for page in pages}

    def amended(outcome: Outcome) -> Outcome:
        digest = outcome.digest and digests.get(outcome.url, outcome.digest)
        return replace(outcome, digest=digest, links=links_without(outcome.links, listed.gone, known))

    amend_journal(state, job, amended)


def _tidy(state: Store, job: Job, shelf: Shelf, only: set[bytes] | None) -> None:
    """With hooks, `only` names the published records: any other may hold text that they have removed."""
    with contextlib.suppress(OutputError):  # the output is whole, and the next run tidies again
        state.delete([key for key, _ in state.sizes("runs/") if not key.startswith(run_key(job))])
        shelf.compact(job, only)


def discard(site: Site, job: Job) -> None:
    """Removes all trace of an unpublished job, unless its plan still needs it."""
    state = site.state
    if pending_job(state) != job:
        clear(state, spool_prefix(job))
        clear(state, run_key(job))
