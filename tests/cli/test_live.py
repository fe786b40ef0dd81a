import contextlib
import io
import os
import re
import subprocess
import threading

import pytest
from rich.console import Console

from sitemill.cli.live import LiveProgress
from sitemill_shared.progress import Phase, Progress
from tests.support.answers import linked, page
from tests.support.crawler import COMMAND

pty = pytest.importorskip("pty")

ESCAPE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
COLOUR = re.compile(r"\x1b\[(?:\d+;)*(?:3\d|9\d)[;m]")


def frame(progress, width=80):
    screen = io.StringIO()
    live = LiveProgress(Console(file=screen, force_terminal=True, width=width, _environ={"TERM": "xterm"}))
    live.draw(progress, 12)
    drawn = screen.getvalue()
    live.close()
    return ESCAPE.sub("", drawn).strip("\r").splitlines()


@pytest.mark.parametrize("phase", Phase)
@pytest.mark.parametrize("width", [40, 80])
def test_a_frame_is_two_lines_that_fit(phase, width):
    lines = frame(Progress(phase, 90_000, 80_000, 1_000_000, 999_000, 1200, "https://site.test/" + "a" * 200), width)
    assert len(lines) == 2
    assert max(map(len, lines)) <= width


def test_a_url_is_shown_as_text():
    lines = frame(Progress(Phase.CRAWLING, total=2, done=1, current_url="/[red]a[/b]:smile:\x1b[2J"))
    assert lines[1].strip() == r"/[red]a[/b]:smile:\x1b[2J"


def on_a_terminal(web, folder, **env):
    """All that a crawl writes to a terminal, where one page is held back until the progress has been shown."""
    shown = threading.Event()
    site = web.site(linked("/a", "/held") | {"/held": lambda request: shown.wait(30) and page("Held")})
    screen, terminal = pty.openpty()
    env = os.environ | {"TERM": "xterm", "COLUMNS": "80", "NO_COLOR": ""} | env
    written = b""
    with subprocess.Popen([COMMAND, "crawl", site.url()], cwd=folder, env=env, stdout=terminal, stderr=terminal):
        os.close(terminal)
        with contextlib.suppress(OSError), open(screen, "rb", buffering=0) as reader:
            while chunk := reader.read(4096):
                written += chunk
                if b"2/3" in written:
                    shown.set()
    assert shown.is_set()
    assert b"Saved 3 pages" in written
    return written.decode(errors="replace")


def test_a_terminal_shows_progress_in_colour_and_gets_its_cursor_back(web, tmp_path):
    written = on_a_terminal(web, tmp_path)
    assert COLOUR.search(written)
    assert written.rindex("\x1b[?25h") > written.rindex("\x1b[?25l")


def test_no_color_is_obeyed(web, tmp_path):
    assert not COLOUR.search(on_a_terminal(web, tmp_path, NO_COLOR="1"))


def test_a_cp1252_terminal_gets_only_what_it_can_show(web, tmp_path):
    assert "\\u" not in on_a_terminal(web, tmp_path, PYTHONIOENCODING="cp1252")
