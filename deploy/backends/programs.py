"""Finding, installing and running the outside programs."""

import fcntl
import os
import random
import shutil
import socket
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

HOST = "127.0.0.1"
# Below the ports that systems give to outgoing connections, so that a backend finds its own still free on a restart.
_untried_ports = iter(random.sample(range(10_000, 30_000), 1000))


class Unavailable(Exception):
    """A backend cannot be had here; the message says why."""


def find(program: str) -> str:
    if path := shutil.which(program):
        return path
    raise Unavailable(f"{program} is not on the PATH")


def run(program: str, *arguments: object) -> None:
    command = [find(program), *map(str, arguments)]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode:
        raise Unavailable(f"{program} failed:\n{last_lines(done.stdout)}")


def last_lines(output: bytes) -> str:
    return "\n".join(output.decode(errors="replace").splitlines()[-15:])


def cached(name: str, install: Callable[[Path], None]) -> Path:
    """The folder that `install` filled, in this run or an earlier one. Runs side by side take turns."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "sitemill")
    cache.mkdir(parents=True, exist_ok=True)
    folder = cache / name
    with open(cache / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / ".complete").exists():
            print(f"with-backends: installing {name} in {cache}", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            install(folder)
            (folder / ".complete").touch()
    return folder


def free_port() -> int:
    for port in _untried_ports:
        with socket.socket() as probe:
            try:
                probe.bind((HOST, port))
            except OSError:
                continue
        return port
    raise Unavailable(f"no port of {HOST} is free")
