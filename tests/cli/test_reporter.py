"""The crawl and the thread that draws its progress share one screen."""

import argparse
import threading
import time

from sitemill.cli import live, reporter
from sitemill.cli.many import SitesReporter


def test_no_line_is_printed_in_the_middle_of_a_frame(monkeypatch):
    """It would erase as many rows as the frame before had: outcomes would go, or rows of the table stay."""
    steps, drawing = [], threading.Event()

    def draw_slowly(*_):
        steps.append("frame begins")
        drawing.set()
        time.sleep(0.1)
        steps.append("frame ends")

    monkeypatch.setattr(reporter, "is_terminal", lambda stream: True)
    monkeypatch.setattr(live.LiveProgress, "draw_sites", draw_slowly)
    monkeypatch.setattr(live.LiveProgress, "print_above", lambda *_: steps.append("line"))
    with SitesReporter(argparse.Namespace(json=False, silent=False, verbose=False), ["one"]) as shown:
        assert drawing.wait(30)
        shown.on_end("one", "down")
    assert steps[steps.index("line") - 1] == "frame ends"
