"""The lines of manifest.jsonl."""

from collections.abc import Iterable, Iterator

import msgspec

from sitemill_shared.reasons import Reason, Status
from sitemill_shared.summary import Change

MANIFEST = "manifest.jsonl"
SUMMARY = "summary.json"


class ManifestLine(msgspec.Struct, kw_only=True, gc=False):
    """What became of one URL. Every field is written on every line."""

    url: str
    status: Status
    reason: Reason | None = None
    detail: str | None = None
    http_status: int | None = None
    depth: int
    path: str | None = None
    title: str | None = None
    sha256: str | None = None
    """Of the page's file, whether or not that artifact is written."""
    tokens: int | None = None
    change: Change | None = None
    target: str | None = None
    """Where a redirect leads, or the page that was saved in place of a duplicate."""


_decode = msgspec.json.Decoder(ManifestLine).decode


def decode_manifest(lines: Iterable[bytes]) -> Iterator[ManifestLine]:
    """The lines that can be read; a damaged one vouches for no file."""
    for line in lines:
        try:
            yield _decode(line.removeprefix(b"\xef\xbb\xbf"))
        except ValueError:
            continue
