"""Words a cluster's jobs for `sitemill status`."""

import shutil
import sys
from collections.abc import Iterable

from sitemill.cli.following import location_of
from sitemill.cli.summary import Failure, describe
from sitemill.cli.terminal import has_colour, is_terminal, printable, write_text
from sitemill.cli.units import count
from sitemill_shared.api import JobList, JobStatus, State
from sitemill_shared.progress import Phase
from sitemill_shared.reasons import Status


def show_jobs(listed: JobList) -> None:
    """A job's id holds its time, so that needs no column."""
    if not listed.jobs:
        write_text(sys.stderr, "No jobs.\n")
        return
    rows = [("JOB", "NAME", "STATE", "PAGES")]
    rows += [(printable(job.id), printable(job.name), job.state.value, _pages(job)) for job in listed.jobs]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    write_text(sys.stdout, "".join("  ".join(map(str.ljust, row, widths)).rstrip() + "\n" for row in rows))
    if listed.next:
        write_text(sys.stderr, "There are older jobs; --limit lists more.\n")


def show_job(job: JobStatus, failures: Iterable[Failure]) -> None:
    progress = job.progress
    under_way = job.state in (State.RUNNING, State.STALLED)
    found = f"{count(progress.sitemap_found, 'URL')}, {progress.sitemap_kept:,} in scope"
    facts = {
        "Job": job.id,
        "Name": job.name,
        "URLs": " ".join(map(str, job.options.get("urls", ()))),
        "Submitted": job.submitted,
        "State": f"{job.state} ({progress.phase})" if under_way else job.state,
        "Sitemaps": found if progress.phase is Phase.SITEMAPS else "",
        "Pages": "" if job.summary else _pages(job),
        "Now": progress.step or progress.current_url,
        "Cause": job.error,
    }
    text = "".join(f"{label:<11}{printable(fact)}\n" for label, fact in facts.items() if fact)
    if job.summary:
        width = shutil.get_terminal_size().columns if is_terminal(sys.stdout) else None
        text += "\n" + describe(job.summary, location_of(job), failures, width=width, colour=has_colour(sys.stdout))
    write_text(sys.stdout, text)


def _pages(job: JobStatus) -> str:
    if job.summary:
        saved, kept, failed = (job.summary.statuses.get(key, 0) for key in (Status.SAVED, Status.KEPT, Status.FAILED))
        text, failed = f"{saved + kept:,}", failed + kept
    else:
        text, failed = (
            f"{job.progress.done:,}/{job.progress.total:,}" if job.progress.total else "",
            job.progress.failed,
        )
    return f"{text}, {failed:,} failed" if failed else text
