"""Kills a local crawl at a seeded moment, and checks what a reader sees then and what the same command makes of it."""

import random
import re
import shutil
import time
from dataclasses import dataclass
from urllib.parse import unquote

from tests.support.answers import page


@dataclass
class Kill:
    phase: str
    oldest_repeat: float
    """How many seconds before the kill the earliest request came that had to be made again."""


def kill_and_resume(crawl, site, seed):
    """Odd seeds kill the recrawl of a site that has changed, and even ones a first crawl."""
    chance, arguments, routes = random.Random(seed), (site, "-d", "unlimited"), site.routes
    output = crawl.output()
    for folder in (output.folder, crawl.output("clean").folder):
        shutil.rmtree(folder, ignore_errors=True)
    earlier = {}
    if seed % 2:
        edited = {
            path: route.replace("All about", "Once about") for path, route in routes.items() if type(route) is str
        }
        site.routes = routes | edited | {"/": edited["/"] + '<a href="/old">old</a>', "/old": page("Old")}
        earlier = crawl.command(*arguments).artifacts
        site.routes = routes
    site.requests.clear()
    clean = crawl.command(*arguments, output="clean").artifacts
    requests = len(site.requests)

    site.requests.clear()
    with crawl.start(*arguments) as process:
        pending, due = output.folder / ".sitemill/pending", chance.uniform(0, 1.8) * requests
        while process.poll() is None and len(site.requests) < due and not pending.exists():
            time.sleep(0.001)
        time.sleep(chance.uniform(0, len(routes) / 10_000) if pending.exists() else 0)
        process.kill()
    killed, phase = time.monotonic(), "publishing" if pending.exists() else "crawling"
    if process.returncode == 0 or (output.artifacts == clean and not pending.exists()):
        phase = "too late"
    assert_readable(output.artifacts, [earlier, clean])

    asked = {request.path: request.time for request in site.requests}
    before = len(site.requests)
    resumed = crawl.command(*arguments)
    assert (resumed.code, resumed.artifacts) == (0, clean)
    repeats = [killed - asked[request.path] for request in site.requests[before:] if request.path in asked]
    return Kill(phase, 0 if phase == "too late" else max(repeats, default=0))


def assert_readable(files, versions):
    """Each file is whole in one of its versions, and each link of an index opens."""
    for path, data in files.items():
        assert any(version.get(path) == data for version in versions), f"{path} is neither the old file nor the new"
    for path in (path for path in files if path.endswith("llms.txt")):
        for link in re.findall(r"^- \[[^\]]*\]\(([^)]*)\)", files[path].decode(), re.MULTILINE):
            assert path.removesuffix("llms.txt") + unquote(link) in files, f"{path} links to the missing {link}"
