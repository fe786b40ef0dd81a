"""A store in a bucket of S3, or of anything that speaks its protocol."""

import contextlib
import dataclasses
import io
import re
import threading
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO

from sitemill_shared.errors import OutputError
from sitemill_shared.logs import Log
from sitemill_shared.packing import Writable
from sitemill_shared.store import KeyAbsent
from sitemill_shared.store.s3_client import Bucket, Outage, connect
from sitemill_shared.store.s3_streams import RangeReader, Upload, put

_BATCH = 1000  # the most keys that one request lists or deletes
_PREFIX_BYTES = 200  # a key has 1,024, and a page's path can take 800
_URL = re.compile(r"s3://([a-z0-9][a-z0-9._-]{1,253}[a-z0-9])(?:/(.*))?", re.IGNORECASE | re.ASCII)
_SILENT = Log()


def split_url(url: str) -> tuple[str, str]:
    """The bucket, and a prefix that is empty or ends in `/`. A `ValueError` never quotes the URL: it may hold a key."""
    if not (match := _URL.fullmatch(url)):
        raise ValueError("expected s3://bucket/prefix; the keys and the endpoint go in the AWS_* variables")
    parts = [part for part in (match[2] or "").split("/") if part]
    prefix = "".join(f"{part}/" for part in parts)
    if "." in parts or ".." in parts or not prefix.isprintable():
        raise ValueError("a bucket's prefix cannot hold '.' or '..' as a part, or a control character")
    if len(prefix.encode()) > _PREFIX_BYTES:
        raise ValueError(
            f"a bucket's prefix can have at most {_PREFIX_BYTES} bytes, to leave room for the pages' names"
        )
    return match[1], prefix


class S3Store:
    """Any number of threads may use it and its parts, which share one pool of connections."""

    parallel_writes = 16

    def __init__(self, bucket: Bucket, prefix: str) -> None:
        self._bucket = bucket
        self._prefix = prefix
        self.location = f"s3://{bucket.name}/{prefix}".rstrip("/")

    @classmethod
    def from_url(
        cls, url: str, *, patience: float, log: Log = _SILENT, stopping: threading.Event | None = None
    ) -> "S3Store":
        """Asks the store nothing yet. A call waits `patience` seconds for one that is away, or until `stopping`."""
        try:
            name, prefix = split_url(url)
        except ValueError as error:
            raise OutputError(f"Cannot use the store: {error}.") from None
        return cls(Bucket(connect(), name, patience, log, stopping or threading.Event(), Outage()), prefix)

    def with_patience(self, patience: float) -> "S3Store":
        return S3Store(dataclasses.replace(self._bucket, patience=patience), self._prefix)

    def at(self, prefix: str) -> "S3Store":
        return S3Store(self._bucket, f"{self._prefix}{prefix.rstrip('/')}/" if prefix else self._prefix)

    def read(self, key: str) -> bytes | None:
        key = self._prefix + key
        try:
            data: bytes = self._bucket.request("get_object", "read", key, Key=key)["Body"]
        except KeyAbsent:
            return None
        return data

    def open(self, key: str) -> IO[bytes]:
        return io.BufferedReader(RangeReader(self._bucket, self._prefix + key))

    def write(self, key: str, data: bytes) -> None:
        put(self._bucket, self._prefix + key, data)

    @contextlib.contextmanager
    def writer(self, key: str) -> Iterator[Writable]:
        upload = Upload(self._bucket, self._prefix + key)
        try:
            yield upload
            upload.complete()
        except BaseException:
            upload.abort()
            raise

    def delete(self, keys: Iterable[str]) -> None:
        remaining = (self._prefix + key for key in keys)
        while batch := list(islice(remaining, _BATCH)):
            self._bucket.delete(batch)

    def sizes(self, prefix: str = "") -> Iterator[tuple[str, int]]:
        return ((key, size) for key, size, _ in self.listing(prefix))

    def listing(self, prefix: str = "") -> Iterator[tuple[str, int, int]]:
        return self._list(prefix, {})

    def keys(self, prefix: str, after: str = "", limit: int = 1000) -> list[str]:
        start = {"StartAfter": self._prefix + after} if after else {}
        return [key for key, *_ in islice(self._list(prefix, {**start, "MaxKeys": min(limit, _BATCH)}), limit)]

    def _list(self, prefix: str, parameters: dict[str, object]) -> Iterator[tuple[str, int, int]]:
        prefix = self._prefix + prefix
        while True:
            page = self._bucket.request("list_objects_v2", "list", prefix, Prefix=prefix, **parameters)
            for entry in page.get("Contents", ()):
                if not entry["Key"].endswith("/"):  # consoles make such keys to show an empty folder
                    changed = int(entry["LastModified"].timestamp()) * 10**9
                    yield entry["Key"].removeprefix(self._prefix), entry["Size"], changed
            if not page.get("IsTruncated"):
                return
            parameters.pop("StartAfter", None)
            parameters["ContinuationToken"] = page["NextContinuationToken"]
