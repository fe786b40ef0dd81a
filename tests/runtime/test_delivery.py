"""The output does not depend on how often, or in what order, messages are delivered."""

import asyncio
import random

import pytest

from sitemill_shared.bus.memory import MemoryBus
from sitemill_shared.messages import Answered, Fetch, Fetched
from tests.support.tangled import tangled_routes


def unruly_bus(seed):
    chance = random.Random(seed)

    class UnrulyBus(MemoryBus):
        """Sends everything twice, and holds each copy of a request or an answer back for a random time."""

        def send(self, *messages):
            for _ in range(2):
                if isinstance(messages[-1], Fetch | Fetched | Answered):
                    asyncio.get_running_loop().call_later(chance.random() / 20, super().send, *messages)
                else:
                    super().send(*messages)

    return UnrulyBus


@pytest.mark.parametrize("options", [{"depth": "unlimited"}, {"depth": 2}, {"max_pages": 25}], ids=str)
@pytest.mark.parametrize("seed", range(2))
def test_doubled_and_shuffled_messages_give_the_same_bytes(web, crawl, monkeypatch, seed, options):
    site = web.site(tangled_routes(seed))
    clean = crawl(site, output="clean", **options)
    asked_once = len(site.requests)
    monkeypatch.setattr("sitemill.runtime.engine.MemoryBus", unruly_bus(seed))
    unruly = crawl(site, output="unruly", **options)
    assert len(site.requests) - asked_once > 1.5 * asked_once
    assert len(clean.saved) > 10
    assert unruly.artifacts == clean.artifacts
    assert unruly.read("manifest.jsonl") == clean.read("manifest.jsonl")
