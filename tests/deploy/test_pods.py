"""The chart's rendered pods, run as processes on real Kafka and S3."""

import os
import uuid
from pathlib import Path

from sitemill.runtime.loop import run
from sitemill_shared.bus.kafka.broker import Broker
from sitemill_shared.store.s3 import S3Store
from tests.deploy.chart import pod_of, render
from tests.deploy.containers import ENTRYPOINT, moved, status
from tests.deploy.programs import lacking, output
from tests.support.answers import linked
from tests.support.cluster import SERVICES


def realise(workload, sources, folder, moves):
    """What a kubelet makes of a pod: its container, command and variables, with its mounts below `folder`."""
    pod = pod_of(workload)["spec"]
    (container,) = pod["containers"]
    for mount in container["volumeMounts"]:
        (volume,) = [volume for volume in pod["volumes"] if volume["name"] == mount["name"]]
        if "emptyDir" not in volume:
            place = folder / mount["name"]
            place.mkdir(exist_ok=True)
            source = volume.get("secret") or volume["configMap"]
            data = sources[source.get("secretName") or source["name"]]
            for item in source.get("items") or [{"key": key, "path": key} for key in data]:
                (place / item["path"]).write_text(data[item["key"]])
            moves = moves | {mount["mountPath"]: place}

    def value_of(variable):
        if "value" in variable:
            return variable["value"]
        reference = variable["valueFrom"]["secretKeyRef"]
        return sources[reference["name"]][reference["key"]]

    container = moved(container, moves)
    command = container.get("command", ENTRYPOINT) + container["args"]
    return container, command, {variable["name"]: value_of(variable) for variable in container["env"]}


def passes(container, probe):
    request = container[probe]["httpGet"]
    (port,) = [port["containerPort"] for port in container["ports"] if port["name"] == request["port"]]
    return status(port, request["path"]) == 200


async def topics_and_groups(kafka):
    async with Broker(kafka).admin() as admin:
        return await admin.list_topics(), [group for group, *_ in await admin.list_consumer_groups()]


def test_the_pods_finish_a_crawl_that_the_cron_job_submits(containers, backends, web, kafka, bucket, tmp_path):
    secure = os.environ.get("SITEMILL_TEST_SECURE_KAFKA") or lacking("no Kafka with SASL and TLS")
    site = web.site(linked("/a,b", "/broken") | {"/broken": 500})
    recrawl = {"sites": [{"url": site.url("/?a,b"), "name": "site"}], "args": ["--retries", 0, "--header", "X-Key: k"]}
    objects = render(
        {
            "kafka": {
                "brokers": [secure],
                "prefix": f"t{uuid.uuid4().hex}.",
                "partitions": 3,
                "tls": {"enabled": True, "ca": {"existingSecret": "kafka"}},
                "sasl": {"existingSecret": "kafka", "mechanism": "SCRAM-SHA-512"},
            },
            "store": {"url": bucket, "endpoint": os.environ["AWS_ENDPOINT_URL"]},
            "allowNetworks": ["127.0.0.0/8"],
            "keda": {"enabled": True, "fetcher": {"enabled": True}},
            "recrawls": {"nightly": recrawl},
        }
    )
    sources = {
        "sitemill-auth": {"token": uuid.uuid4().hex, "secret-key": uuid.uuid4().hex},
        "sitemill-store": os.environ,
        "kafka": {
            "ca.crt": Path(os.environ["SITEMILL_TEST_SECURE_KAFKA_CA"]).read_text(),
            "username": os.environ["SITEMILL_TEST_SECURE_KAFKA_USER"],
            "password": os.environ["SITEMILL_TEST_SECURE_KAFKA_PASSWORD"],
        },
        "farm-sitemill-recrawl-nightly": objects["ConfigMap", "recrawl-nightly"]["data"],
    }
    gateway = {"8080": backends.programs.free_port(), objects["Service", "gateway"]["metadata"]["name"]: "127.0.0.1"}

    started = {}
    for name in SERVICES:
        moves = gateway | {"9090": backends.programs.free_port()}
        started[name], command, environment = realise(objects["Deployment", name], sources, tmp_path, moves)
        containers.start(name, command + (["--host", "127.0.0.1"] if name == "gateway" else []), environment)
    for name, container in started.items():
        for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
            containers.wait_for(name, lambda container=container, probe=probe: passes(container, probe))

    _, command, environment = realise(objects["CronJob", "recrawl-nightly"], sources, tmp_path, gateway)
    output(containers.run(command, environment))
    assert containers.run(command, environment | {"SITEMILL_TOKEN": "wrong"}).returncode == 1
    assert b"# Page 1" in S3Store.from_url(bucket, patience=60).read("sites/site/llms-full.txt")
    assert site.asked("/broken")[0].headers["x-key"] == "k"

    topics, groups = run(topics_and_groups(kafka))
    for name in ("converter", "fetcher"):
        watched = objects["ScaledObject", name]["spec"]["triggers"][0]["metadata"]
        assert watched["topic"] in topics
        assert watched["consumerGroup"] in groups
    grace = pod_of(objects["Deployment", "gateway"])["spec"]["terminationGracePeriodSeconds"]
    assert containers.stop(SERVICES, grace) == {0}
