"""Packs a site's artifacts as a ZIP file, piece by piece, so that none is held whole. Iterating blocks."""

import io
import time
import zipfile
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor

from sitemill_shared.limits import MIB
from sitemill_shared.store import Store

_READ_AHEAD = 8


class _Pipe(io.RawIOBase):
    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, data: bytes, /) -> int:  # type: ignore[override]
        self._pieces.append(data)
        return len(data)

    def drain(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)


def zipped(output: Store, files: Sequence[tuple[str, int]], folder: str) -> Generator[bytes]:
    """`files` are paths with their sizes. A piece may be empty."""
    pipe, now = _Pipe(), time.gmtime()[:6]
    with zipfile.ZipFile(pipe, "w") as archive, ThreadPoolExecutor(_READ_AHEAD) as openers:
        for start in range(0, len(files), _READ_AHEAD):
            some = files[start : start + _READ_AHEAD]
            for (path, size), file in zip(some, openers.map(output.open, [path for path, _ in some]), strict=True):
                entry = zipfile.ZipInfo(f"{folder}/{path}", now)
                entry.compress_type, entry.file_size, entry.external_attr = zipfile.ZIP_DEFLATED, size, 0o100644 << 16
                with file, archive.open(entry, "w") as packed:
                    while chunk := file.read(MIB):
                        packed.write(chunk)
                        yield pipe.drain()
    yield pipe.drain()
