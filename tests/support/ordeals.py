"""Things that go wrong in a cluster while it crawls. Tests run them small, and benchmarks/cluster_faults.py large."""

import itertools
import signal
import time

from tests.support.answers import plain
from tests.support.cluster import wait_until


class Ordeal:
    """One job on a site, and a way to wait until it has come so far."""

    def __init__(self, cluster, site, name="ordeal"):
        self.cluster, self.site, self.name = cluster, site, name
        self._asked_before = len(site.requests)
        self.job = cluster.submit(site.url(), name, depth="unlimited")

    @property
    def paths(self):
        return [request.path for request in self.site.requests[self._asked_before :]]

    def reach(self, share):
        wait_until(lambda: len(set(self.paths)) >= share * len(self.site.routes), f"{share:.0%} of the site", 300)

    def kill(self, name, number=signal.SIGKILL, replica=0):
        """Ends a replica, starts another, and gives the exit code."""
        code = self.cluster.running(name)[replica].end(number)
        self.cluster.start(name, wait=False)
        return code

    def kill_while_publishing(self):
        wait_until(lambda: self.cluster.store.keys(f"sites/{self.name}/", limit=5)[4:], "the first pages", 300)
        self.kill("aggregator")

    def freeze_a_fetcher(self):
        """Stops the fetcher until another has taken over, and then lets it go on as if nothing had happened."""
        frozen = self.cluster.running("fetcher")[0]
        frozen.process.send_signal(signal.SIGSTOP)
        self.cluster.start("fetcher")
        time.sleep(0.5)
        frozen.process.send_signal(signal.SIGCONT)

    def end(self):
        """The artifacts, and the requests for each URL."""
        job = self.cluster.wait(self.job, 300)
        assert job["state"] == "published", job
        return self.cluster.artifacts(self.name), len(self.paths) / len(set(self.paths))


def least_gap_with_a_joining_fetcher(cluster, site, delay):
    """Two jobs crawl one host while fetchers join and leave. Gives the least time between two requests."""
    site.routes["/robots.txt"] = plain(f"User-agent: *\nCrawl-delay: {delay}")
    jobs = [cluster.submit(site.url(), name, skip_sitemap=True) for name in ("polite-1", "polite-2")]
    wait_until(lambda: len(site.requests) >= len(site.routes) / 2, "a quarter of the requests", 300)
    cluster.start("fetcher")
    wait_until(lambda: len(site.requests) >= len(site.routes), "half of the requests", 300)
    for earlier in cluster.running("fetcher")[:-1]:  # so that the host is sure to change hands
        earlier.end(signal.SIGTERM)
    assert [cluster.wait(job, 300)["state"] for job in jobs] == ["published"] * 2
    return min(later.time - earlier.time for earlier, later in itertools.pairwise(site.requests))
