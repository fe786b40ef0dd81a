"""`sitemill serve` and its settings."""

import os
import subprocess

import pytest

from sitemill.runtime.layout import settle_partitions
from sitemill.runtime.settings import SettingError
from sitemill_shared.logs import Log
from sitemill_shared.store.folder import FolderStore
from tests.support.answers import linked
from tests.support.crawler import COMMAND

SOUND = {
    "KAFKA": "127.0.0.1:1",
    "STORE": "s3://bucket/prefix",
    "TOKEN": "token",
    "METRICS_HOST": "127.0.0.1",
    "METRICS_PORT": "0",
}


@pytest.mark.parametrize(
    ("service", "name", "value"),
    [
        ("discovery", "KAFKA", ""),
        ("discovery", "KAFKA", "http://broker"),
        ("aggregator", "STORE", "/data"),
        ("gateway", "TOKEN", ""),
        ("fetcher", "ALLOW_NETWORKS", "10.0.0.0/8, office"),
        ("converter", "METRICS_PORT", "tcp://10.0.0.1:9090"),
        ("converter", "METRICS_HOST", "everywhere"),
    ],
)
def test_a_bad_variable_is_named_before_any_backend_is_asked(service, name, value):
    environment = os.environ | {f"SITEMILL_{key}": given for key, given in (SOUND | {name: value}).items()}
    done = subprocess.run([COMMAND, "serve", service], env=environment, capture_output=True, text=True)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert f"SITEMILL_{name}" in done.stderr


def test_a_cluster_crawls_over_tls_and_sasl_and_fetches_no_private_address_unasked(cluster, web):
    if "SITEMILL_TEST_SECURE_KAFKA" not in os.environ:
        pytest.skip("this Kafka was not started by deploy/with-backends")
    cluster.variables |= {
        "KAFKA": os.environ["SITEMILL_TEST_SECURE_KAFKA"],
        "KAFKA_CA_FILE": os.environ["SITEMILL_TEST_SECURE_KAFKA_CA"],
        "KAFKA_SASL_MECHANISM": "SCRAM-SHA-512",
        "KAFKA_SASL_USERNAME": os.environ["SITEMILL_TEST_SECURE_KAFKA_USER"],
        "KAFKA_SASL_PASSWORD": os.environ["SITEMILL_TEST_SECURE_KAFKA_PASSWORD"],
        "ALLOW_NETWORKS": "127.0.0.1/32",
    }
    cluster.start()
    allowed, private = web.site(linked("/a")), web.site(linked("/a"), host="127.0.0.2")
    assert cluster.wait(cluster.submit(allowed.url(), "allowed"))["state"] == "published"
    assert "SITEMILL_ALLOW_NETWORKS" in cluster.wait(cluster.submit(private.url(), "private"))["error"]
    assert private.requests == []

    (stranger,) = cluster.start("fetcher", wait=False, KAFKA_SASL_PASSWORD="wr0ng-password")
    stranger.wait_for("waiting for Kafka")
    assert "wr0ng-password" not in stranger.log.read_text()


def test_partitions_added_later_move_no_key(tmp_path):
    store = FolderStore(str(tmp_path), str(tmp_path / "tmp"))
    assert settle_partitions(store, {"fetch": 3}, Log()) == {"fetch": 3}
    assert settle_partitions(store, {"fetch": 6}, Log()) == {"fetch": 3}
    with pytest.raises(SettingError, match="had 3 partitions and now has 2"):
        settle_partitions(store, {"fetch": 2}, Log())
