"""Answers requests from a folder of built HTML, as a web server would."""

import asyncio
import os
from collections.abc import Iterator
from urllib.parse import quote, unquote_to_bytes

from sitemill.fetcher.answers import too_large
from sitemill_shared import limits
from sitemill_shared.messages import Answered, Fetch, Fetched, Kind, Result
from sitemill_shared.packing import pack_links
from sitemill_shared.reasons import Reason
from sitemill_shared.urls import FOLDER_ORIGIN, split_origin

_ENDINGS = (".html", ".htm", ".xhtml")
_INDEX = "index.html"
_LEFT_ALONE_BY_BROWSERS = "/!$&'()*+,:;=@[]|"


class FolderDriver:
    """Its sitemap is the list of its HTML files. Nothing outside the folder is read, even through a link."""

    def __init__(self, root: str) -> None:
        self._root = os.path.realpath(root)

    async def close(self) -> None:
        pass

    async def fetch(self, request: Fetch) -> Fetched | Answered:
        try:
            if request.kind is Kind.SITEMAP:
                return request.answer(Result.OK, links=await asyncio.to_thread(lambda: pack_links(self._urls())))
            return self._read(request)
        except OSError as error:
            return request.answer(Result.FAILED, reason=Reason.DENIED, detail=f"cannot be read: {error.strerror}")

    def _urls(self) -> Iterator[str]:
        def url_of(path: str) -> str:
            relative = os.fsencode(path[len(self._root) :].replace(os.sep, "/"))
            return f"{FOLDER_ORIGIN}/{quote(relative, _LEFT_ALONE_BY_BROWSERS).lstrip('/')}"

        unreadable: list[OSError] = []
        for folder, folders, names in os.walk(self._root, onerror=unreadable.append):
            folders[:] = [name for name in folders if name not in (".git", ".sitemill")]
            for name in names:
                if name.lower().endswith(_ENDINGS):
                    yield url_of(os.path.join(folder, "" if name == _INDEX else name))
        yield from (url_of(os.path.join(error.filename, "")) for error in unreadable)  # so that each is reported

    def _read(self, request: Fetch) -> Fetched | Answered:
        url = request.url.partition("?")[0]
        path = self._root + os.fsdecode(unquote_to_bytes(split_origin(url)[1])).replace("\0", "")
        if url.endswith("/"):
            path += _INDEX
        elif path.endswith(f"/{_INDEX}"):
            return request.answer(Result.REDIRECT, location=url.removesuffix(_INDEX))
        elif os.path.isdir(path):
            return request.answer(Result.REDIRECT, location=f"{url}/")
        elif not path.lower().endswith(_ENDINGS):
            if os.path.isfile(f"{path}.html"):
                return request.answer(Result.REDIRECT, location=f"{url}.html")
            return request.answer(Result.SKIPPED, reason=Reason.NOT_A_PAGE)
        if not os.path.realpath(path).startswith(os.path.join(self._root, "")):
            return request.answer(
                Result.SKIPPED, reason=Reason.REDIRECT_OUT_OF_SCOPE, detail="a link out of the folder"
            )
        try:
            size = os.stat(path).st_size
        except (FileNotFoundError, NotADirectoryError):
            return request.answer(Result.MISSING, reason=Reason.NOT_FOUND, detail="no such file")
        if size > limits.PAGE_BYTES:
            return too_large(request, None)
        if not size:  # a pipe or a device has no size either, and opening one could block
            return Fetched(request.job, request, b"")
        with open(path, "rb", buffering=0) as file:
            return Fetched(request.job, request, file.read())
