"""Undoes a body's Content-Encoding, within a limit, and notices when the body was cut off."""

import re
import zlib
from collections.abc import Callable
from typing import Any

import brotli

from sitemill_shared.packing import zstd

ACCEPT_ENCODING = "gzip, deflate, br, zstd"

_MOST_CODINGS = 4
_SLICE = 64 * 1024
_MOST_FRAMES = 20_000
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")


class BrokenBodyError(Exception):
    """The body is cut off or corrupt."""


def inflate(body: bytes, content_encoding: str, limit: int) -> bytes:
    """The decoded body, or a start of it that is longer than `limit`."""
    if not body or not content_encoding:
        return body
    codings = content_encoding.lower().replace(" ", "").split(",")
    if len(codings) > _MOST_CODINGS:
        raise BrokenBodyError(f"a body in over {_MOST_CODINGS} Content-Encodings")
    for coding in reversed(codings):
        try:
            if coding in ("gzip", "x-gzip"):
                body = _frames(body, lambda: zlib.decompressobj(31), b"\x1f\x8b", limit)
            elif coding == "zstd":
                body = _frames(body, zstd.ZstdDecompressor, b"\x28\xb5\x2f\xfd", limit)
            elif coding == "deflate":
                bits = 15 if body[0] & 0x0F == 8 else -15  # many servers leave out the zlib header
                body = _frame(body, 0, zlib.decompressobj(bits), limit)[0]
            elif coding == "br":
                body = _brotli(body, limit)
            elif coding != "identity" and _BINARY.search(body, 0, 1024):  # some servers put a charset in this header
                raise BrokenBodyError("a body in an unknown Content-Encoding")
        except (zlib.error, zstd.ZstdError, brotli.error) as error:
            raise BrokenBodyError(f"a body that is not valid {coding}") from error
        if not body or len(body) > limit:
            break
    return body


def _frame(body: bytes, start: int, decoder: Any, limit: int) -> tuple[bytes, int]:
    """One frame's content and where it ends. It is fed in slices, because a decoder copies all that is left over."""
    parts: list[bytes] = []
    while limit >= 0 and not decoder.eof:
        piece = body[start : start + _SLICE]
        if not piece:
            raise BrokenBodyError("a compressed body that was cut off")
        parts.append(decoder.decompress(piece, limit + 1))
        start, limit = start + len(piece), limit - len(parts[-1])
    return b"".join(parts), start - len(decoder.unused_data)


def _frames(body: bytes, new_decoder: Callable[[], Any], magic: bytes, limit: int) -> bytes:
    parts: list[bytes] = []
    start = 0
    while limit >= 0 and (not parts or body.startswith(magic, start)):
        if len(parts) >= _MOST_FRAMES:
            raise BrokenBodyError(f"a body compressed in over {_MOST_FRAMES:,} pieces")
        part, start = _frame(body, start, new_decoder(), limit)
        parts.append(part)
        limit -= len(part)
    return b"".join(parts)


def _brotli(body: bytes, limit: int) -> bytes:
    decoder = brotli.Decompressor()
    decoded: bytes = decoder.process(body, output_buffer_limit=limit + 1)
    if not decoder.is_finished() and len(decoded) <= limit:
        raise BrokenBodyError("a compressed body that was cut off")
    return decoded
