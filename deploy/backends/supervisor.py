"""Starts the backends, keeps them running beside the command, and ends them."""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from backends.kafka import Kafka
from backends.programs import Unavailable, last_lines
from backends.s3 import S3

_BACKENDS: dict[str, tuple[str, type[Kafka | S3]]] = {"kafka": ("SITEMILL_KAFKA", Kafka), "s3": ("SITEMILL_STORE", S3)}
_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
_START_SECONDS = 180
_POLL_SECONDS = 0.05
_PR_SET_PDEATHSIG = 1


class Server:
    """One backend's process, which runs whenever its hold file is absent."""

    def __init__(self, name: str, kind: type[Kafka | S3], folder: Path) -> None:
        self._folder = folder / name
        self._folder.mkdir()
        self._hold, self._up, self._log = (folder / f"{name}.{ending}" for ending in ("hold", "up", "log"))
        self.backend = kind(self._folder)
        self._process: subprocess.Popen[bytes] | None = self._start()

    def await_start(self) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while not self._announced():
            if not self._running() or time.monotonic() > deadline:
                self.kill()
                raise Unavailable(f"it did not start:\n{last_lines(self._log.read_bytes())}")
            time.sleep(_POLL_SECONDS)

    def tend(self) -> None:
        if self._hold.exists():
            self.kill()
        elif self._running():
            self._announced()
        else:
            self.kill()
            self._process = self._start()

    def kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
            self._process = None
            for path in (self._up, *self.backend.litter):
                path.unlink(missing_ok=True)

    def _start(self) -> subprocess.Popen[bytes]:
        with open(self._log, "ab") as log:
            return subprocess.Popen(
                self.backend.command,
                cwd=self._folder,
                env={name: value for name, value in os.environ.items() if not name.startswith("AWS_")},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C is for the command, which may need its backends to wind down
                preexec_fn=_die_with_parent,
            )

    def _running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def _announced(self) -> bool:
        with contextlib.suppress(OSError):
            if self._process and not self._up.exists() and self.backend.serves():
                (self._folder / "pid").write_text(f"{self._process.pid}\n")
                (self._folder / "pid").rename(self._up)
        return self._up.exists()


def main(arguments: list[str], usage: str) -> int:
    optional = arguments[:1] == ["--if-possible"]
    command = arguments[optional:]
    if not command or command[0].startswith("-"):
        asked = command in (["-h"], ["--help"])
        print(usage, file=sys.stdout if asked else sys.stderr)
        return 0 if asked else 2
    for number in _SIGNALS:
        signal.signal(number, lambda number, _: sys.exit(128 + number))
    with contextlib.ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="sitemill-backends-")))
        servers, reasons = _start_all(folder, cleanup)
        environment = dict(os.environ)
        for name, reason in reasons.items():
            print(f"with-backends: no {name}: {reason}", file=sys.stderr)
            environment[f"SITEMILL_TEST_NO_{name.upper()}"] = reason
        if reasons and not optional:
            return 125
        if "s3" in servers:  # what belongs to the caller's own account would not fit the new keys
            environment = {name: value for name, value in environment.items() if not name.startswith("AWS_")}
        for server in servers.values():
            environment |= {**server.backend.variables, "SITEMILL_TEST_BACKENDS": str(folder)}
        return _run(command, environment, list(servers.values()))


def _start_all(folder: Path, cleanup: contextlib.ExitStack) -> tuple[dict[str, Server], dict[str, str]]:
    """The backends that serve, and why the others do not."""
    servers, reasons = {}, {}
    for name, (variable, kind) in _BACKENDS.items():
        if not os.environ.get(variable):
            try:
                servers[name] = Server(name, kind, folder)
                cleanup.callback(servers[name].kill)
            except (Unavailable, OSError) as error:
                reasons[name] = str(error)
    for name in list(servers):
        try:
            servers[name].await_start()
        except Unavailable as error:
            reasons[name] = str(error)
            del servers[name]
    return servers, reasons


def _run(command: list[str], environment: dict[str, str], servers: list[Server]) -> int:
    try:
        process = subprocess.Popen(command, env=environment)
    except OSError as error:
        print(f"with-backends: cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        return 127 if isinstance(error, FileNotFoundError) else 126

    def pass_on(number: int, _: object) -> None:
        if number not in (signal.SIGINT, signal.SIGQUIT) or not _in_foreground():
            process.send_signal(number)

    for number in _SIGNALS:
        signal.signal(number, pass_on)
    while (code := process.poll()) is None:
        for server in servers:
            server.tend()
        time.sleep(_POLL_SECONDS)
    return code if code >= 0 else 128 - code


def _in_foreground() -> bool:
    """If so, the terminal has sent Ctrl-C to the command already, and a second would mean more than the user did."""
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False


def _die_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
