"""All that a command says about many sites: one table of progress, and a line for each outcome."""

import argparse
import logging
import sys
import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING

from sitemill.cli.exits import Exit
from sitemill.cli.reporter import Reporter
from sitemill.cli.summary import shortfall
from sitemill.cli.terminal import printable, terminal_width, write_error, write_json, write_text
from sitemill.cli.units import count, duration
from sitemill_shared.progress import Tally
from sitemill_shared.reasons import Status
from sitemill_shared.summary import Change, Summary

if TYPE_CHECKING:
    from sitemill.cli.live import LiveProgress

_NAME_WIDTH = 28


class SitesReporter(Reporter):
    def __init__(self, given: argparse.Namespace, names: Iterable[str]) -> None:
        super().__init__(given)
        self._outcomes: dict[str, Summary | str | None] = dict.fromkeys(names)
        self._width = min(max(map(len, self._outcomes)), _NAME_WIDTH)
        self.tally = Tally(len(self._outcomes))

    def on_end(self, name: str, outcome: Summary | str) -> None:
        """Takes a site's summary, or why it has none."""
        self._outcomes[name] = outcome
        self.tally.end(name)
        if self._level <= logging.INFO or isinstance(outcome, str) or not outcome.complete:
            line = f"{name:<{self._width}}  {printable(_wording(outcome))}"
            if columns := terminal_width(sys.stderr):
                hanging = " " * (self._width + 2)
                line = textwrap.fill(
                    line, columns, subsequent_indent=hanging, break_long_words=False, break_on_hyphens=False
                )
            self._write_line(line)

    def conclude_all(self, location: str) -> Exit:
        summaries = [outcome for outcome in self._outcomes.values() if isinstance(outcome, Summary)]
        failed, incomplete = len(self._outcomes) - len(summaries), sum(not each.complete for each in summaries)
        if self._json:
            sites = [
                {"name": name, "summary": None, "error": None, "error" if isinstance(each, str) else "summary": each}
                for name, each in self._outcomes.items()
            ]
            write_json({"format": 1, "sites": sites})
        if not summaries:
            write_error("no site could be saved")
            return Exit.NOTHING_WRITTEN
        if not self._silent:
            saved = f"Saved {count(sum(map(_pages, summaries)), 'page')} of {count(len(summaries), 'site')}"
            troubles = [f"{failed:,} failed"] * bool(failed) + [f"{incomplete:,} incomplete"] * bool(incomplete)
            line = "; ".join([f"{saved} to {printable(location)} in {duration(self._elapsed())}", *troubles])
            write_text(sys.stderr, f"\n{line}\n")
        return Exit.INCOMPLETE if failed or incomplete else Exit.DONE

    def _draw(self, live: "LiveProgress") -> None:
        live.draw_sites(self.tally, self._elapsed())

    def _log_state(self) -> None:
        now = self.tally.total()
        sites = f"{self.tally.ended}/{self.tally.sites}"
        self.log.info("crawling", sites=sites, done=now.done, total=now.total, failed=now.failed)


def _pages(summary: Summary) -> int:
    return summary.statuses.get(Status.SAVED, 0) + summary.statuses.get(Status.KEPT, 0)


def _wording(outcome: Summary | str) -> str:
    if isinstance(outcome, str):
        return f"failed      {outcome}"
    parts = [count(_pages(outcome), "page")]
    if outcome.changes.keys() - {Change.NEW}:
        parts += [
            f"{number:,} {change}" for change, number in outcome.changes.items() if change is not Change.UNCHANGED
        ]
    if left_out := outcome.statuses.get(Status.SKIPPED):
        parts.append(f"{left_out:,} left out")
    if outcome.complete:
        return f"saved       {', '.join(parts)}"
    return f"incomplete  {', '.join(parts)}; {shortfall(outcome)}"
