"""Times a second crawl of an unchanged site, and kills crawls to see them resume."""

import argparse
import contextlib
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

from checks import run_checks
from debian_sites import SITES, add_site_arguments, web_root
from nginx_server import serve

from tests.support.crawler import COMMAND, Crawler
from tests.support.kills import kill_and_resume
from tests.support.output import Output
from tests.support.site import Site
from tests.support.tangled import tangled_routes


def second_crawl(given: argparse.Namespace) -> bool:
    return all([_second_crawl(name, given) for name in given.sites])  # noqa: C419 (every site is reported)


def _second_crawl(name: str, given: argparse.Namespace) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        root = shutil.copytree(web_root(name, given.cache), Path(scratch, "site"), ignore_dangling_symlinks=True)
        output = Output(Path(scratch, "output"))
        with serve({name: root}) as server:

            def crawl() -> float:
                started = time.perf_counter()
                url = server.origin(name) + SITES[name].start
                command = [COMMAND, "crawl", url, "-d", "unlimited", "-o", output.folder, "-q"]
                subprocess.run(command, env=server.client_environment(), check=True)
                return time.perf_counter() - started

            def stamps() -> dict[str, int]:
                artifacts = output.files - {"summary.json", "manifest.jsonl"}
                return {path: (output.folder / path).stat().st_mtime_ns for path in artifacts}

            first, second, bodies, rewritten = [], [], 0, 0
            for _ in range(3):
                shutil.rmtree(output.folder, ignore_errors=True)
                first.append(crawl())
                before, asked = stamps(), len(server.requests(name))
                second.append(crawl())
                bodies += sum(request.status == 200 for request in server.requests(name)[asked:])
                rewritten += len(stamps().items() - before.items())
            share = statistics.median(second) / statistics.median(first)
            print(
                f"{name}: {statistics.median(first):.2f} s, then {statistics.median(second):.2f} s ({share:.0%}); "
                f"{bodies} bodies sent, {rewritten} artifacts rewritten"
            )
            expected = _change_three_pages(root, output, server.origin(name))
            crawl()
        changes = {url: line["change"] for url, line in output.manifest.items()}
        changes = {url: change for url, change in changes.items() if change not in (None, "unchanged")}
        print(f"After an edit, an addition and a deletion: {changes}")
        return share <= 0.5 and not bodies and not rewritten and changes == expected


def _change_three_pages(root: Path, output: Output, origin: str) -> dict[str, str]:
    saved = [url for url, line in output.manifest.items() if line["path"] and url.endswith(".html")]
    edited, deleted = sorted(saved, key=lambda url: -url.count("/"))[:2]
    file = root / edited.removeprefix(origin + "/")
    file.write_text(file.read_text().replace("</h1>", '</h1><p>See <a href="/added.html">what is new</a>.</p>', 1))
    (root / "added.html").write_text("<title>Added</title><h1>Added</h1><p>This page is new.</p>")
    (root / deleted.removeprefix(origin + "/")).unlink()
    return {edited: "changed", deleted: "removed", f"{origin}/added.html": "new"}


def kills(given: argparse.Namespace) -> bool:
    with tempfile.TemporaryDirectory() as scratch, contextlib.closing(Site(tangled_routes(0, given.pages))) as site:
        crawl = Crawler(Path(scratch), SimpleNamespace(access={}))
        results = [kill_and_resume(crawl, site, seed) for seed in range(given.runs)]
    oldest = max(result.oldest_repeat for result in results)
    print(f"{len(results)} runs resumed to the same bytes. Killed: {dict(Counter(each.phase for each in results))}")
    print(f"The oldest request that was made again had come {oldest:.2f} s before the kill")
    return oldest <= 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add_site_arguments(parser)
    parser.set_defaults(sites=["openjdk-17-doc"])
    parser.add_argument("--runs", type=int, default=50, help="seeded kills (default: 50)")
    parser.add_argument("--pages", type=int, default=600, help="pages of the site that is killed (default: 600)")
    sys.exit(run_checks(parser, {"second": second_crawl, "kills": kills}))
