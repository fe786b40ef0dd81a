"""docker-compose.yml, as `docker compose config` prints it."""

import json
import os
import re
import time

import pytest

from tests.deploy.containers import moved
from tests.deploy.programs import ROOT, attempt, lacking, output, program
from tests.support.answers import linked
from tests.support.cluster import SERVICES
from tests.support.output import Output

TOKEN = ["with-secrets", "printenv", "SITEMILL_TOKEN"]


def configuration(**variables):
    files = ["--file", ROOT / "docker-compose.yml", "--env-file", os.devnull]
    done = attempt("docker-compose", *files, "config", "--format", "json", **variables)
    assert done.stderr == ""
    return json.loads(output(done))["services"]


def command_of(service):
    return service["entrypoint"] + (service.get("command") or [])


def test_only_the_gateway_is_published_and_on_loopback():
    ports = [(name, port["host_ip"]) for name, service in configuration().items() for port in service.get("ports", [])]
    assert ports == [("gateway", "127.0.0.1")]


def test_every_build_names_a_stage_of_the_dockerfile():
    stages = re.findall(r"^FROM \S+ AS (\S+)", (ROOT / "deploy/Dockerfile").read_text(), re.MULTILINE)
    services = configuration(SITEMILL_FETCHER_TARGET="browser")
    assert {service["build"]["target"] for service in services.values() if "build" in service} < set(stages)
    assert [name for name in SERVICES if services[name]["build"]["target"] == "browser"] == ["fetcher"]


def test_secrets_are_made_once_differ_between_volumes_and_yield_to_the_users_own(containers, tmp_path):
    def token(volume, **variables):
        (tmp_path / volume).mkdir(exist_ok=True)
        services = moved(configuration(**variables), {"/secrets": tmp_path / volume})
        output(containers.run(command_of(services["secrets"]), services["secrets"]["environment"]))
        return output(containers.run(TOKEN, services["gateway"]["environment"])).strip()

    first = token("one")
    assert re.fullmatch("[0-9a-f]{48}", first)
    assert token("one") == first != token("two")
    assert token("one", SITEMILL_TOKEN="my own") == "my own"


class Project:
    """Starts services as Compose would: each after what it depends on, and until its own health check passes."""

    def __init__(self, containers, backends):
        folder = containers.folder
        for name in ("kafka", "s3", "secrets"):
            (folder / name).mkdir()
        try:
            kafka, self.s3 = backends.kafka.Kafka(folder / "kafka"), backends.s3.S3(folder / "s3")
        except backends.programs.Unavailable as error:
            lacking(str(error))
        self._java = kafka.command[: kafka.command.index("kafka.Kafka")]
        self._containers, self._free_port, self._done = containers, backends.programs.free_port, set()
        broker = self._free_port()
        moves = {
            "kafka:9092": f"127.0.0.1:{broker}",
            "seaweedfs:": "127.0.0.1:",
            "0.0.0.0": "127.0.0.1",
            "9092": broker,
            "9093": self._free_port(),
            "8333": self.s3.variables["AWS_ENDPOINT_URL"].rpartition(":")[2],
            "8080": self._free_port(),
            "/var/lib/kafka/data": folder / "kafka/log",
            "/data": folder / "s3/data",
            "/secrets": folder / "secrets",
        }
        parts = ("entrypoint", "command", "environment", "healthcheck", "depends_on")
        self.services = {
            name: {part: moved(service[part], moves) for part in parts if service.get(part)}
            for name, service in configuration(SITEMILL_ALLOW_NETWORKS="127.0.0.0/8").items()
        }
        self.services["gateway"]["command"] += ["--host", "127.0.0.1"]

    def up(self, *names):
        checks = [self._start(name) for name in names]
        for name, check in zip(names, checks, strict=True):
            self._wait_until_healthy(name, check)

    def _start(self, name):
        service = self.services[name.partition("-")[0]]
        self.up(*service.get("depends_on", {}).keys() - self._done)
        self._done.add(name)
        environment = dict(service.get("environment", {}))
        if "SITEMILL_METRICS_PORT" in environment:
            environment["SITEMILL_METRICS_PORT"] = str(self._free_port())
        command = {"kafka": self._kafka, "seaweedfs": self._seaweedfs}.get(name, command_of)(service)
        if "healthcheck" not in service:
            output(self._containers.run(command, environment))
            return None
        self._containers.start(name, command, environment)
        kind, *check = service["healthcheck"]["test"]
        assert kind == "CMD"
        return check, environment

    def _wait_until_healthy(self, name, check):
        if check:
            self._containers.wait_for(name, lambda: time.sleep(0.3) or self._containers.run(*check).returncode == 0)

    def _kafka(self, service):
        """The image's own start: Kafka's wrapper turns the variables into properties, and formats the data folder."""
        given, final = (self._containers.folder / "kafka" / name for name in ("given", "final"))
        given.mkdir()
        final.mkdir()
        wrapper = ["kafka.docker.KafkaDockerWrapper", "setup", "-D", given, "-M", given, "-F", final]
        output(self._containers.run([*self._java, *wrapper], service["environment"]))
        return [*self._java, "kafka.Kafka", final / "server.properties"]

    def _seaweedfs(self, service):
        addresses = [flag for flag in self.s3.command if re.match(r"-\w+\.(port|port\.grpc|localSocket)=", flag)]
        return [self.s3.command[0], "-logtostderr", *service["command"], *addresses]


@pytest.fixture
def project(containers, backends):
    program("curl")
    made = Project(containers, backends)
    yield made
    for path in made.s3.litter:
        path.unlink(missing_ok=True)


def test_the_images_are_the_versions_that_the_tests_run(backends):
    services = configuration()
    assert services["kafka"]["image"].endswith(f":{backends.kafka.VERSION}")
    assert services["seaweedfs"]["image"].endswith(f":{backends.s3.VERSION}")


@pytest.mark.timeout(240)
def test_the_whole_project_with_three_fetchers_finishes_a_crawl(project, containers, web, tmp_path):
    site = web.site(linked("/a", "/b"))
    project.up(*SERVICES, "fetcher-2", "fetcher-3")

    def in_gateway(*words, **variables):
        return containers.run(["with-secrets", *words], project.services["gateway"]["environment"] | variables)

    output(in_gateway("sitemill", "submit", site.url(), "--name", "site", "--header", "X-Key: sealed", "--wait"))
    output(in_gateway("sitemill", "pull", "site", "-o", "pulled"))
    assert {"index.md", "a.md", "b.md", "llms.txt"} < Output(tmp_path / "pulled").artifacts.keys()
    assert site.asked("/a")[0].headers["x-key"] == "sealed"

    bucket = project.services["bucket"]
    output(containers.run(command_of(bucket), bucket["environment"]))  # as at a second start
    wrong_key = containers.run(command_of(bucket), bucket["environment"] | {"AWS_SECRET_ACCESS_KEY": "wrong"})
    assert "SignatureDoesNotMatch" in wrong_key.stderr
    assert in_gateway("sitemill", "status", SITEMILL_TOKEN="wrong").returncode == 1
    assert containers.stop([*SERVICES, "fetcher-2", "fetcher-3"], seconds=30) == {0}
