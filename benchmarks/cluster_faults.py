"""Kills, freezes and cuts off the parts of a cluster while it crawls, and compares the result with a local crawl."""

import argparse
import contextlib
import os
import random
import sys
import time
from collections.abc import Callable, Iterator

from checks import run_checks
from cluster_rig import crawl_locally, new_cluster

from tests.support.answers import linked
from tests.support.backends import OwnBackends
from tests.support.cluster import SERVICES
from tests.support.ordeals import Ordeal, least_gap_with_a_joining_fetcher
from tests.support.site import Site
from tests.support.tangled import tangled_routes

PAGES = 1500
OUTAGE_SECONDS = 20
DELAY = 1.0


@contextlib.contextmanager
def site_and_clean_bytes() -> Iterator[tuple[Site, dict[str, bytes]]]:
    with contextlib.closing(Site(tangled_routes(0, PAGES))) as site:
        yield site, crawl_locally(site.url())[0]


def ends_exact(ordeal: Ordeal, clean: dict[str, bytes], most_requests: float) -> bool:
    artifacts, requests = ordeal.end()
    print(f"{'same' if artifacts == clean else 'DIFFERENT'} bytes, {requests:.2f} requests a URL", flush=True)
    return artifacts == clean and requests <= most_requests


def survives(trouble: Callable[[Ordeal], None]) -> bool:
    with site_and_clean_bytes() as (site, clean), new_cluster() as cluster:
        ordeal = Ordeal(cluster, site)
        trouble(ordeal)
        return ends_exact(ordeal, clean, 1.3)


def kill_each(ordeal: Ordeal) -> None:
    for turn, name in enumerate(SERVICES, 1):
        ordeal.reach(turn / 6)
        ordeal.kill(name)
    ordeal.kill_while_publishing()


def lose(name: str) -> Callable[[Ordeal], None]:
    def trouble(ordeal: Ordeal) -> None:
        ordeal.reach(0.4)
        with OwnBackends(os.environ).lost(name):
            time.sleep(OUTAGE_SECONDS)

    return trouble


def freeze(ordeal: Ordeal) -> None:
    ordeal.reach(0.4)
    ordeal.freeze_a_fetcher()


def random_kills(given: argparse.Namespace) -> bool:
    exact = 0
    with site_and_clean_bytes() as (site, clean), new_cluster(*SERVICES) as cluster:
        for seed in range(given.runs):
            chance, ordeal = random.Random(seed), Ordeal(cluster, site, f"seed-{seed}")
            for share in sorted(min(chance.uniform(0, 1.25), 1) for _ in range(4)):
                ordeal.reach(share * 0.99)
                time.sleep(chance.uniform(0, 1.5) if share == 1 else 0)  # into the ledger's writing and publishing
                name = chance.choice(SERVICES)
                ordeal.kill(name, replica=chance.randrange(2))
                print(f"{name} at {share:.0%}", end=", ")
            exact += ends_exact(ordeal, clean, float("inf"))
    print(f"{exact} of {given.runs} runs gave the same bytes")
    return exact == given.runs


def politeness(_: argparse.Namespace) -> bool:
    with contextlib.closing(Site(linked(*(f"/{n}" for n in range(30))))) as site:
        with new_cluster("fetcher", "fetcher") as cluster:
            gap = least_gap_with_a_joining_fetcher(cluster, site, DELAY)
        print(f"{len(site.requests)} requests with a Crawl-delay of {DELAY:g} s; the least gap was {gap:.3f} s")
    return gap >= DELAY - 0.01


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20, help="seeded runs of random kills (default: 20)")
    checks = {
        "kills": lambda _: survives(kill_each),
        "broker": lambda _: survives(lose("kafka")),
        "store": lambda _: survives(lose("s3")),
        "frozen": lambda _: survives(freeze),
        "random": random_kills,
        "politeness": politeness,
    }
    sys.exit(run_checks(parser, checks))
