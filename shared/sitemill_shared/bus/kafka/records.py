"""A message as a Kafka record: compressed MessagePack under a `format` header, or its place in the store."""

import os
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from sitemill_shared.board import Board
from sitemill_shared.ledger import messages_prefix
from sitemill_shared.messages import AnyMessage, Job, Message
from sitemill_shared.packing import compress, decompress, zstd

FORMAT = 1
LARGEST_VALUE = 512 * 1024

Headers = Sequence[tuple[str, bytes]]

_INLINE: Headers = [("format", b"%d" % FORMAT)]
_STORED: Headers = [*_INLINE, ("stored", b"1")]
_decode = msgspec.msgpack.Decoder(AnyMessage).decode


class Record(NamedTuple):
    topic: str
    key: bytes | None
    value: bytes | None
    headers: Headers


class NewerFormatError(Exception):
    """A later sitemill wrote the record, and only such a one may consume it."""


class _Pointer(msgspec.Struct):
    job: Job
    name: str


def encode(message: Message) -> Record:
    return Record(message.topic, message.key.encode(), compress(msgspec.msgpack.encode(message)), _INLINE)


def put_in_store(record: Record, job: Job, board: Board) -> Record:
    """Blocks."""
    pointer = _Pointer(job, os.urandom(12).hex())
    board.site_of(job).state.write(messages_prefix(job) + pointer.name, record.value or b"")
    return record._replace(value=msgspec.msgpack.encode(pointer), headers=_STORED)


def is_stored(headers: Headers) -> bool:
    """Also checks the format. Raises `NewerFormatError`, or `ValueError` for a record that is not sitemill's."""
    named = dict(headers)
    written = named.get("format") or b""
    if not written.isdigit():
        raise ValueError("it has no format header")
    if int(written) > FORMAT:
        raise NewerFormatError(int(written))
    return "stored" in named


def get_from_store(value: bytes, board: Board) -> bytes | None:
    """Blocks. None means that the job has ended, and its working data was cleared."""
    pointer = msgspec.msgpack.decode(value, type=_Pointer)
    return board.site_of(pointer.job).state.read(messages_prefix(pointer.job) + pointer.name)


def decode(value: bytes) -> tuple[Message, int]:
    """The message and about the memory that it takes, or `ValueError`."""
    try:
        packed = decompress(value)
    except zstd.ZstdError as error:
        raise ValueError(str(error)) from error
    return _decode(packed), len(packed) + 1024
