"""The gateway's own part of the bucket: each job's request, and an index of jobs by age. Calls block."""

from typing import Any

import msgspec

from sitemill_shared.board import REQUEST, job_key
from sitemill_shared.jobs import JOB_ID
from sitemill_shared.messages import Job, JobSubmitted
from sitemill_shared.store import Store

# A store lists keys in rising order only, so the index holds each id with its digits turned upside down.
_UPSIDE_DOWN = str.maketrans("0123456789abcdef", "fedcba9876543210")


class JobRequest(msgspec.Struct, frozen=True, kw_only=True):
    """request.json: all that is needed to send a job again."""

    format: int = 1
    job: Job
    submitted: float
    """Seconds since the epoch."""
    options: dict[str, Any]
    sealed: bytes = b""
    withdrawn: str = ""
    """Why the client was told that the job had not been accepted."""

    @property
    def message(self) -> JobSubmitted:
        return JobSubmitted(self.job, self.options, self.sealed)


class Register:
    def __init__(self, store: Store) -> None:
        self._store = store

    def write(self, request: JobRequest) -> None:
        self._store.write(job_key(request.job.id, REQUEST), msgspec.json.encode(request))

    def read(self, job_id: str) -> JobRequest | None:
        stored = self._store.read(job_key(job_id, REQUEST))
        return None if stored is None else msgspec.json.decode(stored, type=JobRequest)

    def enlist(self, job: Job) -> None:
        for name in (None, job.name):
            self._store.write(_index(name) + job.id.translate(_UPSIDE_DOWN), b"")

    def newest(self, name: str | None, after: str | None, limit: int) -> list[str]:
        """The ids of one site's jobs or of all, from the one that is next older than `after`."""
        prefix = _index(name)
        keys = self._store.keys(prefix, prefix + after.translate(_UPSIDE_DOWN) if after else "", limit)
        return list(filter(JOB_ID.fullmatch, (key.removeprefix(prefix).translate(_UPSIDE_DOWN) for key in keys)))


def _index(name: str | None) -> str:
    return f"index/1/names/{name}/" if name else "index/1/all/"
