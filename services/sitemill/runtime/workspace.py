"""The folders that a local crawl works in."""

import contextlib
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator

from sitemill_shared.errors import OutputError
from sitemill_shared.options import Options
from sitemill_shared.store import Site
from sitemill_shared.store.folder import FolderStore

STATE_FOLDER = ".sitemill"


class Workspace:
    """An output folder and its state. What need not be kept lies in a temporary folder that lives as long as this."""

    def __init__(self, options: Options) -> None:
        self._output = os.path.expanduser(options.output) if options.artifacts else self._temporary()
        self._private = os.path.join(self._output, STATE_FOLDER)
        self._staging = os.path.join(self._private, "tmp")
        output = FolderStore(self._output, self._staging)
        if options.folder:
            state = self._temporary()
            self.site = Site(output, FolderStore(state, os.path.join(state, "tmp")))
        else:
            self.site = Site(output, FolderStore(self._private, self._staging))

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

    def _temporary(self) -> str:
        folder = tempfile.mkdtemp(prefix="sitemill-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return folder
