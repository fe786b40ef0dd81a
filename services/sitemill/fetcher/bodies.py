"""Bounds the memory that bodies take between the network and the converter, however many requests are under way."""

import asyncio
import contextlib
import tempfile
from collections.abc import Callable, Iterator
from typing import IO

from sitemill_shared.limits import MIB

ARRIVING_BYTES = 16 * MIB
"""For all unfinished bodies together. What comes beyond it waits in temporary files."""
BACKLOG_BYTES = 16 * MIB
"""No body is handed on while the converter has this much to do."""
_SMALL_BYTES = MIB // 4
_POLL_SECONDS = 0.01


class NoRoomError(Exception):
    """A temporary file could not be written."""


class Arriving:
    """One unfinished body, as it came over the wire."""

    def __init__(self, bodies: "Bodies") -> None:
        self.size = 0
        self._bodies = bodies
        self._chunks: list[bytes] = []
        self._file: IO[bytes] | None = None

    def add(self, chunk: bytes) -> None:
        if self._file is None and self._bodies.arriving_bytes < ARRIVING_BYTES:
            self._chunks.append(chunk)
            self._bodies.arriving_bytes += len(chunk)
        else:
            try:
                self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115 (closed by `drop`)
                self._file.writelines([*self._take_chunks(), chunk])
                self._file.flush()
            except OSError as error:
                raise NoRoomError(f"no room for its body in the temporary folder: {error.strerror}") from error
        self.size += len(chunk)

    def take(self) -> bytes:
        if self._file is None:
            return b"".join(self._take_chunks())
        self._file.seek(0)
        return self._file.read()

    def drop(self) -> None:
        self._take_chunks()
        if self._file:
            with contextlib.suppress(OSError):  # it would write again what did not fit
                self._file.close()

    def _take_chunks(self) -> list[bytes]:
        chunks, self._chunks = self._chunks, []
        self._bodies.arriving_bytes -= sum(map(len, chunks))
        return chunks


class Bodies:
    """No download ever waits for another, so a slow one holds nobody up. Only whole bodies wait, for the converter."""

    def __init__(self, backlog: Callable[[], int]) -> None:
        """`backlog` tells how many bytes have been handed on and are still in this process's memory."""
        self.arriving_bytes = 0
        self._backlog = backlog
        self._in_transit = 0
        self._line = asyncio.Lock()

    @contextlib.contextmanager
    def arriving(self) -> Iterator[Arriving]:
        body = Arriving(self)
        try:
            yield body
        finally:
            body.drop()

    async def room(self) -> None:
        """Returns when one more body may be unpacked and handed on, which must happen before the next `await`."""
        async with self._line:
            while self._backlog() + self._in_transit >= BACKLOG_BYTES:
                await asyncio.sleep(_POLL_SECONDS)

    def handed_on(self, size: int) -> None:
        """Counts a large body for the moment that it spends on the bus, where the backlog does not show it yet."""
        if size > _SMALL_BYTES:
            self._in_transit += size
            asyncio.get_running_loop().call_later(_POLL_SECONDS, self._arrived, size)

    def _arrived(self, size: int) -> None:
        self._in_transit -= size
