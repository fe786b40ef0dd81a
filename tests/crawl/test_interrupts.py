"""However a crawl is stuck, Ctrl-C ends it, and no worker outlives it."""

import signal
import socket
import sys

import psutil
import pytest

from tests.support.answers import Answer, linked
from tests.support.cluster import wait_until

PATIENCE = 8
"""Far less than any of the waits below would last."""

SILENT_NAME_SERVER = """
import pathlib, socket, time
socket.getaddrinfo = lambda *_, **__: (pathlib.Path("stuck").touch(), time.sleep(600))
"""
STUCK_PARSER = """
import pathlib, sys, time
if "sitemill.converter.worker" in sys.orig_argv:
    from sitemill.converter import document
    document.read_page = lambda *_: (pathlib.Path("stuck").touch(), time.sleep(600))
"""


def ends_cleanly(process, is_stuck, number=signal.SIGINT):
    def has_ended(worker):
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    with process:
        try:
            wait_until(is_stuck, "the crawl to be stuck", 30)
            workers = psutil.Process(process.pid).children()
            process.send_signal(number)
            stderr = process.communicate(timeout=PATIENCE)[1].decode()
        finally:
            process.kill()
    assert workers
    wait_until(lambda: all(map(has_ended, workers)), "the workers' end", PATIENCE)
    if number == signal.SIGINT:
        assert (process.returncode, "to resume" in stderr, "Traceback" in stderr) == (130, True, False)


def injected(folder, code):
    (folder / "injected").mkdir()
    (folder / "injected" / "sitecustomize.py").write_text(code)
    return {"PYTHONPATH": str(folder / "injected")}


def test_while_robots_txt_hangs(web, crawl):
    site = web.site({"/robots.txt": Answer(delay=600)})
    ends_cleanly(crawl.start(site), lambda: site.requests)


def test_while_a_handshake_hangs(crawl):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(30)
        process = crawl.start(f"https://127.0.0.1:{listener.getsockname()[1]}/")
        with listener.accept()[0] as connection:
            ends_cleanly(process, lambda: connection.recv(1))


def test_while_a_name_is_looked_up(crawl, tmp_path):
    process = crawl.start("http://localhost:1/", env=injected(tmp_path, SILENT_NAME_SERVER))
    ends_cleanly(process, (tmp_path / "stuck").exists)


@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"] if sys.platform == "linux" else ["SIGINT"])
def test_while_a_worker_is_stuck(web, crawl, tmp_path, name):
    process = crawl.start(web.site(linked()), env=injected(tmp_path, STUCK_PARSER))
    ends_cleanly(process, (tmp_path / "stuck").exists, signal.Signals[name])
