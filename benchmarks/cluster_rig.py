"""What the cluster benchmarks share: the tests' own cluster and sites, and a way to choose checks by name."""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.support.cluster import Cluster
from tests.support.crawler import COMMAND
from tests.support.output import Output

Check = Callable[[argparse.Namespace], bool]


def run_checks(parser: argparse.ArgumentParser, checks: Mapping[str, Check]) -> int:
    parser.add_argument("checks", nargs="*", metavar="CHECK", help=f"{', '.join(checks)}; default: all")
    given = parser.parse_args()
    if unknown := set(given.checks) - checks.keys():
        parser.error(f"unknown check {unknown.pop()!r}")
    if "SITEMILL_KAFKA" not in os.environ:
        parser.error("run this under deploy/with-backends")
    failed = []
    for name in given.checks or checks:
        print(f"== {name}", flush=True)
        if not checks[name](given):
            failed.append(name)
    print(f"Fell short: {', '.join(failed)}" if failed else "All hold.")
    return bool(failed)


@contextlib.contextmanager
def new_cluster(*extra: str) -> Iterator[Cluster]:
    """All five services with default partitions, and one more replica of each name given. A crash keeps the logs."""
    folder = tempfile.mkdtemp(prefix="sitemill-cluster-")
    store = f"{os.environ['SITEMILL_STORE']}/{uuid.uuid4().hex[:12]}"
    with Cluster(folder, os.environ["SITEMILL_KAFKA"], store, KAFKA_PARTITIONS=None, LOG_LEVEL=None) as cluster:
        for replica in cluster.start(wait=False) + (cluster.start(*extra, wait=False) if extra else []):
            replica.wait_until_ready()
        time.sleep(2)  # the last rebalance, and a new fetcher's first second
        yield cluster
    for log in Path(folder).iterdir():
        log.unlink()
    os.rmdir(folder)


def crawl_locally(url: str) -> tuple[dict[str, bytes], float]:
    """The artifacts, and the seconds that the command took."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        subprocess.run([COMMAND, "crawl", url, "-d", "unlimited", "-o", folder, "-q"], check=True)
        seconds = time.perf_counter() - started
        return Output(folder).artifacts, seconds
