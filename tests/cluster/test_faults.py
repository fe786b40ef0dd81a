"""A crawl ends with the same bytes, and keeps its manners, whatever happens to the cluster."""

import os
import signal

import pytest

from tests.support.answers import Answer, linked, page
from tests.support.cluster import Cluster, wait_until
from tests.support.ordeals import Ordeal, least_gap_with_a_joining_fetcher
from tests.support.tangled import tangled_routes

pytestmark = pytest.mark.timeout(300)


@pytest.fixture
def site(web):
    return web.site(tangled_routes(2, pages=800))


@pytest.fixture
def clean(site, crawl):
    return crawl(site, depth="unlimited").artifacts


def test_each_service_is_killed(cluster, site, clean):
    cluster.start()
    ordeal = Ordeal(cluster, site)
    for share, names in [(0.2, ["fetcher", "aggregator"]), (0.6, ["discovery", "converter", "gateway"])]:
        ordeal.reach(share)
        for name in names:
            ordeal.kill(name)
    ordeal.kill_while_publishing()
    artifacts, requests_a_page = ordeal.end()
    assert artifacts == clean
    assert requests_a_page <= 1.3


def test_each_service_drains_on_sigterm(cluster, site, clean):
    cluster.start()
    ordeal = Ordeal(cluster, site)
    for share, name in [(0.1, "fetcher"), (0.3, "converter"), (0.5, "aggregator"), (0.7, "discovery")]:
        ordeal.reach(share)
        assert ordeal.kill(name, signal.SIGTERM) == 0
    assert ordeal.end()[0] == clean
    assert ordeal.kill("gateway", signal.SIGTERM) == 0
    assert [line for replica in cluster.replicas for line in replica.events() if line["level"] == "error"] == []


def test_a_fetcher_is_frozen_and_thawed(cluster, site, clean):
    cluster.start()
    ordeal = Ordeal(cluster, site)
    ordeal.reach(0.3)
    ordeal.freeze_a_fetcher()
    assert ordeal.end()[0] == clean


def expect_readiness(cluster, status, text):
    """Waits until every service's /readyz says so, and requires each to be alive all the while."""
    for replica in cluster.replicas:

        def agrees(replica=replica):
            assert replica.ask("/healthz") == (200, "ok\n")
            return replica.ask("/readyz") == (status, text)

        wait_until(agrees, f"{text!r} from the {replica.name}")


def test_services_wait_for_lost_backends_alive_and_not_ready(own_backends, tmp_path, site, clean):
    backends = own_backends("kafka", "s3")
    with Cluster(tmp_path, backends.kafka, backends.bucket) as cluster:
        with backends.lost("s3"), backends.lost("kafka"):
            for replica in cluster.start(wait=False):
                replica.wait_for("waiting for Kafka")
            expect_readiness(cluster, 503, "kafka is unavailable\nstore is unavailable\n")
        expect_readiness(cluster, 200, "ok\n")
        ordeal = Ordeal(cluster, site)
        for share, name, backend in [(0.2, "kafka", "kafka"), (0.7, "s3", "store")]:
            ordeal.reach(share)
            with backends.lost(name):
                expect_readiness(cluster, 503, f"{backend} is unavailable\n")
                assert cluster.replicas[0].metric("sitemill_backend_up", backend=backend) == 0
            expect_readiness(cluster, 200, "ok\n")
        assert ordeal.end()[0] == clean
        assert len(cluster.running()) == 5


def test_a_crawl_delay_holds_across_jobs_and_fetchers(cluster, web):
    cluster.start()
    site = web.site(linked(*(f"/{n}" for n in range(12))))
    assert least_gap_with_a_joining_fetcher(cluster, site, 0.3) >= 0.29


def test_a_page_slower_than_the_group_timeout_is_fetched_once(cluster, web):
    cluster.start()
    site = web.site(linked("/slow") | {"/slow": Answer(page("Slow"), delay=11)})
    assert cluster.wait(cluster.submit(site.url(), "slow", timeout=20))["summary"]["statuses"] == {"saved": 2}
    assert len(site.asked("/slow")) == 1


@pytest.mark.parametrize("denied", ["discovery", "aggregator"])
def test_a_store_that_denies_writes_fails_the_job_and_the_earlier_output_stands(cluster, web, monkeypatch, denied):
    site = web.site(linked("/a"))
    cluster.start()
    cluster.wait(cluster.submit(site.url(), "site"))
    before, site.routes["/a"] = cluster.artifacts("site"), page("Changed")
    cluster.running(denied)[0].end(signal.SIGTERM)
    with monkeypatch.context() as read_only:
        read_only.setenv("AWS_ACCESS_KEY_ID", os.environ["SITEMILL_TEST_READER_KEY_ID"])
        read_only.setenv("AWS_SECRET_ACCESS_KEY", os.environ["SITEMILL_TEST_READER_SECRET"])
        cluster.start(denied)
    job = cluster.wait(cluster.submit(site.url(), "site"))
    assert (job["state"], "denied" in job["error"].lower()) == ("failed", True)
    assert cluster.artifacts("site") == before
    assert wait_until(lambda: len(cluster.running()) == 5, "all services to be alive")
