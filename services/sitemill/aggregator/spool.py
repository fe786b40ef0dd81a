"""Finds spooled page records again by their digest."""

import os
import tempfile
import threading
import weakref
from collections.abc import Callable, Container, Iterable, Iterator
from typing import Self

from sitemill_shared.errors import OutputError, StoreError
from sitemill_shared.limits import MIB
from sitemill_shared.messages import Job
from sitemill_shared.pages import Page, decode_page, encode_page
from sitemill_shared.spool import read_slots, segment_length, segments, spool_prefix, write_segment
from sitemill_shared.store import KeyAbsent, Store

SEGMENT_BYTES = 4 * MIB

_SMALL_SEGMENTS = 16
"""How many small segments of earlier runs may stay before they are joined."""


class Shelf:
    """A scratch copy of the records that a job publishes.

    Pages are needed in another order than they arrived in. Each segment is read once, from start to end, so that
    a remote store is not asked once for every page.
    """

    def __init__(self, state: Store, wanted: Container[bytes]) -> None:
        self._state = state
        self._scratch = tempfile.SpooledTemporaryFile(16 * MIB)  # noqa: SIM115 (closed by __exit__)
        self._places: dict[bytes, int] = {}  # offset << 32 | size, which takes a third of a tuple's memory
        self._segments: dict[str, tuple[int, list[bytes]]] = {}
        self._lent = False
        self._seeking = threading.Lock()
        self._take(segments(state), wanted)

    def hold(self, page: Page) -> bytes:
        """Takes a record that is not to be spooled, and gives its digest."""
        digest, record = encode_page(page)
        try:
            self._places[digest] = self._append(record) << 32 | len(record)
        except OSError as error:
            raise _no_room(error) from error
        return digest

    def lend(self) -> Callable[[bytes], Page]:
        """`page`, for any thread and for as long as it is held."""
        self._lent = True
        weakref.finalize(self, self._scratch.close)
        return self.page

    def add(self, job: Job, records: Iterable[tuple[bytes, bytes]]) -> None:
        """Spools more records, each with its digest."""
        added: set[bytes] = set()
        for batch in _batches(record for record in records if record[0] not in self._places):
            write_segment(self._state, job, batch)
            added.update(batch)
        if added:
            self._take(self._state.sizes(spool_prefix(job)), added)

    def _take(self, found: Iterable[tuple[str, int]], wanted: Container[bytes]) -> None:
        try:
            for key, length in found:
                self._segments.setdefault(key, (length, []))[1].extend(self._copy(key, length, wanted))
        except BaseException as error:
            self._scratch.close()
            if isinstance(error, OSError):
                raise _no_room(error) from error
            raise

    def _copy(self, key: str, length: int, wanted: Container[bytes]) -> list[bytes]:
        with self._state.open(key) as file:
            live = [slot for slot in read_slots(file, length) if slot[0] in wanted and slot[0] not in self._places]
            if not live:
                return []
            first = live[0][1]
            file.seek(first)
            shift = self._append(file.read(live[-1][1] + live[-1][2] - first)) - first
        self._places.update((digest, (offset + shift) << 32 | size) for digest, offset, size in live)
        return [digest for digest, _, _ in live]

    def _append(self, data: bytes) -> int:
        with self._seeking:
            offset = self._scratch.seek(0, os.SEEK_END)
            self._scratch.write(data)
        return offset

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if not self._lent:
            self._scratch.close()

    def __contains__(self, digest: bytes) -> bool:
        return digest in self._places

    def page(self, digest: bytes) -> Page:
        return decode_page(self._record(digest))

    def _record(self, digest: bytes) -> bytes:
        place = self._places[digest]
        with self._seeking:
            self._scratch.seek(place >> 32)
            return self._scratch.read(place & 0xFFFFFFFF)

    def compact(self, job: Job, only: Container[bytes] | None = None) -> None:
        """Drops the segments that hold nothing of this shelf, and rewrites those that are mostly dead or too small.

        With `only`, no record but those stays in any.
        """
        sparse, small = [], []
        for key, (length, digests) in self._segments.items():
            if only is not None:
                digests[:] = (digest for digest in digests if digest in only)
            live = segment_length(self._places[digest] & 0xFFFFFFFF for digest in digests)
            if not digests or live < (length / 2 if only is None else length):
                sparse.append(key)
            elif length < SEGMENT_BYTES // 4 and not key.startswith(spool_prefix(job)):
                small.append(key)
        replaced = sparse + small if len(small) > _SMALL_SEGMENTS else sparse
        records = ((digest, self._record(digest)) for key in replaced for digest in self._segments[key][1])
        written = {write_segment(self._state, job, batch) for batch in _batches(records)}
        self._state.delete(key for key in replaced if key not in written)


def _no_room(error: OSError) -> StoreError:
    return StoreError(f"Cannot copy the pages to {tempfile.gettempdir()}: {error.strerror}.")


def _batches(records: Iterable[tuple[bytes, bytes]]) -> Iterator[dict[bytes, bytes]]:
    batch, size = {}, 0
    for digest, record in records:
        batch[digest] = record
        size += len(record)
        if size >= SEGMENT_BYTES:
            yield batch
            batch, size = {}, 0
    if batch:
        yield batch


class Finder:
    """Reads single records where they lie, and holds no file open in between."""

    def __init__(self, state: Store) -> None:
        self._state = state
        self._places: dict[bytes, tuple[str, int, int]] = {}

    def page(self, digest: bytes) -> Page:
        try:
            return self._read(digest)
        except (KeyError, KeyAbsent):  # the first call, or a later crawl has moved the record
            self._survey()
        if digest not in self._places:
            raise OutputError(f"This page's text is no longer in {self._state.location}; a later crawl replaced it.")
        return self._read(digest)

    def _read(self, digest: bytes) -> Page:
        key, offset, size = self._places[digest]
        with self._state.open(key) as file:
            file.seek(offset)
            return decode_page(file.read(size))

    def _survey(self) -> None:
        places = {}
        for key, length in segments(self._state):
            with self._state.open(key) as file:
                places.update({digest: (key, offset, size) for digest, offset, size in read_slots(file, length)})
        self._places = places
