"""Keeps a second run off an output that is in use. The lock of a run that has died blocks nobody."""

import contextlib
import os
import sys
import threading
import time
from collections.abc import Iterator

from sitemill_shared.errors import OutputError
from sitemill_shared.store import Store

LOCK = "lock"
_RENEW_SECONDS = 1.0
_DEAD_AFTER_SECONDS = 5.0


def _in_use(output: str) -> OutputError:
    return OutputError(f"Another sitemill run is using {output}; wait for it, or choose another output with -o.")


@contextlib.contextmanager
def folder_lock(folder: str, output: str) -> Iterator[None]:
    """The system lets go of the lock when the process ends, however it ends."""
    path = os.path.join(folder, LOCK)
    if sys.platform == "win32":
        try:
            descriptor = os.open(path, os.O_CREAT | os.O_EXCL | os.O_TEMPORARY)
        except FileExistsError:
            raise _in_use(output) from None
        try:
            yield
        finally:
            os.close(descriptor)
    else:
        import fcntl

        with open(path, "ab") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                held = os.path.samestat(os.fstat(file.fileno()), os.stat(path))  # a run that just ended removes it
            except (BlockingIOError, FileNotFoundError):
                held = False
            if not held:
                raise _in_use(output)
            try:
                yield
            finally:
                with contextlib.suppress(FileNotFoundError):
                    os.unlink(path)


class BucketLease:
    """Not every store has conditional writes, and clocks differ. So a run keeps rewriting a key, and a second run
    watches whether it changes. A run that finds the key taken over stops.
    """

    def __init__(self, state: Store, output: str) -> None:
        self._state = state
        self._output = output
        self._holder = os.urandom(8).hex().encode()
        self._lost = False
        self._ended = threading.Event()

    @contextlib.contextmanager
    def held(self, stopping: threading.Event) -> Iterator[None]:
        seen, deadline = self._state.read(LOCK), time.monotonic() + _DEAD_AFTER_SECONDS
        while seen and time.monotonic() < deadline and not stopping.wait(_RENEW_SECONDS / 4):
            if (now := self._state.read(LOCK)) and now != seen:
                raise _in_use(self._output)
            seen = now
        self._renew()
        renewing = threading.Thread(target=self._keep, daemon=True)
        renewing.start()
        try:
            yield
        finally:
            self._ended.set()
            renewing.join()
            with contextlib.suppress(OutputError):
                if not self._lost:
                    self._state.delete([LOCK])

    def check(self) -> None:
        if self._lost:
            raise _in_use(self._output)

    def _renew(self) -> None:
        self._state.write(LOCK, b"%s %d" % (self._holder, time.monotonic_ns()))

    def _keep(self) -> None:
        while not self._lost and not self._ended.wait(_RENEW_SECONDS):
            with contextlib.suppress(OutputError):
                self._lost = not (self._state.read(LOCK) or self._holder).startswith(self._holder)
                if not self._lost:
                    self._renew()
