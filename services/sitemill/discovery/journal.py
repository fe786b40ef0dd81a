"""A job's final outcomes, stored as they come. They alone decide a crawl, so reading them back recovers it."""

import os
import tempfile
import time
from collections.abc import Iterator, Sequence

import msgspec

from sitemill_shared.ledger import run_key
from sitemill_shared.limits import MIB
from sitemill_shared.messages import Job, Kind, Outcome
from sitemill_shared.packing import compress, decompress, zstd
from sitemill_shared.store import Store

_decode_segment = msgspec.msgpack.Decoder(list[Outcome]).decode
_decode = msgspec.msgpack.Decoder(Outcome).decode


def journal_prefix(job: Job) -> str:
    return run_key(job, "journal-1/")


def append_to_journal(state: Store, job: Job, outcomes: Sequence[Outcome]) -> None:
    """Segments only add up, so one from an owner that has been replaced does no harm."""
    name = f"{time.time_ns():020}-{os.urandom(4).hex()}"
    state.write(journal_prefix(job) + name, compress(msgspec.msgpack.encode(outcomes)))


def read_journal(state: Store, job: Job) -> Iterator[Outcome]:
    """Oldest first. What a damaged segment held is simply fetched again."""
    for key, _ in sorted(state.sizes(journal_prefix(job))):
        try:
            yield from _decode_segment(decompress(state.read(key) or b""))
        except (ValueError, zstd.ZstdError):
            continue


class Recall:
    """Outcomes by URL. They hold every link of a site, so all but their places lie in a scratch file."""

    def __init__(self) -> None:
        self._scratch = tempfile.SpooledTemporaryFile(4 * MIB)  # noqa: SIM115 (see close)
        self._end = 0
        self._places: dict[Kind, dict[str, int]] = {kind: {} for kind in Kind}  # offset << 32 | size

    def add(self, outcome: Outcome) -> None:
        """Replaces what was known of the URL."""
        self._scratch.seek(self._end)
        size = self._scratch.write(msgspec.msgpack.encode(outcome))
        self._places[outcome.kind][outcome.url] = self._end << 32 | size
        self._end += size

    def has(self, url: str, kind: Kind) -> bool:
        return url in self._places[kind]

    def get(self, url: str, kind: Kind) -> Outcome | None:
        place = self._places[kind].get(url)
        if place is None:
            return None
        self._scratch.seek(place >> 32)
        return _decode(self._scratch.read(place & 0xFFFFFFFF))

    def close(self) -> None:
        self._scratch.close()
