"""The library in a process of its own: a plain script, a script under asyncio.run, and a notebook's cell."""

import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.answers import Answer, linked, page

EXAMPLES = Path(__file__).parents[2] / "examples"
SCRIPT = """
import asyncio, sys, sitemill
def plain():
    print("started", flush=True)
    print(len(sitemill.crawl(sys.argv[1], timeout=60).pages))
async def cell():
    plain()
try:
    {call}
except KeyboardInterrupt:
    print("interrupted", flush=True)
    sys.stdin.read()
"""
CALLS = {
    "plain": "plain()",
    "asyncio.run": "asyncio.run(cell())",
    "notebook": "loop = asyncio.new_event_loop(); loop.run_until_complete(cell()); loop.close()",
}


@pytest.fixture(params=CALLS)
def start(request, tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT.format(call=CALLS[request.param]))
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return lambda site: subprocess.Popen([sys.executable, "script.py", site.url()], cwd=tmp_path, text=True, **pipes)


def test_a_script_with_no_main_guard_runs_once(start, web):
    with start(web.site(linked("/a"))) as process:
        assert process.communicate() == ("started\n2\n", "")


def test_ctrl_c_reaches_the_caller_after_the_crawl_has_cleaned_up(start, web):
    site = web.site({"/": Answer(page("Slow"), delay=60)})
    with start(site) as process:
        site.wait_for("/")
        process.send_signal(signal.SIGINT)
        assert [process.stdout.readline(), process.stdout.readline()] == ["started\n", "interrupted\n"]
        assert psutil.Process(process.pid).children() == []
        assert process.communicate() == ("", "")


def test_the_example_lists_the_example_site(tmp_path):
    listed = subprocess.check_output([sys.executable, EXAMPLES / "list_pages.py"], cwd=tmp_path, text=True)
    assert len(listed.splitlines()) == len(list(EXAMPLES.glob("site/**/*.html")))
    assert "First forecast" in listed
