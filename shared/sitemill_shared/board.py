"""Where jobs are made known: which are running, how far each has come, and how each ended. Calls block."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import msgspec

from sitemill_shared.messages import Job, JobSubmitted
from sitemill_shared.progress import Progress
from sitemill_shared.store import Site, Store
from sitemill_shared.summary import JobResult

T = TypeVar("T")

REQUEST = "request.json"
PROGRESS = "progress.json"
RESULT = "result.json"


class Report(msgspec.Struct, frozen=True, kw_only=True):
    """Discovery's latest word on a job. While the job crawls, it is renewed at least every `HEARTBEAT_SECONDS`."""

    format: int = 1
    progress: Progress
    updated: float
    """Seconds since the epoch."""
    error: str = ""
    """The job has failed, and the store would not take its result."""


HEARTBEAT_SECONDS = 15.0


class _Accepted(msgspec.Struct, frozen=True):
    submitted: JobSubmitted
    arrived: float
    format: int = 1


class Board:
    """Within one process, whoever started a job asks the services themselves, so nothing needs to be written."""

    def __init__(self, site_of: Callable[[Job], Site]) -> None:
        self.site_of = site_of

    def accept(self, submitted: JobSubmitted, partition: int, arrived: float) -> None:
        """Notes that whoever owns the partition has to see this job through."""

    def accepted(self, partition: int) -> list[JobSubmitted]:
        """In the order in which they arrived."""
        return []

    def forget(self, job: Job, partition: int) -> None:
        """Undoes `accept`."""

    def post_report(self, job: Job, report: Report) -> None:
        pass

    def post_result(self, result: JobResult) -> None:
        pass

    def result(self, job_id: str) -> JobResult | None:
        return None


class StoredBoard(Board):
    """A cluster's bucket. Each file has one writer."""

    def __init__(self, store: Store) -> None:
        super().__init__(lambda job: self.site(job.name))
        self.store = store

    def site(self, name: str) -> Site:
        return Site(self.store.at(f"sites/{name}/"), self.store.at(f"state/{name}/"))

    def accept(self, submitted: JobSubmitted, partition: int, arrived: float) -> None:
        accepted = msgspec.json.encode(_Accepted(submitted, arrived))
        self.store.write(f"active/{partition}/{submitted.job.id}.json", accepted)

    def accepted(self, partition: int) -> list[JobSubmitted]:
        keys = [key for key, _ in self.store.sizes(f"active/{partition}/")]
        with ThreadPoolExecutor(self.store.parallel_writes) as readers:
            stored = filter(None, readers.map(lambda key: self._read(key, _Accepted), keys))
        return [accepted.submitted for accepted in sorted(stored, key=lambda accepted: accepted.arrived)]

    def forget(self, job: Job, partition: int) -> None:
        self.store.delete([f"active/{partition}/{job.id}.json"])

    def post_report(self, job: Job, report: Report) -> None:
        self.store.write(job_key(job.id, PROGRESS), msgspec.json.encode(report))

    def report(self, job_id: str) -> Report | None:
        return self._read(job_key(job_id, PROGRESS), Report)

    def post_result(self, result: JobResult) -> None:
        self.store.write(job_key(result.job.id, RESULT), msgspec.json.encode(result))

    def result(self, job_id: str) -> JobResult | None:
        return self._read(job_key(job_id, RESULT), JobResult)

    def _read(self, key: str, kind: type[T]) -> T | None:
        stored = self.store.read(key)
        return None if stored is None else msgspec.json.decode(stored, type=kind)


def job_key(job_id: str, name: str) -> str:
    return f"jobs/{job_id}/{name}"
