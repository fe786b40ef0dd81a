"""Runs a command on Linux and measures the time or memory of all the processes it starts."""

import ctypes
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil

PR_SET_CHILD_SUBREAPER = 36
SAMPLE_SECONDS = 0.02
LINGER_SECONDS = 5


@dataclass
class Run:
    """How a command ended and what it used; `log` is its standard output and error."""

    exit_code: int = 0
    log: str = ""
    seconds: float = 0
    cpu_seconds: float = 0
    peak_rss: int = 0
    peak_pss: int = 0


def measure(
    command: Sequence[str],
    environment: Mapping[str, str],
    *,
    sample_memory: bool = False,
) -> Run:
    """Run a command to its end.

    The peaks, in bytes, are taken only with `sample_memory`. Sampling competes with the command
    for the processor, so take times from another run. Measure one command at a time.
    """
    run = Run()
    with tempfile.TemporaryFile() as log:
        with _cpu_counted(run):
            started = time.perf_counter()
            process = subprocess.Popen(
                command,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
            while sample_memory and process.poll() is None:
                _raise_peaks(run, psutil.Process(process.pid))
                time.sleep(SAMPLE_SECONDS)
            run.exit_code = process.wait()
            run.seconds = time.perf_counter() - started
        log.seek(0)
        run.log = log.read().decode(errors="replace")
    return run


@contextmanager
def _cpu_counted(run: Run) -> Iterator[None]:
    # The kernel adds a process's CPU time to whoever waits for it. Adopting orphans brings in
    # the workers that a command leaves without waiting for them.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    bystanders = set(psutil.Process().children())
    before = _children_cpu_seconds()
    try:
        yield
    finally:
        while orphans := set(psutil.Process().children()) - bystanders:
            _, lingering = psutil.wait_procs(orphans, timeout=LINGER_SECONDS)
            for orphan in lingering:
                orphan.kill()
        run.cpu_seconds = _children_cpu_seconds() - before


def _children_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _raise_peaks(run: Run, root: psutil.Process) -> None:
    rss = pss = 0
    for process in [root, *root.children(recursive=True)]:
        with suppress(psutil.Error):  # It has just ended.
            memory = process.memory_full_info()
            rss += memory.rss
            pss += memory.pss
    run.peak_rss = max(run.peak_rss, rss)
    run.peak_pss = max(run.peak_pss, pss)
