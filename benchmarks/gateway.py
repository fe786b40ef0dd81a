"""Times the gateway's calls over a store with 10 jobs and over one with 10,000, turn and turn about.

Only gateways run, on real Kafka and S3. The jobs are submitted through them, and ended by writing their results.
"""

import argparse
import contextlib
import os
import statistics
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

from checks import run_checks
from playwright.sync_api import Browser, sync_playwright

from sitemill.fetcher.browser.launch import system_chrome
from sitemill_shared.board import StoredBoard
from sitemill_shared.messages import Job
from sitemill_shared.reasons import Ending
from sitemill_shared.store import clear
from sitemill_shared.summary import JobResult
from tests.support.cluster import Cluster, wait_until

FEW = 10
BATCH = 200
ROUNDS = 15
MOST_GROWTH = 2.0


def submit(cluster: Cluster, names: list[str]) -> list[Job]:
    answer = cluster.api("/v1/jobs/batch", {"sites": [{"urls": ["site.test"], "name": name} for name in names]})
    return [Job(job["id"], job["name"]) for job in answer["jobs"]]


def fill(cluster: Cluster, count: int) -> list[Job]:
    jobs: list[Job] = []
    for start in range(0, count, BATCH):
        jobs += submit(cluster, [f"site-{n:05}" for n in range(start, min(count, start + BATCH))])
    return sorted(jobs, key=lambda job: job.id)


@contextlib.contextmanager
def filled(count: int) -> Iterator[tuple[Cluster, list[Job]]]:
    """The jobs, oldest first. The five oldest have failed and the rest were cancelled, so a filter must look far."""
    store = f"{os.environ['SITEMILL_STORE']}/{uuid.uuid4().hex[:12]}"
    with tempfile.TemporaryDirectory() as folder:
        cluster = Cluster(folder, os.environ["SITEMILL_KAFKA"], store, LOG_LEVEL=None)
        try:
            with cluster:
                cluster.start("gateway")
                jobs = fill(cluster, count)
            results = [JobResult(job, Ending.FAILED if n < 5 else Ending.CANCELLED) for n, job in enumerate(jobs)]
            with ThreadPoolExecutor(8) as writers:
                list(writers.map(StoredBoard(cluster.store).post_result, results))
            with cluster:
                cluster.start("gateway")
                wait_until(lambda: time.sleep(1) or not cluster.store.keys("index/1/open/", limit=1), "filing", 900)
                yield cluster, jobs
        finally:
            clear(cluster.store)


def calls(cluster: Cluster, jobs: list[Job], browser: Browser) -> dict[str, Callable[[], object]]:
    """Each call gives as many jobs at either size, but for the first view, which shows up to 25."""
    page = browser.new_page(extra_http_headers={"Authorization": f"Bearer {cluster.variables['TOKEN']}"})

    def listing(path: str, expected: int) -> Callable[[], None]:
        def call() -> None:
            assert len(cluster.api(path)["jobs"]) == expected, path

        return call

    def first_view() -> None:
        page.goto(cluster.gateway)
        page.wait_for_function("() => document.querySelector('tbody tr')")

    middle = jobs[len(jobs) // 2]
    return {
        "List the newest 10": listing("/v1/jobs?limit=10", 10),
        "Page: 5 from the middle": listing(f"/v1/jobs?limit=5&after={middle.id}", 5),
        "Page: the last 5": listing(f"/v1/jobs?limit=5&after={jobs[5].id}", 5),
        "Filter by name": listing(f"/v1/jobs?name={middle.name}", 1),
        "Filter: the 5 that failed": listing("/v1/jobs?state=failed", 5),
        "Filter: active, of which there are none": listing("/v1/jobs?state=queued,running,stalled", 0),
        "Sites by prefix": listing(f"/v1/sites?prefix={middle.name}&limit=5", 1),
        "Read one": lambda: cluster.job(middle.id),
        "The dashboard's first view": first_view,
        "Submit a batch of 10": lambda: submit(cluster, [f"more-{n}" for n in range(10)]),
    }


def milliseconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return 1000 * (time.perf_counter() - started)


def growth(given: argparse.Namespace) -> bool:
    if "SITEMILL_KAFKA" not in os.environ:
        raise SystemExit("Run this under deploy/with-backends.")
    with filled(FEW) as few, filled(given.jobs) as many, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=system_chrome())
        sides = [calls(*few, browser), calls(*many, browser)]
        print(f"{'Median ms (the first call)':<42}{f'{FEW} jobs':>18}{f'{given.jobs:,} jobs':>18}")
        holds = True
        for name in sides[0]:
            times = list(zip(*([milliseconds(side[name]) for side in sides] for _ in range(ROUNDS)), strict=True))
            cells = [f"{statistics.median(each):.1f} ({each[0]:.0f})" for each in times]
            print(f"{name:<42}{cells[0]:>18}{cells[1]:>18}", flush=True)
            holds &= statistics.median(times[1]) < MOST_GROWTH * statistics.median(times[0])
        return holds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=10_000, help="the larger number of jobs")
    sys.exit(run_checks(parser, {"growth": growth}))
