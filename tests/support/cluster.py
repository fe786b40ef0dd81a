"""A cluster of real `sitemill serve` processes, with topics and a store prefix of its own."""

import json
import os
import signal
import subprocess
import time
import urllib.error
import urllib.request
import uuid
from pathlib import Path

import pytest
from aiokafka import AIOKafkaConsumer, TopicPartition
from prometheus_client.parser import text_string_to_metric_families

from sitemill.runtime.loop import run
from sitemill_shared.bus.kafka.broker import Broker
from sitemill_shared.store.s3 import S3Store
from tests.support.crawler import COMMAND

SERVICES = ("discovery", "fetcher", "converter", "aggregator", "gateway")


def wait_until(condition, what, seconds=90):
    """Gives the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s in vain for {what}"
        time.sleep(0.05)
    return value


def ask_port(port, path):
    """The status and text of a GET on loopback."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        answer = opener.open(f"http://127.0.0.1:{port}{path}", timeout=30)
    except urllib.error.HTTPError as error:
        answer = error
    with answer:
        return answer.status, answer.read().decode()


class Replica:
    def __init__(self, name, log, environment):
        self.name, self.log = name, log
        arguments = ["--host", "127.0.0.1", "--port", "0"] if name == "gateway" else []
        with log.open("wb") as file:
            self.process = subprocess.Popen([COMMAND, "serve", name, *arguments], env=environment, stderr=file)

    def events(self, event=None):
        lines = map(json.loads, self.log.read_text().split("\n")[:-1])
        return [line for line in lines if event in (None, line["event"])]

    def wait_for(self, event):
        def logged():
            ended = self.process.poll() is not None
            found = self.events(event)
            assert found or not ended, self.log.read_text()
            return found

        return wait_until(logged, f"{event!r} in {self.log}")[0]

    def wait_until_ready(self):
        return self.wait_for("listening" if self.name == "gateway" else "partitions assigned")

    @property
    def metrics_port(self):
        return self.wait_for("health and metrics")["port"]

    def ask(self, path):
        return ask_port(self.metrics_port, path)

    def samples(self):
        return [each for family in text_string_to_metric_families(self.ask("/metrics")[1]) for each in family.samples]

    def metric(self, name, **labels):
        """The sum of the series that have these labels. There must be some."""
        found = [each.value for each in self.samples() if each.name == name and labels.items() <= each.labels.items()]
        assert found, f"{self.name} has no {name} with {labels}"
        return sum(found)

    def end(self, number=signal.SIGKILL):
        self.process.send_signal(number)
        return self.process.wait(30)


class Cluster:
    """Keywords are variables without their `SITEMILL_`; None unsets one."""

    def __init__(self, folder, kafka, store, **variables):
        self.folder = Path(folder)
        self.store = S3Store.from_url(store, patience=60)
        self.replicas = []
        self.variables = {
            "KAFKA": kafka,
            "KAFKA_PREFIX": f"t{uuid.uuid4().hex[:10]}.",
            "KAFKA_PARTITIONS": "3",
            "STORE": store,
            "TOKEN": uuid.uuid4().hex,
            "SECRET_KEY": uuid.uuid4().hex,
            "ALLOW_NETWORKS": "127.0.0.0/8",
            "METRICS_HOST": "127.0.0.1",
            "METRICS_PORT": "0",
            "LOG_LEVEL": "debug",
        } | variables

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for replica in self.running():
            replica.end()

    def environment(self, **variables):
        own = {f"SITEMILL_{name}": value for name, value in (self.variables | variables).items()}
        inherited = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        return {name: value for name, value in (inherited | own).items() if value is not None}

    def start(self, *names, wait=True, **variables):
        """Starts a replica of each, or of all five."""
        started = []
        for name in names or SERVICES:
            log = self.folder / f"{name}-{len(self.replicas)}.log"
            started.append(Replica(name, log, self.environment(**variables)))
            self.replicas.append(started[-1])
        for replica in started if wait else ():
            replica.wait_until_ready()
        return started

    def running(self, name=None):
        return [each for each in self.replicas if name in (None, each.name) and each.process.poll() is None]

    @property
    def gateway(self):
        return f"http://127.0.0.1:{self.running('gateway')[0].wait_until_ready()['port']}"

    def api(self, path, body=None):
        """Asks the gateway, with POST if there is a body."""
        headers = {"Authorization": f"Bearer {self.variables['TOKEN']}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(urllib.request.Request(self.gateway + path, data, headers), timeout=60) as answer:
            return json.load(answer)

    def submit(self, url, name, **options):
        """The new job's id."""
        return self.api("/v1/jobs", {"urls": [url], "name": name, **options})["id"]

    def job(self, job_id):
        return self.api(f"/v1/jobs/{job_id}")

    def wait(self, job_id, seconds=90):
        """The job's status once it has ended."""

        def ended():
            time.sleep(0.05)
            job = self.job(job_id)
            return job["state"] in ("published", "failed", "cancelled") and job

        return wait_until(ended, f"the end of job {job_id}; see {self.folder}", seconds)

    def command(self, *arguments, **variables):
        """Runs a client command to its end, in the cluster's folder."""
        environment = self.environment(GATEWAY=self.gateway, **variables)
        return subprocess.run(
            [COMMAND, *map(str, arguments)], env=environment, cwd=self.folder, capture_output=True, text=True
        )

    def artifacts(self, name):
        """As `Output.artifacts`."""
        site = self.store.at(f"sites/{name}/")
        return {key: site.read(key) for key, _ in site.sizes() if key not in ("summary.json", "manifest.jsonl")}

    def keys(self, prefix):
        return sorted(key for key, _ in self.store.sizes(prefix))

    def records(self):
        """Every Kafka record so far, but for dead letters."""

        async def read():
            async with AIOKafkaConsumer(bootstrap_servers=self.variables["KAFKA"], auto_offset_reset="earliest") as bus:
                topics = [topic for topic in await bus.topics() if topic.startswith(self.variables["KAFKA_PREFIX"])]
                count = int(self.variables["KAFKA_PARTITIONS"] or Broker.partitions)
                places = [TopicPartition(topic, n) for topic in topics if "dead" not in topic for n in range(count)]
                bus.assign(places)
                return [await bus.getone() for _ in range(sum((await bus.end_offsets(places)).values()))]

        return run(read())


@pytest.fixture
def cluster(tmp_path, kafka, bucket):
    """No service runs until `cluster.start()`."""
    with Cluster(tmp_path, kafka, bucket) as made:
        yield made
