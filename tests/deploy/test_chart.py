"""The chart's values, and what they render."""

import pytest
import yaml

from sitemill_shared import __version__
from tests.deploy.chart import CHART, EVERY_OPTION, helm, pod_of, render
from tests.deploy.programs import output
from tests.support.cluster import SERVICES


def container(objects, service):
    return pod_of(objects["Deployment", service])["spec"]["containers"][0]


@pytest.mark.parametrize("values", [None, {}, EVERY_OPTION], ids=["defaults", "example", "every option"])
def test_lint_passes(values):
    assert "0 chart(s) failed" in output(helm("lint", "--strict", CHART, values=values))


def test_the_default_tag_is_this_version():
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == __version__


def test_all_missing_values_are_named_at_once():
    done = helm("template", "farm", CHART)
    assert done.returncode == 1
    for name in ("image.repository", "kafka.brokers", "store.url", "auth.existingSecret"):
        assert f"{name} is required" in done.stderr


@pytest.mark.parametrize(
    ("setting", "name"),
    [
        ("kafka.brokers={kafka}", "kafka.brokers"),
        ("kafka.sasl.mechanism=GSSAPI", "kafka.sasl.mechanism"),
        ("kafka.tls.ca.existingSecret=ca", "kafka.tls.enabled"),
        ("store.url=https://bucket", "store.url"),
        ("image.repository=sitemill:latest", "image.repository"),
        ("fetcher.replicas=many", "fetcher.replicas"),
        ("fetcher.replica=3", "'replica'"),
        ("fetcher.workers=3", "fetcher.workers"),
        ("converter.resources.limits.memory=2GB", "converter.resources.limits.memory"),
        ("allowNetworks={intranet}", "allowNetworks"),
        ("ingress.host=", "ingress.host"),
        ("serviceAccount.create=false", "serviceAccount.name"),
        ("keda.enabled=true,keda.converter.maxReplicas=1", "keda.converter.maxReplicas"),
        ("recrawls.nightly.schedule=often", "recrawls.nightly.schedule"),
        (f"recrawls.{'n' * 31}.schedule=@daily,recrawls.{'n' * 31}.sites[0].url=a.test", f"recrawls.{'n' * 31}"),
    ],
)
def test_a_wrong_value_is_named(setting, name):
    done = helm("template", "farm", CHART, "--set", setting, values={})
    assert done.returncode == 1
    assert name in done.stderr.replace("/", ".")


def test_a_service_gets_only_the_secrets_that_it_reads():
    objects = render({})
    names = {service: {each["name"] for each in container(objects, service)["env"]} for service in SERVICES}
    assert {service for service in SERVICES if "SITEMILL_TOKEN" in names[service]} == {"gateway"}
    assert {service for service in SERVICES if "SITEMILL_SECRET_KEY" in names[service]} == {"gateway", "fetcher"}


def test_a_services_own_settings_add_to_the_common_ones():
    objects = render(EVERY_OPTION)
    fetcher, converter = container(objects, "fetcher"), container(objects, "converter")
    assert [each["name"] for each in fetcher["env"][-2:]] == ["COMMON", "OWN"]
    assert converter["env"][-1]["name"] == "COMMON"
    assert fetcher["image"] == f"example.com/sitemill-browser:{__version__}"
    assert converter["image"] == f"registry.example.com/sitemill@{EVERY_OPTION['image']['digest']}"


def test_an_upgrade_leaves_the_replicas_that_keda_scales_alone():
    objects = render({"keda": {"enabled": True}})
    assert [name for name in SERVICES if "replicas" not in objects["Deployment", name]["spec"]] == ["converter"]
    assert [name for kind, name in objects if kind == "ScaledObject"] == ["converter"]


def test_the_network_policy_opens_the_backends_ports_and_the_sites_to_the_fetcher_alone():
    objects = render({"store": {"endpoint": "http://store.example.com:8333"}, "allowNetworks": ["10.1.0.0/16"]})
    for service in SERVICES:
        rules = objects["NetworkPolicy", service]["spec"]["egress"]
        assert {port["port"] for rule in rules for port in rule.get("ports", [])} == {53, 9092, 8333}
        anywhere = [peer["ipBlock"]["cidr"] for rule in rules if "ports" not in rule for peer in rule["to"]]
        assert anywhere == (["0.0.0.0/0", "2000::/3", "10.1.0.0/16"] if service == "fetcher" else [])
