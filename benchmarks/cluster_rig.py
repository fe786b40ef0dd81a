"""What the cluster benchmarks share: a cluster, and a local crawl to compare it with."""

import contextlib
import os
import subprocess
import tempfile
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

from tests.support.cluster import Cluster
from tests.support.crawler import COMMAND
from tests.support.output import Output


@contextlib.contextmanager
def new_cluster(*extra: str) -> Iterator[Cluster]:
    """All five services with default partitions, and one more replica of each name given. A crash keeps the logs."""
    if "SITEMILL_KAFKA" not in os.environ:
        raise SystemExit("Run this under deploy/with-backends.")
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
