"""Times each way of using sitemill on a small and a large site, in turns, to show which falls behind a plain crawl."""

import argparse
import os
import sys
import tempfile
import uuid
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from statistics import median

import checks  # noqa: F401 (it puts the tests' support on the path)
from debian_sites import SITES, add_site_arguments, web_root
from nginx_server import Server, serve
from process_tree import measure

from tests.support.answers import urlset
from tests.support.crawler import COMMAND
from tests.support.output import Output

BARE_FETCH = """
import aiohttp, asyncio, sys
async def main():
    async with aiohttp.ClientSession() as session, session.get(sys.argv[1]) as answer:
        await answer.read()
asyncio.run(main())
"""
SINGLE_PAGE_ALLOWED = 1.5


def commands(server: Server, site: str, root: Path, listings: Path, scratch: Path) -> Iterator[tuple[str, list[str]]]:
    """Each is run before the next is made, so a later one can use an earlier one's output."""
    url = server.origin(site) + SITES[site].start

    def crawl(output: object, *arguments: object) -> list[str]:
        return [COMMAND, "crawl", "-q", "-d", "unlimited", "-o", str(output), *map(str, arguments)]

    yield "`--help`", [COMMAND, "--help"]
    yield "`convert` of the start page", [COMMAND, "convert", str(root / (SITES[site].start[1:] or "index.html"))]
    yield "One page with aiohttp alone", [sys.executable, "-c", BARE_FETCH, url]
    yield "`--single-page`", crawl(scratch / "single", url, "--single-page")
    yield "Crawl by links", crawl(scratch / "links", url)
    yield "The same again", crawl(scratch / "links", url)
    (listings / "sitemap.xml").write_text(urlset(*Output(scratch / "links").saved))
    yield "Crawl by sitemap", crawl(scratch / "mapped", url, "--sitemap", f"{server.origin('listings')}/sitemap.xml")
    yield "The whole folder", crawl(scratch / "folder", root)
    (scratch / "sites.txt").write_text(url)
    yield "`--sites` with this site", crawl(scratch / "sites", "--sites", scratch / "sites.txt")
    yield "`--links local`", crawl(scratch / "local", url, "--links", "local")
    yield "`--renderer markdownify`", crawl(scratch / "soup", url, "--renderer", "markdownify")
    if store := os.environ.get("SITEMILL_STORE"):
        yield "`-o s3://`", crawl(f"{store}/{uuid.uuid4().hex}", url)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_site_arguments(parser)
    parser.set_defaults(sites=["mkdocs-doc", "apache2-doc"])
    parser.add_argument("--rounds", type=int, default=5, help="timed rounds (default: 5)")
    given = parser.parse_args()
    roots = {site: web_root(site, given.cache) for site in given.sites}
    times: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as listings, serve(roots | {"listings": Path(listings)}) as server:
        for site, root in [*roots.items()] * given.rounds:
            with tempfile.TemporaryDirectory() as scratch:
                for name, command in commands(server, site, root, Path(listings), Path(scratch)):
                    run = measure(command, server.client_environment())
                    if run.exit_code not in (0, 3):
                        raise SystemExit(f"{name} on {site} exited with {run.exit_code}: {run.log}")
                    times[name][site].append(run.seconds)
    print(f"| Seconds | {' | '.join(roots)} |\n|{' --- |' * (len(roots) + 1)}")
    for name, by_site in times.items():
        print(f"| {name} | {' | '.join(f'{median(seconds):.2f}' for seconds in by_site.values())} |")
    ours, bare = (median(chain(*times[name].values())) for name in ("`--single-page`", "One page with aiohttp alone"))
    print(f"--single-page takes {ours / bare:.2f} times as long as aiohttp alone, of {SINGLE_PAGE_ALLOWED} allowed")
    return int(ours / bare > SINGLE_PAGE_ALLOWED)


if __name__ == "__main__":
    sys.exit(main())
