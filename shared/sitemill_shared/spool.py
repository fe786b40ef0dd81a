"""Page records in a site's state, many to a segment.

A segment is `_MAGIC`, a count, that many (digest, size) pairs, and then the records in that order.
"""

import hashlib
import struct
from collections.abc import Iterable, Iterator, Mapping
from typing import IO

from sitemill_shared.messages import Job
from sitemill_shared.store import Store

_MAGIC = b"sitemill spool 1"
_HEAD = struct.Struct(">16sI")
SLOT = struct.Struct(">16sI")


def spool_prefix(job: Job) -> str:
    return f"spool/{job.id}/"


def segment_length(sizes: Iterable[int]) -> int:
    """Of a segment with records of these sizes."""
    return _HEAD.size + sum(SLOT.size + size for size in sizes)


def write_segment(state: Store, job: Job, records: Mapping[bytes, bytes]) -> str:
    """Stores records by digest. The key depends only on them, so a repeated write adds nothing."""
    slots = b"".join(SLOT.pack(digest, len(record)) for digest, record in records.items())
    key = spool_prefix(job) + hashlib.sha256(slots).hexdigest()[:24]
    state.write(key, b"".join([_HEAD.pack(_MAGIC, len(records)), slots, *records.values()]))
    return key


def segments(state: Store) -> list[tuple[str, int]]:
    """Newest job first: a page spooled again is then live in the new segment, and the old one can go."""
    return sorted(state.sizes("spool/"), reverse=True)


def read_slots(file: IO[bytes], length: int) -> Iterator[tuple[bytes, int, int]]:
    """Each record's digest, offset and size; nothing for a segment that is cut short or of another format."""
    if length < _HEAD.size:
        return
    magic, count = _HEAD.unpack(file.read(_HEAD.size))
    offset = _HEAD.size + count * SLOT.size
    if magic != _MAGIC or offset > length:
        return
    for digest, size in SLOT.iter_unpack(file.read(count * SLOT.size)):
        if offset + size <= length:
            yield digest, offset, size
        offset += size


def spooled_digests(state: Store) -> set[bytes]:
    digests: set[bytes] = set()
    for key, length in segments(state):
        with state.open(key) as file:
            digests.update(digest for digest, _, _ in read_slots(file, length))
    return digests
