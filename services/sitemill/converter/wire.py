"""What the pool and a worker say to each other over their pipes."""

import struct

import msgspec

from sitemill_shared.messages import ContentSettings, Kind, Media, Record, Result
from sitemill_shared.reasons import Reason

RENDERER_SIZE = struct.Struct(">I")
"""Opens the pool's first frame, which holds a user's renderer class or nothing."""
TASK_SIZES = struct.Struct(">II")
"""Opens a task: the lengths of the encoded `Task` and of the raw body that follow."""
REPLY_SIZE = struct.Struct(">I")
"""Opens an encoded `Reply`. A worker's first frame is empty, and says that it is ready."""


class Task(Record, frozen=True, array_like=True):
    """How to read one body."""

    url: str
    kind: Kind
    media: Media
    charset: str | None
    settings: ContentSettings
    seconds: float
    """The processor time that it may take."""


class Reply(Record, frozen=True):
    """What one body came to. The fields are those of `Outcome`, and a page's encoded record."""

    result: Result
    reason: Reason | None = None
    detail: str = ""
    location: str = ""
    digest: bytes = b""
    links: bytes = b""
    sitemaps: bytes = b""
    record: bytes = b""


encode = msgspec.msgpack.Encoder().encode
decode_task = msgspec.msgpack.Decoder(Task).decode
decode_reply = msgspec.msgpack.Decoder(Reply).decode
