"""A job's headers and password on their way to the fetcher."""

import base64

import msgspec

from sitemill_shared.options import Options

Headers = list[tuple[str, str]]


def pack_credentials(options: Options) -> bytes:
    """The headers to send, in clear text, which is fit only for a bus in memory; empty if there are none."""
    lines = list(options.header)
    if options.auth:
        lines.append(f"Authorization: Basic {base64.b64encode(str(options.auth).encode()).decode()}")
    return msgspec.json.encode([line.split(": ", 1) for line in lines]) if lines else b""


def unpack_credentials(packed: bytes) -> Headers:
    return msgspec.json.decode(packed, type=Headers)
