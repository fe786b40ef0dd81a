"""One worker process and its two pipes."""

import asyncio
import contextlib
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import sitemill_shared
from sitemill.converter.wire import REPLY_SIZE, Reply, decode_reply
from sitemill_shared.limits import MIB

if sys.platform == "win32":
    from asyncio.windows_utils import Popen  # its pipes are of the kind that the event loop can wait on

    _OWN_SESSION = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    from subprocess import Popen

    _OWN_SESSION = {"start_new_session": True}

WORKER_MODULE = "sitemill.converter.worker"
PIPE_BYTES = MIB
_MALLOC = {"MALLOC_TRIM_THRESHOLD_": str(16 * MIB), "MALLOC_MMAP_THRESHOLD_": str(4 * MIB)}
"""glibc would hand each page's tree back to the system, and fault the same memory in again for the next."""


class WorkerProcess(asyncio.Protocol):
    """Starts at once, without an event loop. It is in a session of its own, so Ctrl-C reaches only its parent."""

    def __init__(self, module: str) -> None:
        self.ready = False
        self._received = bytearray()
        self._reader: asyncio.ReadTransport | None = None
        self._writer: asyncio.WriteTransport | None = None
        self._process = Popen(  # type: ignore[call-overload]
            [sys.executable, "-P", "-m", module],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**_MALLOC, **os.environ, "PYTHONPATH": _import_path()},
            **_OWN_SESSION,
        )
        if sys.platform == "linux":
            import fcntl

            with contextlib.suppress(PermissionError):  # past the user's quota, pipes of the usual size will do
                for pipe in (self._process.stdin, self._process.stdout):
                    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE_BYTES)

    @property
    def pid(self) -> int:
        return int(self._process.pid)

    async def connect(self, on_replies: Callable[[list[Reply]], None], on_exit: Callable[[], None]) -> None:
        """Ties the pipes to the running loop. `on_replies` is first called, with none, when the worker is ready."""
        self._on_replies, self._on_exit = on_replies, on_exit
        loop = asyncio.get_running_loop()
        self._writer, _ = await loop.connect_write_pipe(asyncio.Protocol, self._process.stdin)
        self._reader, _ = await loop.connect_read_pipe(lambda: self, self._process.stdout)

    def send(self, parts: list[bytes]) -> None:
        if self._writer and not self._writer.is_closing():
            self._writer.writelines(parts)

    def data_received(self, data: bytes) -> None:
        received = self._received
        received += data
        replies = []
        done = 0
        with memoryview(received) as view:
            while (start := done + REPLY_SIZE.size) <= len(view):
                end = start + REPLY_SIZE.unpack_from(view, done)[0]
                if end > len(view):
                    break
                if end > start:
                    replies.append(decode_reply(view[start:end]))
                done = end
        del received[:done]
        if done:
            self.ready = True
            self._on_replies(replies)

    def connection_lost(self, exc: Exception | None) -> None:
        self._on_exit()

    def kill(self) -> None:
        self._process.kill()

    def disconnect(self) -> None:
        """Takes the pipes off the loop, which must still be open. The worker ends when it finds them closed."""
        if self._writer and not self._writer.is_closing():
            self._writer.abort()
        if self._reader:
            self._reader.close()

    def end(self) -> int:
        """Ends the process if it still runs, and gives its exit code."""
        self._process.kill()
        if self._writer is None:
            self._process.stdin.close()
        if self._reader is None:
            self._process.stdout.close()
        return int(self._process.wait())


def _import_path() -> str:
    """This process's import path, less the working folder, where a user's file could shadow a module."""
    entries = [entry for entry in sys.path if os.path.isabs(entry) and entry != os.getcwd()]
    own = [str(Path(__file__).parents[2]), str(Path(sitemill_shared.__file__).parents[1])]
    return os.pathsep.join(dict.fromkeys(entries + own))
