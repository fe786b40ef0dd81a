"""Decides what becomes of a run that was interrupted on this machine. Calls block."""

from sitemill.aggregator.ownership import check_output
from sitemill.aggregator.plan import pending_job
from sitemill.aggregator.publishing import discard
from sitemill.aggregator.results import read_result
from sitemill.aggregator.writing import complete_pending
from sitemill_shared.logs import Log
from sitemill_shared.messages import Job, JobSubmitted
from sitemill_shared.options import Options
from sitemill_shared.runs import Run, published_job, read_run, stored_jobs
from sitemill_shared.store import Site


def job_to_run(site: Site, submitted: JobSubmitted, log: Log) -> Job:
    """The interrupted job if it can go on, or else the submitted one. Raises `OutputError` if neither may publish."""
    state, options = site.state, Options.from_mapping(submitted.options)
    pending = pending_job(state)
    complete_pending(site)
    check_output(site, options)

    def obstacle(earlier: Run) -> str:
        return "--fresh was given" if options.fresh else Run.of(submitted).why_not_resume(earlier)

    if pending and (run := read_run(state, pending)) and not obstacle(run) and Run.of(submitted).publishes_like(run):
        log.info("completed the interrupted publication")
        return pending
    published = published_job(state)
    for job in stored_jobs(state, submitted.job.name):
        if (published and job.id <= published.id) or read_result(state, job):
            break
        if run := read_run(state, job):
            if not (cause := obstacle(run)):
                log.info("resuming the interrupted run")
                return run.job
            log.info("starting over, not resuming the interrupted run", because=cause)
        discard(site, job)
    return submitted.job


def forget_run(site: Site, job: Job) -> None:
    """Clears a stopped run's working data, unless it came as far as publishing."""
    if not read_result(site.state, job):
        discard(site, job)
