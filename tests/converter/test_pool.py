"""The pool and the service, on real worker processes."""

import asyncio
import contextlib
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from sitemill.converter.pool import WorkerPool
from sitemill.converter.service import Converter
from sitemill.converter.wire import Task
from sitemill_shared.bus import Delivery
from sitemill_shared.errors import ConversionError
from sitemill_shared.logs import Log
from sitemill_shared.messages import ContentSettings, Fetch, Fetched, FetchSettings, Job, Kind, Media, Result
from sitemill_shared.pages import decode_page
from sitemill_shared.reasons import Reason

URL = "https://site.test/"


@pytest.fixture(autouse=True)
def moody_worker_is_importable(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)


@contextlib.asynccontextmanager
async def serving(pool):
    with contextlib.closing(pool):
        pool.start()
        task = asyncio.create_task(pool.serve())
        try:
            yield
        finally:
            task.cancel()
            with contextlib.suppress(asyncio.CancelledError):
                await task


def convert(bodies, size=1, seconds=10, wanted=None):
    """The replies by the index of their body, once `wanted` of them have come."""

    async def main():
        pool, replies = WorkerPool(size, "moody_worker"), asyncio.Queue()
        task = Task(URL, Kind.PAGE, Media.HTML, None, ContentSettings(), seconds)
        async with serving(pool):
            for index, body in enumerate(bodies):
                pool.submit(task, body, lambda reply, index=index: replies.put_nowait((index, reply)))
            return dict([await replies.get() for _ in range(wanted or len(bodies))])

    return asyncio.run(main())


def test_each_body_gets_its_own_reply():
    bodies = [f"<h1>{number}</h1>".encode() + b"<p>text" * (300_000 if number == 7 else 1) for number in range(300)]
    replies = convert(bodies, size=2)
    assert [decode_page(replies[number].record).title for number in range(300)] == [str(n) for n in range(300)]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (b"spin", Reason.CONVERSION_TIMEOUT),
        (b"hang", Reason.CONVERSION_TIMEOUT),
        (b"die", Reason.CONVERSION_ERROR),
        (b"raise", Reason.CONVERSION_ERROR),
    ],
)
def test_a_bad_page_fails_alone(body, reason):
    replies = convert([b"a", body, b"b", b"c"], seconds=0.2)
    assert [replies[index].reason for index in range(4)] == [None, reason, None, None]


def test_time_spent_off_the_processor_does_not_fail_a_page():
    assert convert([b"dawdle"], seconds=0.3)[0].result is Result.OK


def test_no_page_waits_behind_a_slow_one_while_a_worker_is_free():
    assert sorted(convert([b"hang"] + [b"a"] * 9, size=2, wanted=9)) == list(range(1, 10))


def test_files_in_the_working_folder_shadow_nothing(tmp_path, monkeypatch):
    (tmp_path / "turbohtml.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    assert convert([b"a"])[0].result is Result.OK


def test_workers_that_cannot_start_stop_the_pool():
    with contextlib.closing(WorkerPool(1, "no_such_module")) as pool, pytest.raises(ConversionError, match="start"):
        asyncio.run(pool.serve())


def test_closing_ends_the_workers():
    pool = WorkerPool(2)
    pool.start()
    pids = pool.pids
    pool.close()
    pool.close()
    assert [psutil.pid_exists(pid) for pid in pids] == [False, False]


def test_a_worker_ends_when_its_pipe_closes():
    ended = subprocess.run([sys.executable, "-m", "sitemill.converter.worker"], input=b"", capture_output=True)
    assert (ended.returncode, ended.stderr) == (0, b"")


def test_the_service_imports_no_parser():
    code = "import sys, sitemill.converter.service; print({'turbohtml', 'lxml'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_page_is_sent_then_its_outcome_and_only_then_is_the_delivery_done():
    sent = []

    class Bus:
        def send(self, *messages):
            sent.extend(messages)

    async def main():
        pool, done = WorkerPool(1), asyncio.Queue()
        request = Fetch(Job("1", "s"), URL, Kind.PAGE, 0, 0, FetchSettings("s", "agent", 1, 1), ContentSettings())
        delivery = Delivery(
            Fetched(request.job, request, b"<h1>T</h1>"), 0, lambda: done.put_nowait(list(sent)), done.put_nowait
        )
        Converter(Bus(), pool, Log()).handle(delivery)
        async with serving(pool):
            return await done.get()

    page, answered = asyncio.run(main())
    assert decode_page(page.record).title == "T"
    assert (answered.outcome.result, answered.outcome.digest) == (Result.OK, page.digest)
