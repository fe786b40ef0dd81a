"""The library in a process of its own: a plain script, a script under asyncio.run, and a notebook's cell."""

import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.answers import Answer, linked, page
from tests.support.output import Output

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


def test_the_stream_example_stops_at_the_first_page_with_the_word(tmp_path):
    command = [sys.executable, "-W", "error", EXAMPLES / "find_word.py", "install"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True).count("'install' is on /") == 1
    assert list(tmp_path.iterdir()) == []


def test_the_hooks_example_edits_the_example_site(tmp_path):
    subprocess.check_output([sys.executable, EXAMPLES / "edit_pages.py"], cwd=tmp_path)
    output = Output(tmp_path / "output")
    assert output.outcome("/reference/settings.html") == ("skipped", "hook")
    order = ["reference-api", "guide-first-forecast", "guide-install", "index"]
    assert output.index_links == [f"pages/{name}.md" for name in order]
    assert not any(b"Tidewatch" in data or b"harbour" in data for data in output.contents().values())


@pytest.mark.parametrize("name", ["list_pages.py", "find_word.py", "edit_pages.py"])
def test_the_manual_shows_the_example_as_it_is(name):
    code = (EXAMPLES / name).read_text().partition("\n\n")[2]
    assert f"```python\n{code}```" in (EXAMPLES.parent / "docs/library.md").read_text()
