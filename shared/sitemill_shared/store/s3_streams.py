"""Objects too large to hold: read in ranges and written in parts, each a request that can be repeated."""

import contextlib
import dataclasses
import io
import os
from typing import Any

from sitemill_shared.errors import OutputError
from sitemill_shared.limits import MIB
from sitemill_shared.store.s3_client import Answer, Bucket, Refused, content_md5

_FIRST_RANGE = 64 * 1024
_LARGEST_RANGE = 4 * MIB
_PART_BYTES = 5 * MIB
_PARTS_OF_ONE_SIZE = 500  # parts grow, as an upload may have only 10,000
_TYPES = {
    "txt": "text/plain; charset=utf-8",
    "md": "text/markdown; charset=utf-8",
    "json": "application/json; charset=utf-8",
    "jsonl": "application/x-ndjson; charset=utf-8",
}


def _content_type(key: str) -> str:
    _, dot, ending = key.rpartition(".")
    return (dot and _TYPES.get(ending)) or "application/octet-stream"


def put(bucket: Bucket, key: str, data: bytes) -> None:
    bucket.request(
        "put_object", "write", key, Key=key, Body=data, ContentMD5=content_md5(data), ContentType=_content_type(key)
    )


class RangeReader(io.RawIOBase):
    """Reads one version of an object, in ranges that grow for as long as it is read in order."""

    def __init__(self, bucket: Bucket, key: str) -> None:
        self._bucket, self._key = bucket, key
        self._position = self._start = self._size = 0
        self._held = b""
        self._version: dict[str, str] = {}
        try:
            self._fetch(_FIRST_RANGE)
        except Refused as refusal:
            if refusal.code != "InvalidRange":  # an empty object has no range
                raise

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._size:
            return 0
        end = self._start + len(self._held)
        if not self._start <= self._position < end:
            ahead = min(4 * len(self._held), _LARGEST_RANGE) if self._position == end else _FIRST_RANGE
            self._fetch(max(ahead, len(buffer)))
        piece = memoryview(self._held)[self._position - self._start :][: len(buffer)]
        buffer[: len(piece)] = piece
        self._position += len(piece)
        return len(piece)

    def _fetch(self, count: int) -> None:
        wanted = f"bytes={self._position}-{self._position + count - 1}"
        answer = self._bucket.request("get_object", "read", self._key, Key=self._key, Range=wanted, **self._version)
        self._held = answer["Body"]
        if given := answer.get("ContentRange"):
            self._start, self._size = self._position, int(given.rpartition("/")[2])
        else:
            self._start, self._size = 0, len(self._held)
        if tag := answer.get("ETag"):
            self._version = {"IfMatch": tag}


class Upload:
    """A value on its way to a key: one PUT if it stays small, or else a multipart upload."""

    def __init__(self, bucket: Bucket, key: str) -> None:
        self._bucket, self._key = bucket, key
        self._buffer = io.BytesIO()
        self._id = ""
        self._mark = os.urandom(8).hex()
        self._parts: list[dict[str, object]] = []

    def write(self, data: bytes, /) -> int:
        self._buffer.write(data)
        if self._buffer.tell() >= _PART_BYTES * (1 + len(self._parts) // _PARTS_OF_ONE_SIZE):
            self._send_part()
        return len(data)

    def complete(self) -> None:
        if not self._id:
            put(self._bucket, self._key, self._buffer.getvalue())
            return
        if self._buffer.tell():
            self._send_part()
        try:
            self._request("complete_multipart_upload", UploadId=self._id, MultipartUpload={"Parts": self._parts})
        except Refused as refusal:
            if refusal.code != "NoSuchUpload" or not self._arrived():
                raise

    def abort(self) -> None:
        """Does not wait for a store that is away, or hide the error that led here."""
        if self._id:
            with contextlib.suppress(OutputError):
                self._bucket = dataclasses.replace(self._bucket, patience=0)
                self._request("abort_multipart_upload", UploadId=self._id)

    def _arrived(self) -> bool:
        """Whether an earlier try completed this upload, and only its answer was lost."""
        try:
            metadata = self._request("head_object")["Metadata"]
        except Refused:
            return False
        return self._mark in metadata.values()

    def _send_part(self) -> None:
        if not self._id:
            kind, metadata = _content_type(self._key), {"upload": self._mark}
            self._id = self._request("create_multipart_upload", ContentType=kind, Metadata=metadata)["UploadId"]
        data, number = self._buffer.getvalue(), len(self._parts) + 1
        sent = self._request(
            "upload_part", UploadId=self._id, PartNumber=number, Body=data, ContentMD5=content_md5(data)
        )
        self._parts.append({"PartNumber": number, "ETag": sent["ETag"]})
        self._buffer = io.BytesIO()

    def _request(self, operation: str, **parameters: object) -> Answer:
        return self._bucket.request(operation, "write", self._key, Key=self._key, **parameters)
