"""What only a durable bus does."""

import random

import pytest
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer

from sitemill_shared.bus.kafka.offsets import Offsets
from sitemill_shared.messages import Job, PageConverted, Topic
from tests.support.cluster import wait_until


def numbered(n, name="site"):
    return PageConverted(Job("1", name), b"%d" % n, b"")


async def produce(broker, value, headers=(), partition=0):
    async with AIOKafkaProducer(bootstrap_servers=broker.addresses) as producer:
        await producer.send_and_wait(broker.prefix + "pages", value, b"key", partition, headers=list(headers))


async def first_dead_letter(broker):
    topic = broker.prefix + "dead-letters"
    async with AIOKafkaConsumer(topic, bootstrap_servers=broker.addresses, auto_offset_reset="earliest") as consumer:
        return await consumer.getone()


def test_only_what_was_not_done_comes_again(kafka_rig):
    rig, unfinished = kafka_rig, [numbered(1), numbered(3)]
    rig.on_delivery = lambda delivery: delivery.message in unfinished or delivery.done()
    rig.start(Topic.PAGES)
    rig.send(*map(numbered, range(6)))
    rig.wait_for(6)
    rig.stop()
    rig.handed.clear()
    rig.start(Topic.PAGES)
    rig.send(numbered(6))
    assert rig.wait_for(3) == [*unfinished, numbered(6)]


@pytest.mark.parametrize(
    ("value", "headers"),
    [(b"not a message", []), (b"not a message", [("format", b"1")]), (None, [("format", b"1"), ("stored", b"1")])],
    ids=["foreign", "damaged", "empty"],
)
def test_a_record_that_cannot_be_read_is_set_aside_and_blocks_nothing(kafka_rig, value, headers):
    rig = kafka_rig
    rig.start(Topic.PAGES)
    for partition in range(2):
        rig.call(produce(rig.broker, value, headers, partition))
    rig.send(numbered(1))
    assert rig.wait_for(1) == [numbered(1)]
    letter = rig.call(first_dead_letter(rig.broker))
    assert (letter.value, dict(letter.headers)["topic"]) == (value or b"", f"{rig.broker.prefix}pages".encode())


def test_a_message_that_keeps_crashing_its_handler_is_set_aside(kafka_rig):
    rig = kafka_rig
    rig.on_delivery = lambda delivery: (1 / int(delivery.message.digest), delivery.done())
    rig.start(Topic.PAGES)
    rig.send(numbered(0), numbered(1))
    assert b"ZeroDivisionError" in dict(rig.call(first_dead_letter(rig.broker)).headers)["cause"]
    assert sorted(message.digest for message in rig.handed) == [b"0", b"0", b"0", b"1"]


def test_a_newer_format_pauses_only_its_own_partition(kafka_rig):
    rig = kafka_rig
    rig.start(Topic.PAGES)
    rig.call(produce(rig.broker, b"from the future", [("format", b"2")]))
    wait_until(lambda: "partition paused for a newer sitemill" in rig.events, "the pause")
    rig.send(numbered(0, "d"), numbered(1, "a"))  # the keys of partitions 0 and 1
    assert rig.wait_for(1) == [numbered(1, "a")]
    rig.stop()
    rig.start(Topic.PAGES)
    wait_until(lambda: rig.events.count("partition paused for a newer sitemill") == 2, "the record to come again")
    assert (rig.handed, "dead letter" in rig.events) == ([numbered(1, "a")], False)


@pytest.mark.parametrize("seed", range(20))
def test_a_commit_never_hides_an_unfinished_record(seed):
    chance, offsets, finished = random.Random(seed), Offsets(100), set()
    share = chance.choice([0.1, 0.9, 1])
    for offset in range(100, 1000):
        assert offsets.begin(offset)
        if chance.random() < share:
            offsets.finish(offset)
            finished.add(offset)
    committed, note = offsets.commit()
    successor = Offsets(committed, note)
    repeated = {offset for offset in range(committed, 1000) if successor.begin(offset)}
    assert repeated >= set(range(100, 1000)) - finished
    assert len(note) < 4096
    assert share == 0.1 or not repeated & finished
