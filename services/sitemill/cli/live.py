"""The progress display of a terminal: a few lines that are redrawn in place and leave nothing behind."""

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from sitemill.cli.terminal import printable
from sitemill.cli.units import count, duration
from sitemill_shared.progress import Phase, Progress, Tally

_TITLES = {
    Phase.QUEUED: "Queued",
    Phase.STARTING: "Starting",
    Phase.SITEMAPS: "Reading sitemaps",
    Phase.CRAWLING: "Crawling",
}
_BAR_WIDTH = 20
_SITE_ROWS = 10
_LEAST_WIDTH_FOR_BAR = 72


class LiveProgress:
    """All text goes through `Text`, so nothing from a site is read as markup."""

    def __init__(self, console: Console | None = None) -> None:
        self._console = console or Console(stderr=True)
        self._spinner = Spinner("line" if self._console.options.ascii_only else "dots", style="cyan")
        self._live = Live(
            console=self._console, auto_refresh=False, transient=True, redirect_stdout=False, redirect_stderr=False
        )
        self._live.start()

    def draw(self, progress: Progress, seconds: float) -> None:
        detail = progress.current_url if progress.phase is Phase.CRAWLING else progress.step
        headline = self._headline(_TITLES.get(progress.phase, "Writing"), progress, seconds)
        self._live.update(Group(headline, self._line(f"  {printable(detail)}", "dim")), refresh=True)

    def draw_sites(self, tally: Tally, seconds: float) -> None:
        under_way, table = tally.under_way(), Table.grid(padding=(0, 0, 0, 2), pad_edge=True)
        shown = under_way[: max(min(_SITE_ROWS, self._console.height - 4), 0)]
        for name, progress in shown:
            table.add_row(
                self._line(name if len(name) <= 32 else f"{name[:29]}..."),
                self._line("Stalled" if progress.stalled else _TITLES.get(progress.phase, "Writing"), "dim"),
                self._line(f"{progress.done:,}/{progress.total:,}"),
                self._line(f"{progress.failed:,} failed" if progress.failed else "", "red"),
            )
        rest = [self._line(f"  and {len(under_way) - len(shown):,} more", "dim")] if under_way != shown else []
        headline = self._headline(f"{tally.ended:,}/{tally.sites:,} sites", tally.total(), seconds)
        self._live.update(Group(headline, table, *rest), refresh=True)

    def _headline(self, title: str, progress: Progress, seconds: float) -> Table:
        cells: list[RenderableType] = [self._spinner, self._line(title, "bold")]
        if progress.phase is Phase.SITEMAPS:
            cells.append(self._line(f"{count(progress.sitemap_found, 'URL')}, {progress.sitemap_kept:,} in scope"))
        elif progress.phase is Phase.CRAWLING:
            if self._console.width >= _LEAST_WIDTH_FOR_BAR:
                cells.append(ProgressBar(max(progress.total, 1), progress.done, _BAR_WIDTH, complete_style="cyan"))
            rate = progress.done / seconds
            cells.append(self._line(f"{progress.done:,}/{progress.total:,}"))
            cells.append(self._line(f"{rate:,.{0 if rate >= 10 else 1}f}/s", "dim"))
        elif progress.done:
            cells.append(self._line(count(progress.done, "URL")))
        if progress.failed:
            cells.append(self._line(f"{progress.failed:,} failed", "red"))
        row = Table.grid(padding=(0, 1))
        row.add_row(*cells, self._line(duration(seconds), "dim"))
        return row

    def print_above(self, line: str) -> None:
        self._console.print(Text(line), soft_wrap=True)

    def close(self) -> None:
        self._live.stop()

    def _line(self, text: str, style: str = "") -> Text:
        return Text(text, style, no_wrap=True, overflow="crop" if self._console.options.ascii_only else "ellipsis")
