"""Times a cluster on one machine: one large site, many small or slow ones, and a small job behind a large one."""

import argparse
import contextlib
import os
import sys
import time
from collections import Counter
from pathlib import Path

import psutil
from checks import run_checks
from cluster_rig import crawl_locally, new_cluster
from debian_sites import SITES, add_site_arguments, web_root
from nginx_server import serve

from tests.support.answers import Answer, linked, plain
from tests.support.backends import OwnBackends
from tests.support.cluster import Cluster, wait_until
from tests.support.site import Site

HOSTS = 200
DELAY = 2
MEASURED_SECONDS = 30


@contextlib.contextmanager
def served(name: str, cache: Path):
    with serve({name: web_root(name, cache)}) as server:
        os.environ["SSL_CERT_FILE"] = str(server.ca)
        yield server.origin(name) + SITES[name].start, lambda: len(server.requests(name))


def processes(cluster: Cluster) -> dict[str, list[psutil.Process]]:
    roots = {replica.name: replica.process.pid for replica in cluster.running()}
    roots |= {name: OwnBackends(os.environ).pid(name) for name in ("kafka", "s3")}
    return {name: [root := psutil.Process(pid), *root.children(recursive=True)] for name, pid in roots.items()}


def cpu_seconds(cluster: Cluster) -> Counter[str]:
    return Counter({name: sum(sum(p.cpu_times()[:2]) for p in tree) for name, tree in processes(cluster).items()})


def whole_sites(given: argparse.Namespace) -> bool:
    holds = True
    for name in given.sites:
        with served(name, given.cache) as (url, _), new_cluster() as cluster:
            local, local_seconds = crawl_locally(url)
            before, started = cpu_seconds(cluster), time.perf_counter()
            job = cluster.wait(cluster.submit(url, "site", depth="unlimited"), 900)
            seconds, used = time.perf_counter() - started, cpu_seconds(cluster)
            pages, same = job["summary"]["statuses"]["saved"], cluster.artifacts("site") == local
            print(
                f"{name}: {pages:,} pages, {'same' if same else 'DIFFERENT'} bytes; {pages / seconds:.0f} pages/s, "
                f"against {pages / local_seconds:.0f} locally (1/{seconds / local_seconds:.1f})"
            )
            print_costs(cluster, used - before, pages, "page")
            holds &= same and seconds <= 8 * local_seconds
    return holds


def print_costs(cluster: Cluster, cpu: Counter[str], count: int, unit: str) -> None:
    for part, tree in processes(cluster).items():
        memory = sum(process.memory_info().rss for process in tree) >> 20
        print(f"  {part:<11}{cpu[part] / count * 1000:7.2f} ms CPU a {unit} {memory:5} MiB")
    sizes: Counter[str] = Counter()
    for record in cluster.records():
        sizes[f"topic {record.topic.rpartition('.')[2]}"] += len(record.key) + len(record.value)
    for key, size in cluster.store.sizes():
        sizes[f"bucket {key.partition('/')[0]}/"] += size
    print(f"  bytes a {unit}: " + ", ".join(f"{name} {size / count:,.0f}" for name, size in sorted(sizes.items())))


def small_sites(_: argparse.Namespace) -> bool:
    """What a job costs, apart from its pages."""
    routes = linked("/a", "/b", "/c", "/d")
    with contextlib.ExitStack() as stack:
        sites = [stack.enter_context(contextlib.closing(Site(routes, host=f"127.0.1.{n + 1}"))) for n in range(HOSTS)]
        cluster = stack.enter_context(new_cluster())
        before, started = cpu_seconds(cluster), time.perf_counter()
        jobs = cluster.api("/v1/jobs/batch", {"sites": [{"urls": [site.url()]} for site in sites]})["jobs"]
        states = Counter(cluster.wait(job["id"], 300)["state"] for job in jobs)
        print(f"{HOSTS} sites of 5 pages: {dict(states)}, {HOSTS / (time.perf_counter() - started):.1f} sites/s")
        print_costs(cluster, cpu_seconds(cluster) - before, HOSTS, "site")
    return states == {"published": HOSTS}


def polite_rate(hanging: int) -> float:
    """Pages a second from the hosts that answer, once all have begun."""
    routes = linked(*(f"/{n}" for n in range(200))) | {"/robots.txt": plain(f"User-agent: *\nCrawl-delay: {DELAY}")}
    with contextlib.ExitStack() as stack:
        sites = [stack.enter_context(contextlib.closing(Site(routes, host=f"127.0.1.{n + 1}"))) for n in range(HOSTS)]
        stuck = routes | {f"/{n}": Answer("", delay=3600) for n in range(200)} | {"/robots.txt": 404}
        hung = [stack.enter_context(contextlib.closing(Site(stuck, host="127.0.2.1"))) for _ in range(hanging)]
        cluster = stack.enter_context(new_cluster())
        cluster.api(
            "/v1/jobs/batch", {"sites": [{"urls": [site.url()]} for site in hung + sites], "skip_sitemap": True}
        )
        wait_until(lambda: all(len(site.requests) > 2 for site in sites), "every host's first pages")
        before = sum(len(site.requests) for site in sites)
        time.sleep(MEASURED_SECONDS)
        return (sum(len(site.requests) for site in sites) - before) / MEASURED_SECONDS


def many_hosts(_: argparse.Namespace) -> bool:
    allowed, calm, troubled = HOSTS / DELAY, polite_rate(0), polite_rate(1)
    print(f"{HOSTS} hosts allow {allowed:g} pages/s: {calm:.1f} reached, and {troubled:.1f} beside a host that hangs")
    return calm >= 0.9 * allowed and troubled > 0.9 * calm


def overtaking(given: argparse.Namespace) -> bool:
    small = Site(linked("/a", "/b", "/c", "/d"), host="127.0.0.2")
    with contextlib.closing(small), served("openjdk-17-doc", given.cache) as (url, asked), new_cluster() as cluster:
        large = cluster.submit(url, "large", depth="unlimited")
        times = []
        for requests in (0, 2000, 6000, 10_100):
            wait_until(lambda least=requests: time.sleep(0.2) or asked() >= least, "the large crawl", 600)
            started = time.perf_counter()
            assert cluster.wait(cluster.submit(small.url(), f"small-{requests}"))["state"] == "published"
            times.append(time.perf_counter() - started)
        cluster.wait(large, 600)
    print(f"5 pages behind 10,000, from its start to its publishing: {', '.join(f'{each:.1f} s' for each in times)}")
    return max(times) < 5


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add_site_arguments(parser)
    parser.set_defaults(sites=["postgresql-doc-15", "openjdk-17-doc"])
    checks = {"sites": whole_sites, "small-sites": small_sites, "hosts": many_hosts, "overtaking": overtaking}
    sys.exit(run_checks(parser, checks))
