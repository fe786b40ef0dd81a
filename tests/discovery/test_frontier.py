"""Seeded properties of the frontier, on random graphs that are answered in random order."""

import random

import pytest

from sitemill.discovery.frontier import Frontier
from sitemill.discovery.scope import Scope
from sitemill_shared.messages import Outcome, Result
from sitemill_shared.options import Options
from sitemill_shared.packing import pack_links, unpack_links
from sitemill_shared.reasons import Reason, Status

HOME = "https://site.test/"
SEEDS = range(60)


def random_site(seed):
    chance = random.Random(seed)
    urls = [HOME, *(f"{HOME}{n}" for n in range(80))]

    def outcome(url):
        luck = chance.random() if url != HOME else 1
        if luck < 0.25:
            return Outcome(url, Result.REDIRECT, location=chance.choice(urls))
        if luck < 0.3:
            return Outcome(url, Result.MISSING, reason=Reason.NOT_FOUND)
        if luck < 0.35:
            return Outcome(url, Result.SKIPPED, reason=Reason.ROBOTS)
        return Outcome(url, Result.OK, digest=url.encode(), links=pack_links(chance.sample(urls, 4)))

    return {url: outcome(url) for url in urls}


def run(site, order, listed=(), **given):
    """Answers every wanted URL, some of them twice, and returns the ledger and the URLs asked for."""
    chance, options = random.Random(order), Options(HOME, **given)
    pending, asked = [], set()
    frontier = Frontier(options, Scope(options), lambda url: (pending.append(url), asked.add(url)))

    def answer_until_rest():
        while not frontier.at_rest:
            url = chance.choice(pending)
            frontier.settle(site[url])
            if chance.random() < 0.8:
                pending.remove(url)

    answer_until_rest()
    frontier.begin(listed)
    answer_until_rest()
    return {entry.url: entry for entry in frontier.ledger()}, asked


def shortest_depths(site):
    depths, changed = {HOME: 0}, True
    while changed:
        changed = False
        for url, depth in list(depths.items()):
            steps = [(link, depth + 1) for link in unpack_links(site[url].links)]
            for target, reached in [*steps, (site[url].location or url, depth)]:
                if reached < depths.get(target, reached + 1):
                    depths[target], changed = reached, True
    return depths


@pytest.mark.parametrize("seed", SEEDS)
def test_depth_is_the_shortest_path_and_redirects_add_none(seed):
    site = random_site(seed)
    ledger, _ = run(site, seed, depth="unlimited")
    assert {url: entry.depth for url, entry in ledger.items()} == shortest_depths(site)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_order_of_answers_decides_nothing(seed):
    site, chance = random_site(seed), random.Random(seed)
    given = {"depth": chance.randint(1, 5), "max_redirects": chance.choice([0, 1, 10])}
    given |= {"max_pages": chance.choice([None, 7, 30]), "follow_links": chance.random() < 0.5}
    listed = chance.sample(sorted(site), chance.choice([0, 10]))
    first, *others = (run(site, order, listed, **given) for order in range(4))
    assert all(other == first for other in others)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_page_cap_is_exact(seed):
    site = random_site(seed)
    available = sum(site[url].result in (Result.OK, Result.MISSING) for url in shortest_depths(site))
    _, asked = run(site, seed, depth="unlimited", max_pages=12)
    assert sum(site[url].result in (Result.OK, Result.MISSING) for url in asked) == min(12, available)


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_beyond_the_depth_is_asked_for(seed):
    site = random_site(seed)
    ledger, asked = run(site, seed, depth=2)
    assert asked == {url for url, depth in shortest_depths(site).items() if depth <= 2}
    assert all(
        (entry.status, entry.reason) == (Status.SKIPPED, Reason.DEPTH) for entry in ledger.values() if entry.depth > 2
    )
