"""How to reach Kafka, and the topics that a cluster needs there."""

import asyncio
import contextlib
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.errors import KafkaError, TopicAlreadyExistsError, UnknownTopicOrPartitionError, for_code

from sitemill_shared.logs import Log
from sitemill_shared.messages import Topic

T = TypeVar("T")

DEAD_LETTERS = "dead-letters"
TROUBLE = (KafkaError, OSError)
"""What a client raises while the broker is away, or turns it away. Timeouts are among them."""

_DAY_MS = 86_400_000
_RETENTION_MS = {Topic.FETCHED.value: _DAY_MS, DEAD_LETTERS: 30 * _DAY_MS}


@dataclass(frozen=True)
class Broker:
    addresses: str
    prefix: str = ""
    """Stands before each topic's and group's name."""
    partitions: int = 12
    """For topics that do not exist yet."""
    tls: ssl.SSLContext | None = None
    sasl_mechanism: str = "PLAIN"
    sasl_username: str | None = None
    sasl_password: str | None = field(default=None, repr=False)

    def client_options(self) -> dict[str, Any]:
        return {
            "bootstrap_servers": [address.strip() for address in self.addresses.split(",")],
            "client_id": "sitemill",
            "security_protocol": ("SASL_" if self.sasl_username else "") + ("SSL" if self.tls else "PLAINTEXT"),
            "ssl_context": self.tls,
            "sasl_mechanism": self.sasl_mechanism,
            "sasl_plain_username": self.sasl_username,
            "sasl_plain_password": self.sasl_password,
        }

    @contextlib.asynccontextmanager
    async def admin(self) -> AsyncIterator[AIOKafkaAdminClient]:
        client = AIOKafkaAdminClient(**self.client_options(), request_timeout_ms=10_000)
        try:
            await client.start()
            yield client
        finally:
            await client.close()

    async def create_topics(self) -> dict[str, int]:
        """Creates those that are missing, and gives each topic's number of partitions."""
        wanted = {self.prefix + topic: topic for topic in (*map(str, Topic), DEAD_LETTERS)}
        async with self.admin() as admin:
            # Asking for topics by name would let a broker create them by itself, with one partition.
            missing = wanted.keys() - set(await admin.list_topics())
            if missing:
                copies = min(3, len((await admin.describe_cluster())["brokers"]))
                created = await admin.create_topics([self._new_topic(wanted[name], copies) for name in missing])
                for name, code, *_ in created.topic_errors:
                    if code not in (0, TopicAlreadyExistsError.errno):
                        raise for_code(code)(f"the topic {name} could not be created")
            counts = {topic["topic"]: len(topic["partitions"]) for topic in await admin.describe_topics()}
        if not all(map(counts.get, wanted)):
            raise UnknownTopicOrPartitionError("the topics are still being created")
        return {topic: counts[name] for name, topic in wanted.items()}

    def _new_topic(self, topic: str, copies: int) -> NewTopic:
        settings = {
            "retention.ms": _RETENTION_MS.get(topic, 3 * _DAY_MS),
            "min.insync.replicas": max(copies - 1, 1),
        }
        partitions = 1 if topic == DEAD_LETTERS else self.partitions
        return NewTopic(self.prefix + topic, partitions, copies, topic_configs={k: str(v) for k, v in settings.items()})


async def patiently(
    attempt: Callable[[], Awaitable[T]], log: Log, backend: str = "Kafka", errors: tuple[type[Exception], ...] = TROUBLE
) -> T:
    """Tries until it works, and says from time to time why it does not."""
    failures = 0
    while True:
        try:
            return await attempt()
        except errors as error:
            if failures % 15 == 0:
                log.warning(f"waiting for {backend}", cause=str(error) or type(error).__name__)
            failures += 1
            await asyncio.sleep(min(0.2 * failures, 1))


async def stop_client(client: Any) -> None:
    """A client waits without end for a broker that is gone."""
    with contextlib.suppress(*TROUBLE):
        async with asyncio.timeout(3):
            await client.stop()
