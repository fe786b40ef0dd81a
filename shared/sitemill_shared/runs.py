"""What a site's state says about its runs: which one is published, and how each was set up."""

import hashlib
import time
from collections.abc import Iterator

import msgspec

from sitemill_shared import __version__
from sitemill_shared.ledger import run_key
from sitemill_shared.messages import Job, JobSubmitted
from sitemill_shared.options import DECLARED, Options, flag_of
from sitemill_shared.store import Store

_FORMAT = 1
_RUN = "run.json"
_PUBLISHED = "published"
_RESUMED_WITHIN = 24 * 3600
_ASKING = ("user_agent", "driver")
_CONVERTING = (*_ASKING, *(name for name, declared in DECLARED.items() if declared.converts))
_CRAWLING = (*_ASKING, *(name for name, each in DECLARED.items() if each.group in ("Sources", "Scope", "Content")))


class Run(msgspec.Struct, frozen=True, kw_only=True):
    """All that decides whether one run's answers hold for another."""

    format: int = _FORMAT
    job: Job
    version: str
    started: float
    options: dict[str, object]
    credentials: str
    """A slow hash, which tells whether they have changed."""
    custom: bool

    @classmethod
    def of(cls, submitted: JobSubmitted) -> "Run":
        secret, salt = submitted.credentials, submitted.job.name.encode()
        return cls(
            job=submitted.job,
            version=__version__,
            started=time.time(),
            options=submitted.options,
            credentials=hashlib.scrypt(secret, salt=salt, n=2**14, r=8, p=1, dklen=16).hex() if secret else "",
            custom=submitted.custom,
        )

    def converts_like(self, earlier: "Run") -> bool:
        """Whether an unchanged page would come out as it did then."""
        return not self._difference(earlier, _CONVERTING)

    def publishes_like(self, earlier: "Run") -> bool:
        return not self._difference(earlier, tuple(DECLARED))

    def why_not_resume(self, earlier: "Run") -> str:
        if self.started - earlier.started >= _RESUMED_WITHIN:
            return "it began over 24 hours ago"
        return self._difference(earlier, _CRAWLING)

    def _difference(self, earlier: "Run", names: tuple[str, ...]) -> str:
        if self.version != earlier.version:
            return f"it was made by sitemill {earlier.version}"
        if self.custom or earlier.custom:
            return "hooks, a stream or a renderer class have to see every page"
        if self.credentials != earlier.credentials:
            return "--header or --auth has changed"
        now, then = Options.from_mapping(self.options), Options.from_mapping(earlier.options)
        changed = [flag_of(name) for name in names if getattr(now, name) != getattr(then, name)]
        return f"{', '.join(changed)} {'has' if len(changed) == 1 else 'have'} changed" if changed else ""


def write_run(state: Store, run: Run) -> None:
    state.write(run_key(run.job, _RUN), msgspec.json.encode(run))


def read_run(state: Store, job: Job) -> Run | None:
    """None also for what this version cannot read: nothing of such a run is trusted."""
    try:
        run = msgspec.json.decode(state.read(run_key(job, _RUN)) or b"", type=Run)
    except ValueError:
        return None
    return run if run.format == _FORMAT else None


def stored_jobs(state: Store, name: str) -> Iterator[Job]:
    """The jobs of which the state has a run's files, newest first."""
    ids = {key.split("/")[1] for key, _ in state.sizes("runs/")}
    return (Job(job_id, name) for job_id in sorted(ids, reverse=True))


def mark_published(state: Store, job: Job) -> None:
    state.write(_PUBLISHED, msgspec.json.encode(job))


def published_job(state: Store) -> Job | None:
    try:
        return msgspec.json.decode(state.read(_PUBLISHED) or b"", type=Job)
    except ValueError:
        return None
