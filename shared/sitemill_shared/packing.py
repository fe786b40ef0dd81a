"""The compact forms in which text, links and record streams are sent and stored."""

import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, Any, Protocol, TypeVar

import msgspec

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

T = TypeVar("T")

_RECORDS_PER_FRAME = 2000
_compressor = zstd.ZstdCompressor(level=1)  # making one costs more than compressing a page; it locks itself


class Writable(Protocol):
    def write(self, data: bytes, /) -> object: ...


def compress(data: bytes) -> bytes:
    return _compressor.compress(data, zstd.ZstdCompressor.FLUSH_FRAME)


def decompress(data: bytes) -> bytes:
    return zstd.decompress(data)


def pack_links(urls: Iterable[str]) -> bytes:
    """URLs as one small value that can be held, stored and passed on without being looked at."""
    joined = "\n".join(urls)
    return compress(joined.encode()) if joined else b""


def unpack_links(packed: bytes) -> list[str]:
    return decompress(packed).decode().split("\n") if packed else []


def write_records(file: Writable, records: Iterable[object]) -> None:
    """Streams records as length-prefixed frames, so that neither side holds them all encoded."""
    remaining = iter(records)
    while batch := list(islice(remaining, _RECORDS_PER_FRAME)):
        frame = compress(msgspec.msgpack.encode(batch))
        file.write(len(frame).to_bytes(4, "big") + frame)


def read_records(file: IO[bytes], kind: type[T]) -> Iterator[T]:
    frame_type: Any = list[kind]  # type: ignore[valid-type]
    decoder = msgspec.msgpack.Decoder(frame_type)
    while size := file.read(4):
        yield from decoder.decode(decompress(file.read(int.from_bytes(size, "big"))))
