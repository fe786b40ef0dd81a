"""Undoes a body's Content-Encoding, within a limit, and notices when the body was cut off."""

import re
import zlib
from collections.abc import Callable
from typing import Any

import brotli

from sitemill_shared.packing import zstd

ACCEPT_ENCODING = "gzip, deflate, br, zstd"

_BINARY = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")


class BrokenBodyError(Exception):
    """The body is cut off or corrupt."""


def inflate(body: bytes, content_encoding: str, limit: int) -> bytes:
    """The decoded body, or a start of it that is longer than `limit`."""
    for coding in reversed(content_encoding.lower().replace(" ", "").split(",")):
        if not body or len(body) > limit:
            break
        try:
            if coding in ("gzip", "x-gzip"):
                body = _frames(body, lambda: zlib.decompressobj(31), b"\x1f\x8b", limit)
            elif coding == "zstd":
                body = _frames(body, zstd.ZstdDecompressor, b"\x28\xb5\x2f\xfd", limit)
            elif coding == "deflate":
                bits = 15 if body[0] & 0x0F == 8 else -15  # many servers leave out the zlib header
                body = _frame(body, zlib.decompressobj(bits), limit)
            elif coding == "br":
                body = _brotli(body, limit)
            elif coding != "identity" and _BINARY.search(body, 0, 1024):  # some servers put a charset in this header
                raise BrokenBodyError("a body in an unknown Content-Encoding")
        except (zlib.error, zstd.ZstdError, brotli.error) as error:
            raise BrokenBodyError(f"a body that is not valid {coding}") from error
    return body


def _frame(body: bytes, decoder: Any, limit: int) -> bytes:
    decoded: bytes = decoder.decompress(body, limit + 1)
    if not decoder.eof and len(decoded) <= limit:
        raise BrokenBodyError("a compressed body that was cut off")
    return decoded


def _frames(body: bytes, new_decoder: Callable[[], Any], magic: bytes, limit: int) -> bytes:
    parts: list[bytes] = []
    while limit >= 0 and (not parts or body.startswith(magic)):
        decoder = new_decoder()
        parts.append(_frame(body, decoder, limit))
        body, limit = decoder.unused_data, limit - len(parts[-1])
    return b"".join(parts)


def _brotli(body: bytes, limit: int) -> bytes:
    decoder = brotli.Decompressor()
    decoded: bytes = decoder.process(body, output_buffer_limit=limit + 1)
    if not decoder.is_finished() and len(decoded) <= limit:
        raise BrokenBodyError("a compressed body that was cut off")
    return decoded
