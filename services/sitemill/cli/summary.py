"""Words a crawl's summary: what was saved, what was left out and why, and which flag would bring it in."""

import shlex
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, Protocol

from sitemill.cli.terminal import printable
from sitemill.cli.units import count, duration, size
from sitemill_shared.reasons import Reason, Status
from sitemill_shared.summary import Change, Summary

_LISTED = 5
_FAILURES = list(Reason)[list(Reason).index(Reason.DENIED) :]
_PLAIN, _BOLD, _GREEN, _YELLOW, _RED = "", "1", "1;32", "1;33", "1;31"


class Failure(Protocol):
    @property
    def url(self) -> str: ...

    @property
    def error(self) -> str | None: ...


class _Line(NamedTuple):
    text: str
    lead: str = "  "
    """Stands before the text, which wraps under itself."""
    style: str = _PLAIN


def describe(
    summary: Summary, location: str, failures: Iterable[Failure] = (), *, width: int | None = None, colour: bool = False
) -> str:
    """The summary as text, wrapped if there is a `width`. Only the first few `failures` are read."""
    left_out = [reason for reason in Reason if reason not in _FAILURES]
    headline = f"Saved {count(_pages(summary), 'page')} of {summary.site_name} to {location}"
    sections = [
        (f"{headline} in {duration(summary.times.seconds)}", _GREEN, [*_artifacts(summary), *_changes(summary)]),
        ("Left out", _BOLD, _reasons(summary, left_out)),
        (f"Incomplete: {shortfall(summary)}", _RED, [*_reasons(summary, _FAILURES), *_failures(summary, failures)]),
        ("Notes", _BOLD, map(_Line, _notes(summary))),
        ("Warnings", _YELLOW, map(_Line, summary.warnings)),
    ]
    blocks = [[_Line(title, "", style), *lines] for title, style, lines in sections]
    shown = [block for block in blocks if block is blocks[0] or len(block) > 1]
    return "\n".join("".join(_render(line, width, colour) for line in block) for block in shown)


def shortfall(summary: Summary) -> str:
    """Such as "2 pages and 1 sitemap failed"."""
    counts = {"page": _failed_pages(summary), "sitemap": len(summary.sitemap_failures)}
    return f"{' and '.join(count(number, noun) for noun, number in counts.items() if number)} failed"


def _pages(summary: Summary) -> int:
    return summary.statuses.get(Status.SAVED, 0) + summary.statuses.get(Status.KEPT, 0)


def _failed_pages(summary: Summary) -> int:
    return summary.statuses.get(Status.FAILED, 0) + summary.statuses.get(Status.KEPT, 0)


def _artifacts(summary: Summary) -> Iterator[_Line]:
    rows = [
        (
            count(written.files, "Markdown file") if name == "markdown" else name,
            size(written.bytes),
            f"~{written.tokens:,}",
        )
        for name, written in summary.sizes.items()
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, amount, tokens in rows:
        yield _Line(f"{name:<{widths[0]}}  {amount:>{widths[1]}}  {tokens:>{widths[2]}} tokens")


def _changes(summary: Summary) -> Iterator[_Line]:
    if any(number for change, number in summary.changes.items() if change is not Change.NEW):
        counts = (f"{summary.changes[change]:,} {change}" for change in Change if summary.changes.get(change))
        yield _Line(f"Since the earlier output: {', '.join(counts)}")


def _reasons(summary: Summary, among: Sequence[Reason]) -> Iterator[_Line]:
    counts = {reason: f"{summary.reasons[reason]:,}" for reason in among if summary.reasons.get(reason)}
    width = max(map(len, counts.values()), default=0)
    for reason in sorted(counts, key=lambda reason: -summary.reasons[reason]):
        yield _Line(reason.meaning + _remedy(reason), f"  {counts[reason]:>{width}} ")


def _remedy(reason: Reason) -> str:
    return f" ({reason.remedy})" if reason.remedy else ""


def _failures(summary: Summary, failures: Iterable[Failure]) -> Iterator[_Line]:
    pages = [f"{failure.url}: {failure.error}" for failure in islice(failures, _LISTED)]
    sitemaps = [
        f"sitemap {failure.url}: {failure.detail or failure.reason.meaning}{_remedy(failure.reason)}"
        for failure in summary.sitemap_failures[:_LISTED]
    ]
    for listed, total, file in (
        (pages, _failed_pages(summary), "manifest.jsonl"),
        (sitemaps, len(summary.sitemap_failures), "summary.json"),
    ):
        yield from (_Line(text, "  - ") for text in listed)
        if listed and total > len(listed):
            yield _Line(f"and {total - len(listed):,} more, listed in {file}", "  - ")
    if kept := summary.statuses.get(Status.KEPT):
        yield _Line(f"The earlier copy stands for {count(kept, 'page')}.")


def _notes(summary: Summary) -> Iterator[str]:
    yield from (f"{start} led to {target}" for start, target in summary.start_redirects.items())
    if summary.narrower_glob:
        glob = shlex.quote(summary.narrower_glob)
        yield f"Most pages lay outside the start URL's path. To stay inside it, crawl {glob}"
    traps = sorted(summary.traps.items(), key=lambda trap: -trap[1])
    yield from (f"An endless pattern of links was cut, leaving {count(n, 'URL')}: {at}" for at, n in traps[:_LISTED])
    if len(traps) > _LISTED:
        yield f"summary.json lists {count(len(traps) - _LISTED, 'more such pattern')}."


def _render(line: _Line, width: int | None, colour: bool) -> str:
    text = line.lead + printable(line.text)
    if width:  # flags and URLs stay whole, so that they can be copied
        hanging = " " * len(line.lead) if line.lead.strip() else line.lead + "  "
        text = textwrap.fill(text, width, subsequent_indent=hanging, break_long_words=False, break_on_hyphens=False)
    return f"\x1b[{line.style}m{text}\x1b[0m\n" if colour and line.style else f"{text}\n"
