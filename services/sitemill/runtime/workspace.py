"""The folder or bucket that a local crawl works in."""

import asyncio
import contextlib
import copy
import os
import shutil
import tempfile
import threading
import weakref
from collections.abc import AsyncIterator, Callable, Iterator
from typing import TypeVar

from sitemill.runtime.locks import LOCK, BucketLease, folder_lock
from sitemill_shared.errors import OptionError, OutputError
from sitemill_shared.logs import Log
from sitemill_shared.options import Options
from sitemill_shared.store import Site, Store, check_writable, is_bucket
from sitemill_shared.store.folder import FolderStore

T = TypeVar("T")

STATE_FOLDER = ".sitemill"
_PATIENCE_AT_START = 2  # a store that has never answered is more likely mistyped than away
_PATIENCE = 300
_SILENT = Log()


class Workspace:
    """An output and its state. What need not be kept lies in a temporary folder that lives as long as this."""

    def __init__(self, options: Options, log: Log = _SILENT) -> None:
        self._stopping = threading.Event()
        location = os.fspath(options.output) if options.artifacts else self._temporary()
        self._place = _Bucket(location, log, self._stopping) if is_bucket(location) else _Folder(location)
        self._passing_state: Store | None = None
        self._parent: Workspace | None = None
        if options.folder:
            state = self._temporary()
            self._passing_state = FolderStore(state, os.path.join(state, "tmp"))

    @property
    def site(self) -> Site:
        output = self._place.output
        return Site(output, self._passing_state or output.at(STATE_FOLDER))

    def below(self, name: str) -> "Workspace":
        """One site's output within this one, which must be open."""
        child = copy.copy(self)
        child._parent, child._place = self, self._place.below(name)
        return child

    def opened(self) -> contextlib.AbstractContextManager[None]:
        """For the length of the crawl. Raises `OutputError` if the output is in use or cannot be written."""
        return self._place.opened()

    @contextlib.asynccontextmanager
    async def opened_in_thread(self) -> AsyncIterator[None]:
        stack = contextlib.ExitStack()
        try:
            await self.in_thread(lambda: stack.enter_context(self.opened()))
            yield
        finally:
            await self.in_thread(stack.close)

    async def in_thread(self, work: Callable[[], T]) -> T:
        """Blocking work on the output. If the caller is cancelled, it still ends before the lock is let go."""
        working = asyncio.ensure_future(asyncio.to_thread(work))
        try:
            return await asyncio.shield(working)
        except asyncio.CancelledError:
            self.stop_waiting()
            await asyncio.gather(working, return_exceptions=True)
            raise

    def check(self) -> None:
        """Raises `OutputError` if another run has taken the output over."""
        if isinstance(self._place, _Bucket) and self._place.lease:
            self._place.lease.check()

    def stop_waiting(self) -> None:
        """Makes every call that waits for an unreachable bucket give up, so that the crawl can end."""
        self._stopping.set()

    def _temporary(self) -> str:
        folder = tempfile.mkdtemp(prefix="sitemill-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return folder


class _Bucket:
    def __init__(self, url: str, log: Log, stopping: threading.Event) -> None:
        from sitemill_shared.store.s3 import S3Store, split_url

        try:
            split_url(url)
        except ValueError as error:
            raise OptionError("output", str(error)) from None
        self.output = S3Store.from_url(url, patience=_PATIENCE_AT_START, log=log, stopping=stopping)
        self.lease: BucketLease | None = None
        self._stopping = stopping

    def below(self, name: str) -> "_Bucket":
        """It shares this one's connections and lease."""
        child = copy.copy(self)
        child.output = self.output.at(name)
        return child

    @contextlib.contextmanager
    def opened(self) -> Iterator[None]:
        if self.lease:
            yield
            return
        self.output.keys("", limit=1)  # some stores would make a mistyped bucket at the first write
        check_writable(self.output.at(STATE_FOLDER))
        self.output = self.output.with_patience(_PATIENCE)
        self.lease = BucketLease(self.output.at(STATE_FOLDER), self.output.location)
        with self.lease.held(self._stopping):
            yield


class _Folder:
    def __init__(self, path: str) -> None:
        self._output = os.path.expanduser(path)
        self._private = os.path.join(self._output, STATE_FOLDER)
        self._staging = os.path.join(self._private, "tmp")
        self.output = FolderStore(self._output, self._staging)

    def below(self, name: str) -> "_Folder":
        return _Folder(os.path.join(self._output, name))

    @contextlib.contextmanager
    def opened(self) -> Iterator[None]:
        """Makes the folders, and afterwards removes those that were made for nothing."""
        made = []
        folder = os.path.abspath(self._private)
        while not os.path.lexists(folder):
            made.append(folder)
            folder = os.path.dirname(folder)
        ignore = os.path.join(self._private, ".gitignore")
        with contextlib.ExitStack() as stack:
            try:
                os.makedirs(self._private, mode=0o700, exist_ok=True)
                stack.callback(_remove_if_empty, made or [self._private])
                stack.enter_context(folder_lock(self._private, self._output))
                stack.callback(self._tidy, ignore)
                if not os.path.exists(ignore) or not os.path.getsize(ignore):
                    with open(ignore, "wb") as file:
                        file.write(b"*\n")
            except OSError as error:
                advice = "choose another with -o"
                raise OutputError(f"Cannot write to {self._output}: {error.strerror}; {advice}.") from error
            yield

    def _tidy(self, ignore: str) -> None:
        shutil.rmtree(self._staging, ignore_errors=True)
        with contextlib.suppress(OSError):
            if set(os.listdir(self._private)) == {".gitignore", LOCK}:
                os.unlink(ignore)


def _remove_if_empty(folders: list[str]) -> None:
    with contextlib.suppress(OSError):
        for folder in folders:
            os.rmdir(folder)
