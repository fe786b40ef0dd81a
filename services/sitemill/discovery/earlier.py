"""What the published run knew of each URL: to ask whether it has changed, and to stand in if it fails now."""

from msgspec.structs import replace

from sitemill.discovery.journal import Recall
from sitemill_shared.journal import read_journal
from sitemill_shared.messages import Failure, Kind, Outcome, Result, Validators
from sitemill_shared.reasons import Reason
from sitemill_shared.runs import Run, published_job, read_run
from sitemill_shared.spool import spooled_digests
from sitemill_shared.store import Store

_NO_EVIDENCE = (Reason.EMPTY, Reason.BAD_ANSWER)
"""An empty page, or a sitemap that is none, is what a broken deploy serves."""


class Earlier:
    """It knows nothing until it is loaded."""

    def __init__(self) -> None:
        self._outcomes = Recall()

    def load(self, state: Store, run: Run, fresh: bool) -> None:
        """Blocks. An outcome counts only if its page's record is still there."""
        job = published_job(state)
        if job is None:
            return
        published = read_run(state, job)
        revalidating = not fresh and published is not None and run.converts_like(published)
        spooled = spooled_digests(state)
        for outcome in read_journal(state, job):
            if outcome.kind is Kind.ROBOTS or (outcome.digest and outcome.digest not in spooled):
                continue
            if outcome.result is not Result.FAILED or outcome.links:
                usable = revalidating and outcome.result is not Result.FAILED
                self._outcomes.add(replace(outcome, failure=None, validators=outcome.validators if usable else None))

    def close(self) -> None:
        self._outcomes.close()

    def validators(self, url: str, kind: Kind) -> Validators | None:
        earlier = self._outcomes.get(url, kind)
        return earlier.validators if earlier else None

    def confirmed(self, outcome: Outcome) -> Outcome:
        """The outcome that a 304 stands for. One to a request that was not ours settles nothing."""
        if outcome.result is not Result.UNCHANGED:
            return outcome
        earlier = self._outcomes.get(outcome.url, outcome.kind)
        if earlier and earlier.validators:
            return earlier
        return replace(outcome, result=Result.FAILED, reason=Reason.HTTP_ERROR, detail="HTTP 304")

    def stand_in(self, outcome: Outcome) -> Outcome | None:
        """The earlier outcome of a URL that has failed, if it gave a page or led anywhere."""
        if outcome.result is not Result.FAILED and outcome.reason not in _NO_EVIDENCE:
            return None
        earlier = self._outcomes.get(outcome.url, outcome.kind)
        if not earlier or not (earlier.digest or earlier.links or earlier.sitemaps or earlier.location):
            return None
        if earlier.reason is outcome.reason:  # it was no better then
            return None
        failure = Failure(outcome.reason or Reason.BAD_ANSWER, outcome.detail, outcome.http_status)
        return replace(earlier, failure=failure)
