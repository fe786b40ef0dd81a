"""The folder or bucket that a local crawl works in."""

import contextlib
import os
import shutil
import tempfile
import threading
import weakref
from collections.abc import Iterator

from sitemill_shared.errors import OptionError, OutputError
from sitemill_shared.logs import Log
from sitemill_shared.options import Options
from sitemill_shared.store import Site, Store, check_writable, is_bucket
from sitemill_shared.store.folder import FolderStore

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
        if options.folder:
            state = self._temporary()
            self._passing_state = FolderStore(state, os.path.join(state, "tmp"))

    @property
    def site(self) -> Site:
        output = self._place.output
        return Site(output, self._passing_state or output.at(STATE_FOLDER))

    def opened(self) -> contextlib.AbstractContextManager[None]:
        """For the length of the crawl. Raises `OutputError` if the output cannot be written."""
        return self._place.opened()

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

    @contextlib.contextmanager
    def opened(self) -> Iterator[None]:
        check_writable(self.output.at(STATE_FOLDER))
        self.output = self.output.with_patience(_PATIENCE)
        yield


class _Folder:
    def __init__(self, path: str) -> None:
        self._output = os.path.expanduser(path)
        self._private = os.path.join(self._output, STATE_FOLDER)
        self._staging = os.path.join(self._private, "tmp")
        self.output = FolderStore(self._output, self._staging)

    @contextlib.contextmanager
    def opened(self) -> Iterator[None]:
        """Makes the folders, and afterwards removes those that were made for nothing."""
        made = []
        folder = os.path.abspath(self._private)
        while not os.path.lexists(folder):
            made.append(folder)
            folder = os.path.dirname(folder)
        ignore = os.path.join(self._private, ".gitignore")
        try:
            os.makedirs(self._private, mode=0o700, exist_ok=True)
            if not os.path.exists(ignore):
                with open(ignore, "wb") as file:
                    file.write(b"*\n")
        except OSError as error:
            raise OutputError(f"Cannot write to {self._output}: {error.strerror}; choose another with -o.") from error
        try:
            yield
        finally:
            shutil.rmtree(self._staging, ignore_errors=True)
            with contextlib.suppress(OSError):
                if os.listdir(self._private) == [".gitignore"]:
                    os.unlink(ignore)
                    for folder in made or [self._private]:
                        os.rmdir(folder)
