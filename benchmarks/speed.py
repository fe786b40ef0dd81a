"""Times whole crawls of Debian's documentation sites by sitemill and its peers, in turns."""

import argparse
import json
import os
import platform
import signal
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import geometric_mean, median

from chart import chart
from crawlers import SITEMILL, Crawler, count_pages
from debian_sites import SITES, add_site_arguments, web_root
from nginx_server import Server, serve
from process_tree import Run

MEBIBYTE = 2**20
RATIOS = ("seconds", "cpu_seconds", "peak_rss")


@dataclass(frozen=True)
class Result:
    """One crawler on one site: medians of the timed rounds, and peaks in bytes."""

    pages: int
    seconds: float
    cpu_seconds: float
    peak_rss: int
    peak_pss: int
    seconds_by_round: list[float]
    pages_by_round: list[int]


Results = Mapping[str, Mapping[str, Result]]  # By site, then by crawler.


def main() -> None:
    arguments = parse_arguments()
    crawlers = list({crawler.name: crawler for crawler in [SITEMILL, *arguments.peers]}.values())
    roots = {site: web_root(site, arguments.cache) for site in arguments.sites}
    with serve(roots, arguments.delay) as server:
        if arguments.serve:
            serve_until_interrupted(server)
            return
        results = {site: compare(crawlers, server, site, arguments.rounds) for site in roots}
    print(table(results))
    if arguments.chart:
        seconds = {name: {crawler: each.seconds for crawler, each in site.items()} for name, site in results.items()}
        arguments.chart.write_text(chart(seconds))
    if arguments.json:
        report = {
            "format": 1,
            "machine": {
                "cores": len(os.sched_getaffinity(0)),
                "platform": platform.platform(),
            },
            "delay_ms": arguments.delay,
            "commands": {crawler.name: crawler.template for crawler in crawlers},
            "sites": results,
            "mean_ratios": mean_ratios(results),
        }
        arguments.json.write_text(json.dumps(report, default=asdict, indent=2) + "\n")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "peers",
        nargs="*",
        type=Crawler.parse,
        metavar="NAME=TEMPLATE",
        help=f"a peer's command line, with {{url}} and {{output}}; the name sitemill replaces `{SITEMILL.template}`",
    )
    add_site_arguments(parser)
    parser.add_argument("--rounds", type=int, default=3, help="timed rounds (default: 3)")
    parser.add_argument("--delay", type=int, default=0, metavar="MS", help="added to every answer")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results here")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="also draw the times here, as SVG")
    parser.add_argument("--serve", action="store_true", help="only serve, until interrupted")
    arguments = parser.parse_intermixed_args()
    if arguments.rounds < 1 or arguments.delay < 0:
        parser.error("--rounds must be at least 1, and --delay at least 0")
    for file in (arguments.json, arguments.chart):
        if file and not file.parent.is_dir():
            parser.error(f"there is no folder {file.parent}")
    return arguments


def serve_until_interrupted(server: Server) -> None:
    for site in server.ports:
        print(f"{site}  {server.origin(site)}{SITES[site].start}  log: {server.access_log(site)}")
    print(f"export SSL_CERT_FILE={server.ca} NODE_EXTRA_CA_CERTS={server.ca}", flush=True)
    with suppress(KeyboardInterrupt):
        signal.pause()


def compare(crawlers: Sequence[Crawler], server: Server, site: str, rounds: int) -> dict[str, Result]:
    """Crawl one site in turns: once for memory, which also warms the caches, then for time."""
    url = server.origin(site) + SITES[site].start
    environment = server.client_environment()

    def crawl(crawler: Crawler, *, sample_memory: bool = False) -> tuple[Run, int]:
        with tempfile.TemporaryDirectory(prefix="sitemill-speed-") as scratch:
            output = Path(scratch) / "output"
            run = crawler.crawl(url, output, environment, sample_memory=sample_memory)
            pages = count_pages(output)
        figure = f"{run.peak_rss / MEBIBYTE:.0f} MiB" if sample_memory else f"{run.seconds:.2f} s"
        print(f"{site}: {crawler.name}: {pages} pages, {figure}", file=sys.stderr)
        return run, pages

    sampled = {crawler: crawl(crawler, sample_memory=True)[0] for crawler in crawlers}
    timed: dict[Crawler, list[tuple[Run, int]]] = {crawler: [] for crawler in crawlers}
    for number in range(rounds):
        for crawler in reversed(crawlers) if number % 2 else crawlers:
            timed[crawler].append(crawl(crawler))
    return {crawler.name: summarise(sampled[crawler], timed[crawler]) for crawler in crawlers}


def summarise(sampled: Run, timed: Sequence[tuple[Run, int]]) -> Result:
    seconds = [run.seconds for run, _ in timed]
    pages = [count for _, count in timed]
    return Result(
        pages=min(pages),
        seconds=median(seconds),
        cpu_seconds=median(run.cpu_seconds for run, _ in timed),
        peak_rss=sampled.peak_rss,
        peak_pss=sampled.peak_pss,
        seconds_by_round=seconds,
        pages_by_round=pages,
    )


def ratio(site: Mapping[str, Result], crawler: str, figure: str) -> float:
    """Return a crawler's figure over sitemill's: above 1, sitemill is ahead."""
    return getattr(site[crawler], figure) / getattr(site[SITEMILL.name], figure)


def mean_ratios(results: Results) -> dict[str, dict[str, float]]:
    """Return, for each peer, the geometric mean of each ratio over the sites."""
    return {
        peer: {figure: geometric_mean(ratio(site, peer, figure) for site in results.values()) for figure in RATIOS}
        for peer in next(iter(results.values()))
        if peer != SITEMILL.name
    }


def table(results: Results) -> str:
    """Lay the results out as a Markdown table that also reads well on a terminal."""
    figures = ["Pages", "Seconds", "Range", "CPU s", "RSS MiB", "PSS MiB"]
    rows = [["Site", "Crawler", *figures, "Time x", "CPU x", "RSS x"]]
    for name, site in results.items():
        for crawler, result in site.items():
            ratios = [f"{ratio(site, crawler, figure):.2f}" for figure in RATIOS]
            rows.append([name, crawler, *cells(result), *ratios])
    for peer, means in mean_ratios(results).items():
        ratios = [f"{mean:.2f}" for mean in means.values()]
        rows.append(["geometric mean", peer, *[""] * len(figures), *ratios])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


def cells(result: Result) -> list[str]:
    return [
        str(result.pages),
        f"{result.seconds:.2f}",
        f"{min(result.seconds_by_round):.2f}-{max(result.seconds_by_round):.2f}",
        f"{result.cpu_seconds:.2f}",
        f"{result.peak_rss / MEBIBYTE:.0f}",
        f"{result.peak_pss / MEBIBYTE:.0f}",
    ]


if __name__ == "__main__":
    # As an interrupt, SIGTERM also stops nginx and removes the scratch folders.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
