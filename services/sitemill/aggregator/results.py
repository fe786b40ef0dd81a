"""A published job's stored result, which keeps it from being published twice."""

import msgspec

from sitemill_shared.ledger import run_key
from sitemill_shared.messages import Job
from sitemill_shared.runs import mark_published
from sitemill_shared.store import Store
from sitemill_shared.summary import JobResult


def result_key(job: Job) -> str:
    return run_key(job, "result.json")


def store_result(state: Store, result: JobResult) -> None:
    state.write(result_key(result.job), msgspec.json.encode(result))
    mark_published(state, result.job)


def read_result(state: Store, job: Job) -> JobResult | None:
    stored = state.read(result_key(job))
    return None if stored is None else msgspec.json.decode(stored, type=JobResult)
