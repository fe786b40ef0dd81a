"""The gateway's own part of the bucket: each job's request, and indexes of jobs and sites. Calls block."""

from collections.abc import Collection
from typing import Any

import msgspec

from sitemill_shared.api import State
from sitemill_shared.board import REQUEST, job_key
from sitemill_shared.jobs import JOB_ID
from sitemill_shared.messages import Job, JobSubmitted
from sitemill_shared.store import Store

# A store lists keys in rising order only, so the index holds each id with its digits turned upside down.
_UPSIDE_DOWN = str.maketrans("0123456789abcdef", "fedcba9876543210")
_ALL = "index/1/all/"
_OPEN = "index/1/open/"
"""The jobs that no gateway has filed under the state in which they ended."""
_SITES = "index/1/sites/"
_NAME_END = "!"
"""Sorts before any character of a name, so that a listing from a prefix includes the name that equals it."""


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
        for index in (_ALL, _OPEN, _of_name(job.name)):
            self._store.write(_key(index, job.id), b"")
        self._store.write(_SITES + job.name + _NAME_END, b"")

    def newest(self, name: str | None, after: str | None, limit: int) -> list[str]:
        """The ids of one site's jobs or of all, from the one that is next older than `after`."""
        return self._ids(_of_name(name) if name else _ALL, after, limit)

    def newest_in(self, states: Collection[State], after: str | None, limit: int) -> list[str]:
        """As `newest`, the jobs that may be in one of the states."""
        unfiled = self.unfiled(after, limit)  # first, so that a job that is filed meanwhile is not missed
        filed = (self._ids(_of_state(state), after, limit) for state in set(states) if state.ended)
        return sorted(set(unfiled).union(*filed), reverse=True)[:limit]

    def unfiled(self, after: str | None, limit: int) -> list[str]:
        return self._ids(_OPEN, after, limit)

    def file(self, job_id: str, state: State) -> None:
        self._store.write(_key(_of_state(state), job_id), b"")

    def close(self, filed: Collection[str]) -> None:
        self._store.delete(_key(_OPEN, job_id) for job_id in filed)

    def names(self, prefix: str, after: str | None, limit: int) -> list[str]:
        """Of the sites that have a job, in order."""
        start = max(prefix, after + _NAME_END if after else "")
        keys = self._store.keys(_SITES, start and _SITES + start, limit)
        return [name for key in keys if (name := key.removeprefix(_SITES).removesuffix(_NAME_END)).startswith(prefix)]

    def _ids(self, index: str, after: str | None, limit: int) -> list[str]:
        keys = self._store.keys(index, _key(index, after) if after else "", limit)
        return list(filter(JOB_ID.fullmatch, (key.removeprefix(index).translate(_UPSIDE_DOWN) for key in keys)))


def _key(index: str, job_id: str) -> str:
    return index + job_id.translate(_UPSIDE_DOWN)


def _of_name(name: str) -> str:
    return f"index/1/names/{name}/"


def _of_state(state: State) -> str:
    return f"index/1/ended/{state}/"
