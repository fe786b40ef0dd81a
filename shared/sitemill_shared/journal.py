"""A job's final outcomes, stored as they come. They alone decide a crawl, so reading them back recovers it."""

import os
import time
from collections.abc import Callable, Iterator, Sequence

import msgspec

from sitemill_shared.ledger import run_key
from sitemill_shared.messages import Job, Outcome
from sitemill_shared.packing import compress, decompress, zstd
from sitemill_shared.store import Store

_decode_segment = msgspec.msgpack.Decoder(list[Outcome]).decode


def journal_prefix(job: Job) -> str:
    return run_key(job, "journal-1/")


def append_to_journal(state: Store, job: Job, outcomes: Sequence[Outcome]) -> None:
    """Segments only add up, so one from an owner that has been replaced does no harm."""
    _write(state, f"{journal_prefix(job)}{time.time_ns():020}-{os.urandom(4).hex()}", outcomes)


def read_journal(state: Store, job: Job) -> Iterator[Outcome]:
    """Oldest first."""
    for _, outcomes in _segments(state, job):
        yield from outcomes


def amend_journal(state: Store, job: Job, amended: Callable[[Outcome], Outcome]) -> None:
    """Replaces each outcome of a crawl that has finished."""
    for key, outcomes in _segments(state, job):
        _write(state, key, list(map(amended, outcomes)))


def _segments(state: Store, job: Job) -> Iterator[tuple[str, list[Outcome]]]:
    """What a damaged one held is simply fetched again."""
    for key, _ in sorted(state.sizes(journal_prefix(job))):
        try:
            yield key, _decode_segment(decompress(state.read(key) or b""))
        except (ValueError, zstd.ZstdError):
            continue


def _write(state: Store, key: str, outcomes: Sequence[Outcome]) -> None:
    state.write(key, compress(msgspec.msgpack.encode(outcomes)))
