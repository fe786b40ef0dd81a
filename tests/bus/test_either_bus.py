"""What holds on both buses."""

import os

import pytest

from sitemill_shared.messages import (
    Answered,
    ContentSettings,
    CrawlCancelled,
    CrawlFinished,
    Fetch,
    Fetched,
    FetchSettings,
    Job,
    JobCancelled,
    JobEnded,
    JobSubmitted,
    Kind,
    Outcome,
    PageConverted,
    Result,
    Topic,
)

JOB = Job("1", "site")


@pytest.fixture(params=["memory_rig", "kafka_rig"])
def rig(request):
    return request.getfixturevalue(request.param)


def test_every_kind_of_message_reaches_its_topics_service_unchanged(rig):
    settings = FetchSettings("site.test", "agent", 10.0, 20, credentials=b"\0sealed")
    fetch = Fetch(JOB, "http://site.test/東京", Kind.PAGE, 1, 0.5, settings, ContentSettings("https://public.test"))
    messages = [
        JobSubmitted(JOB, {"depth": 2}),
        JobCancelled(JOB),
        Answered(JOB, Outcome(fetch.url, Result.OK, digest=b"d"), 0),
        JobEnded(JOB, published=True),
        fetch,
        Fetched(JOB, fetch, b"\xff<p>"),
        PageConverted(JOB, b"d", b"record"),
        CrawlFinished(JOB, {}),
        CrawlCancelled(JOB, "cause"),
    ]
    rig.start(*Topic)
    rig.send(*messages)
    assert sorted(rig.wait_for(len(messages)), key=repr) == sorted(messages, key=repr)


def test_messages_of_one_key_keep_their_order_whatever_their_size(rig):
    sizes = [10, 3_000_000, *[2000] * 500, 400_000, 400_000, 400_000, 10]
    messages = [PageConverted(Job("1", f"site{n % 3}"), b"%d" % n, os.urandom(size)) for n, size in enumerate(sizes)]
    rig.start(Topic.PAGES)
    rig.send(*messages)
    handed = rig.wait_for(len(messages))
    assert sorted(handed, key=lambda message: message.key) == sorted(messages, key=lambda message: message.key)


def test_a_chained_message_leaves_after_the_one_before_it(rig):
    chain = PageConverted(JOB, b"d", os.urandom(1_000_000)), CrawlFinished(JOB, {})
    rig.start(Topic.PAGES)
    rig.send(chain)
    assert rig.wait_for(2) == list(chain)
