"""What an output holds now, and what its own summary and manifest say that it should."""

import hashlib
from array import array
from datetime import datetime
from typing import NamedTuple

import msgspec

from sitemill.aggregator.manifest import read_manifest
from sitemill.aggregator.names import fold
from sitemill_shared.errors import OutputError
from sitemill_shared.manifest import MANIFEST, SUMMARY
from sitemill_shared.reasons import Status
from sitemill_shared.store import KeyAbsent, Store
from sitemill_shared.summary import Times

_LATEST = 2**63 - 1


class Claim(msgspec.Struct):
    """What every format of summary.json says about whose the output is."""

    format: int
    version: str
    urls: tuple[str, ...]
    statuses: dict[str, int]
    files: dict[str, str] = {}


class _Timed(msgspec.Struct):
    times: Times


class EarlierPage(NamedTuple):
    path: str | None
    sha256: bytes
    depth: int
    tokens: int


def read_claim(output: Store) -> Claim | None:
    try:
        claim = msgspec.json.decode(_summary_text(output), type=Claim)
    except ValueError:
        return None
    if claim.format > 1:
        raise OutputError(f"{output.location} was written by a newer sitemill; upgrade, or choose another -o.")
    return claim


def _summary_text(output: Store) -> str:
    return (output.read(SUMMARY) or b"").decode("utf-8-sig")


def earlier_pages(output: Store) -> dict[str, EarlierPage]:
    pages = {}
    for line in read_manifest(output):
        if line.status in (Status.SAVED, Status.KEPT) and line.sha256:
            path = line.path if line.path and line.path.endswith(".md") else None
            try:
                pages[line.url] = EarlierPage(path, bytes.fromhex(line.sha256), line.depth, line.tokens or 0)
            except ValueError:
                continue
    return pages


def sha256_of(output: Store, key: str) -> bytes:
    """Empty for what is not there, such as the target of a broken link."""
    digest = hashlib.sha256()
    try:
        with output.open(key) as file:
            while chunk := file.read(1 << 20):
                digest.update(chunk)
    except KeyAbsent:
        return b""
    return digest.digest()


class Inventory:
    """The output's files. Only these are ever deleted, and as a listing follows no link, they lie inside it."""

    def __init__(self, output: Store) -> None:
        self._output = output
        self.sizes: dict[str, int] = {}
        changes = array("q")
        for key, size, changed in output.listing():
            if not key.startswith(".sitemill/") and key not in self.sizes:
                self.sizes[key] = size
                changes.append(min(changed, _LATEST))
        self._spellings = {folded: key for key in self.sizes if (folded := fold(key)) != key}
        self.times: Times | None = None
        """Those of the publication that the summary is from."""
        own = {key: changed for key, changed in zip(self.sizes, changes, strict=True) if key in (MANIFEST, SUMMARY)}
        vouched_until = self._read_times(own) if SUMMARY in own else 0
        self._touched = {key for key, changed in zip(self.sizes, changes, strict=True) if changed >= vouched_until}

    def _read_times(self, changed: dict[str, int]) -> int:
        """Until when the summary vouches for files. It is written last, but may have been copied here with them."""
        try:
            self.times = msgspec.json.decode(_summary_text(self._output), type=_Timed).times
            finished = int(datetime.fromisoformat(self.times.finished).timestamp())
        except ValueError:
            return 0
        return min(changed[SUMMARY], (finished + 1) * 10**9) if changed.get(MANIFEST, 0) <= changed[SUMMARY] else 0

    def find(self, path: str) -> str | None:
        """The file that a path leads to, which has another spelling where the file system ignores case."""
        if path in self.sizes:
            return path
        folded = fold(path)
        twin = self._spellings.get(folded, folded)
        return twin if twin in self.sizes and self._output.read(path) is not None else None

    def intact_size(self, path: str, sha256: bytes) -> int:
        """The size of a file that is still as it was published, or -1. It is read only if it has been touched."""
        found = self.find(path)
        if found and (found not in self._touched or sha256_of(self._output, found) == sha256):
            return self.sizes[found]
        return -1
