"""Crawls sites that misbehave, with default options and 1 GiB of address space for each process."""

import argparse
import contextlib
import os
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Collection
from typing import Any

from checks import Check, run_checks
from process_tree import measure

from tests.support import bad_sites as bad
from tests.support.answers import Answer, linked, page, redirect
from tests.support.crawler import COMMAND
from tests.support.output import Output
from tests.support.site import Site

CAP = 2**30
SECONDS = 60
Routes = dict[str, Any]


def survives(routes: Callable[[], Routes], *flags: str, wanted: Collection[str] = bad.SOUND) -> Check:
    def check(given: argparse.Namespace) -> bool:
        with tempfile.TemporaryDirectory() as folder, contextlib.closing(Site(routes())) as site:
            capped = ["sh", "-c", f'ulimit -v {CAP // 1024} && exec "$@"', "sh"]
            command = [*capped, COMMAND, "crawl", site.url(), "-o", folder, *flags]
            run = measure(command, os.environ | {"no_proxy": "*"}, sample_memory=True)
            print(f"{run.seconds:.1f} s, {run.cpu_seconds:.1f} s of CPU, {run.peak_rss >> 20} MiB in all, ", end="")
            print(f"{len(site.requests):,} requests, exit code {run.exit_code}")
            if run.exit_code not in (0, 3):
                print(run.log[-1000:])
                return False
            output = Output(folder, site.origin)
            left = [*output.manifest.values(), *output.summary["sitemap_failures"]]
            for why, times in Counter(f"{each['reason']}: {each['detail']}" for each in left if each["reason"]).items():
                print(f"  {times:,} x {why}")
            return output.saved >= set(wanted) and run.seconds < SECONDS and run.peak_rss < CAP

    return check


def pages(route: Callable[[], Any], copies: int = 1) -> Check:
    return survives(lambda: bad.beside_sound_pages(route(), copies))


def with_route(path: str, route: Callable[[], Any]) -> Check:
    return survives(lambda: linked(*bad.SOUND) | {"/robots.txt": 404, path: route()})


CHECKS = {
    **{
        name: pages(lambda name=name: bad.bomb(name.replace("+", ", ")), 100)  # type: ignore[misc]
        for name in ("gzip", "br", "zstd", "gzip+br")
    },
    "sitemap-bomb": with_route("/sitemap.xml", lambda: bad.bomb("zstd", type="application/xml")),
    "robots-bomb": with_route("/robots.txt", lambda: bad.bomb("zstd", type="text/plain")),
    "endless": pages(lambda: bad.endless, 100),
    "drip": pages(lambda: bad.dripping(1), 10),
    "drip-headers": pages(lambda: bad.dripping_headers(1), 10),
    "slow-html": pages(lambda: Answer("<h1>Slow</h1>" + "<span>" * 500_000 + "x" + "</p>" * 500_000)),
    "tiny-tags": pages(bad.tiny_tags, 20),
    "redirect-loop": pages(lambda: redirect("/bad/0")),
    "links": pages(lambda: page("Links", *(f"/gone/{n}" for n in range(100_000)))),
    "nesting": with_route("*", lambda: bad.endless_indexes(1)),
    "fan-out": with_route("*", lambda: bad.endless_indexes(50)),
    "entities": with_route("/sitemap.xml", lambda: bad.entity_sitemap),
    "flaky": survives(lambda: bad.flaky(1000), wanted=bad.flaky(1000)),
    **{
        name: survives(lambda name=name: bad.trap(name), "-d", "unlimited", "--skip-sitemap")  # type: ignore[misc]
        for name in bad.TRAPS
    },
}

if __name__ == "__main__":
    sys.exit(run_checks(argparse.ArgumentParser(description=__doc__), CHECKS))
