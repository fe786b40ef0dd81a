"""All that a command says about a crawl: log lines, progress and the closing summary."""

import argparse
import contextlib
import logging
import sys
import threading
import time
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Self

from sitemill.cli.exits import Exit
from sitemill.cli.log_lines import LibraryLogs, log_line
from sitemill.cli.summary import Failure, describe, shortfall
from sitemill.cli.terminal import has_colour, is_terminal, terminal_width, write_error, write_json, write_text
from sitemill_shared.logs import Log
from sitemill_shared.manifest import ManifestLine
from sitemill_shared.progress import Phase, Progress
from sitemill_shared.summary import Change, Summary

if TYPE_CHECKING:
    from sitemill.cli.live import LiveProgress

# A crawl that ends sooner than these imports neither rich nor structlog, which would add a third to its time.
_FIRST_FRAME_SECONDS = 0.6
_LINE_SECONDS = 3.0
_FRAME_SECONDS = 0.125


class Reporter:
    """Shows progress from a thread of its own while its block runs, so the crawl only hands over its latest counts."""

    def __init__(self, given: argparse.Namespace, elapsed: float = 0.0) -> None:
        """Takes the flags of `flags.add_reporting`, and the seconds for which the crawl has been going already."""
        self.log = Log(self._write_event)
        self._json, self._silent = given.json, given.silent
        self._level = logging.ERROR if given.silent else logging.DEBUG if given.verbose else logging.INFO
        self._progress = Progress()
        self._started = time.monotonic() - elapsed
        self._ended = threading.Event()
        self._screen = threading.Lock()
        self._live: LiveProgress | None = None
        self._ticker = threading.Thread(target=self._draw_frames if is_terminal(sys.stderr) else self._log_progress)
        self._ticker.daemon = True

    def __enter__(self) -> Self:
        logging.getLogger().addHandler(LibraryLogs(self.log))
        if not self._silent:
            self._ticker.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        if self._ticker.is_alive():
            self._ticker.join()

    def on_progress(self, progress: Progress) -> None:
        self._progress = progress

    def wants_changes(self, summary: Summary) -> bool:
        """Whether to list the changed URLs. In a first crawl that would be all of them."""
        return self._level <= logging.DEBUG and bool(summary.changes.keys() - {Change.NEW})

    def list_changes(self, lines: Iterable[ManifestLine]) -> None:
        for line in lines:
            if line.change and line.change is not Change.UNCHANGED:
                self.log.debug(line.change.value, url=line.url)

    def conclude(self, summary: Summary, location: str, failures: Iterable[Failure]) -> Exit:
        """Prints the summary, and gives the exit code that goes with it."""
        if self._json:
            write_json(summary)
        elif not self._silent:
            width = terminal_width(sys.stderr)
            write_text(sys.stderr, describe(summary, location, failures, width=width, colour=has_colour(sys.stderr)))
        if summary.complete:
            return Exit.DONE
        if self._json or self._silent:
            write_error(f"{shortfall(summary)}; see manifest.jsonl and summary.json in {location}")
        return Exit.INCOMPLETE

    def _write_event(self, level: int, event: str, fields: Mapping[str, object]) -> None:
        """Leaves out the job's id, which is the same on every line."""
        if level < self._level:
            return
        line = log_line(level, event, {name: value for name, value in fields.items() if name != "job"})
        self._write_line(line)

    def _write_line(self, line: str) -> None:
        with self._screen, contextlib.suppress(OSError):
            if self._live:
                self._live.print_above(line)
            else:
                write_text(sys.stderr, f"{line}\n")

    def _draw_frames(self) -> None:
        if self._ended.wait(_FIRST_FRAME_SECONDS):
            return
        from sitemill.cli.live import LiveProgress

        with contextlib.suppress(OSError):  # the terminal may go away before the crawl does
            with self._screen:
                self._live = live = LiveProgress()
            while not self._ended.is_set():
                with self._screen:  # a line printed meanwhile would erase by the height of the wrong frame
                    self._draw(live)
                self._ended.wait(_FRAME_SECONDS)
            with self._screen:
                self._live = None
                live.close()

    def _log_progress(self) -> None:
        """Lines thin out as the crawl goes on, down to one a minute."""
        while not self._ended.wait(min(60.0, max(_LINE_SECONDS, self._elapsed() / 10))):
            self._log_state()

    def _elapsed(self) -> float:
        return time.monotonic() - self._started

    def _draw(self, live: "LiveProgress") -> None:
        live.draw(self._progress, self._elapsed())

    def _log_state(self) -> None:
        now = self._progress
        if now.phase is Phase.SITEMAPS:
            self.log.info("reading sitemaps", found=now.sitemap_found, kept=now.sitemap_kept)
        else:
            step = {"step": now.step} if now.step else {}
            self.log.info(now.phase.value, done=now.done, total=now.total, failed=now.failed, **step)
