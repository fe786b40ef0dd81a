"""Reads what has been published for a site. Calls block."""

import os
import re
import zlib
from collections.abc import Generator
from http import HTTPStatus
from typing import IO

import msgspec

from sitemill.gateway.archive import zipped
from sitemill.gateway.queries import LinesQuery
from sitemill.gateway.refusal import Refusal, invalid
from sitemill_shared.api import ManifestPage, is_artifact_path
from sitemill_shared.board import StoredBoard
from sitemill_shared.jobs import NAME
from sitemill_shared.limits import MIB
from sitemill_shared.manifest import MANIFEST, SUMMARY, ManifestLine, decode_manifest
from sitemill_shared.store import KeyAbsent, Store
from sitemill_shared.summary import Summary

_SCAN_BYTES = 32 * MIB  # for one page, however little the filter matches
_CURSOR = re.compile(r"([0-9]{1,15})-([0-9a-f]{8})")


class Sites:
    def __init__(self, board: StoredBoard) -> None:
        self._board = board

    def summary(self, name: str) -> Summary:
        return msgspec.json.decode(self._stored_summary(name), type=Summary)

    def open(self, name: str, path: str) -> tuple[IO[bytes], int]:
        """An artifact and its size."""
        output = self._output(name)
        missing = Refusal(HTTPStatus.NOT_FOUND, "The site has no such file.")
        if not is_artifact_path(path):
            raise missing
        try:
            file = output.open(path)
        except KeyAbsent:
            raise missing from None
        size = file.seek(0, os.SEEK_END)
        file.seek(0)
        return file, size

    def archive(self, name: str) -> Generator[bytes]:
        """Breaks off if the site is published anew meanwhile."""
        summary, output = self._stored_summary(name), self._output(name)
        yield from zipped(output, sorted(file for file in output.sizes() if is_artifact_path(file[0])), name)
        if self._stored_summary(name) != summary:
            raise Refusal(HTTPStatus.CONFLICT, "The site was published anew while it was being packed.")

    def manifest(self, name: str, query: LinesQuery) -> ManifestPage:
        """A cursor is a place in the file and a mark of the publication, so late pages cost no more than early."""
        summary = self._stored_summary(name)
        file, size = self.open(name, MANIFEST)
        mark = f"{zlib.crc32(b'%d %b' % (size, summary)):08x}"
        lines: list[ManifestLine] = []
        with file:
            start = offset = file.seek(min(_offset(query.after, mark), size))
            while len(lines) < query.limit and offset - start < _SCAN_BYTES and (text := file.readline()):
                offset += len(text)
                lines += filter(query.matches, decode_manifest([text]))
        return ManifestPage(lines, f"{offset}-{mark}" if offset < size else None)

    def _stored_summary(self, name: str) -> bytes:
        if (stored := self._output(name).read(SUMMARY)) is None:
            raise _no_site()
        return stored

    def _output(self, name: str) -> Store:
        if not NAME.fullmatch(name):
            raise _no_site()
        return self._board.site(name).output


def _no_site() -> Refusal:
    return Refusal(HTTPStatus.NOT_FOUND, "No site has been published under this name.")


def _offset(after: str | None, mark: str) -> int:
    if not after:
        return 0
    if not (cursor := _CURSOR.fullmatch(after)):
        raise invalid("after", "expected the `next` of an earlier page")
    if cursor[2] != mark:
        raise Refusal(HTTPStatus.CONFLICT, "the site has been published anew; start from the first page", "after")
    return int(cursor[1])
