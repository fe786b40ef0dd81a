import asyncio
import inspect
import os
import subprocess
import sys
from pathlib import Path

import pytest

import sitemill
from sitemill_shared.hooks import NAMES
from sitemill_shared.options import DECLARED

ROOT = Path(__file__).parents[2]
CALLS = """\
import sitemill
async def redact(event: sitemill.ContentEvent) -> None:
    event.content = event.content.replace("a", "")
    event.url = "b"  # wrong
async def main() -> None:
    sitemill.crawl("a.test", depth="unlimited", on_progress=lambda now: print(now.done)).pages[0].content.upper()
    (await sitemill.acrawl(["a.test"], max_pages=3)).summary.site_name.upper()
    sitemill.convert("<p>a", url="a.test", keep_boilerplate=True).upper()
    sitemill.crawl("a.test", max_page=3)  # wrong
    sitemill.crawl("a.test", on_progress=lambda now: now.nothing)  # wrong
    await sitemill.acrawl("a.test", depth="deep")  # wrong
    sitemill.convert("<p>a", depth=3)  # wrong
    sitemill.crawl("a.test", on_content=redact, on_url=lambda event: print(event.url.upper()))
    sitemill.stream("a.test", on_content=redact, on_page=lambda event: event.metadata.links.clear()).pause()
    sitemill.crawl("a.test", on_html=redact)  # wrong
    sitemill.stream("a.test", on_done=lambda event: event.pages)  # wrong
    sitemill.scrape("a.test")  # wrong
"""


@pytest.mark.parametrize("name", ["crawl", "acrawl"])
def test_the_signature_shows_every_option(name):
    assert list(inspect.signature(getattr(sitemill, name)).parameters) == [*DECLARED, *NAMES, "on_progress", "logger"]


def test_converts_signature_shows_the_options_that_convert():
    options = [name for name, declared in DECLARED.items() if declared.converts]
    assert list(inspect.signature(sitemill.convert).parameters) == ["html", "url", *options]


def test_acrawl_is_a_coroutine_function():
    assert inspect.iscoroutinefunction(sitemill.acrawl)


@pytest.mark.parametrize(
    ("args", "keywords", "says"),
    [
        (["a.test"], {"max_page": 3}, "did you mean 'max_pages'"),
        (["a.test"], {"onProgress": print}, "did you mean 'on_progress'"),
        (["a.test"], {"on_progress": asyncio.sleep}, "plain function"),
        (["a.test"], {"logger": print}, "expected a logger"),
        (["a.test"], {"on_url": "skip"}, "plain or async function"),
        (["a.test"], {"onContent": print}, "did you mean 'on_content'"),
        (["a.test", "b.test"], {}, "as one list"),
        ([], {}, "urls"),
    ],
)
def test_a_bad_call_is_refused(args, keywords, says):
    with pytest.raises(sitemill.OptionError, match=says):
        sitemill.crawl(*args, **keywords)


def test_every_public_name_can_be_imported():
    assert [name for name in sitemill.__all__ if not hasattr(sitemill, name)] == []


def test_mypy_checks_the_keywords(tmp_path):
    (tmp_path / "calls.py").write_text(CALLS)
    done = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "calls.py"],
        cwd=tmp_path,
        env=os.environ | {"MYPYPATH": os.pathsep.join([str(ROOT / "services"), str(ROOT / "shared")])},
        capture_output=True,
        text=True,
    )
    flagged = {int(line.split(":")[1]) for line in done.stdout.splitlines() if ": error:" in line}
    assert flagged == {n for n, line in enumerate(CALLS.splitlines(), 1) if line.endswith("# wrong")}, done.stdout
