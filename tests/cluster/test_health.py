"""/healthz and /readyz. test_faults.py has them follow backends that are lost."""

import asyncio
import signal
import time

from sitemill.runtime import health
from sitemill.runtime.loop import run
from sitemill.runtime.metrics_port import open_metrics_port
from sitemill_shared.logs import Log
from sitemill_shared.metrics import Metrics
from tests.support.answers import page
from tests.support.cluster import ask_port, wait_until


def test_a_draining_service_is_alive_and_not_ready(cluster, web):
    answered = []
    site = web.site({"/": lambda request: wait_until(lambda: answered, "the test") and page("Slow")})
    fetcher, *_ = cluster.start("fetcher", "discovery", "gateway")
    cluster.submit(site.url(), "slow")
    site.wait_for("/")
    wait_until(lambda: fetcher.ask("/readyz") == (200, "ok\n"), "readiness")
    fetcher.process.send_signal(signal.SIGTERM)
    wait_until(lambda: fetcher.ask("/readyz") == (503, "draining\n"), "the drain")
    assert fetcher.ask("/healthz")[0] == 200
    answered.append(True)
    assert fetcher.process.wait(30) == 0


def test_a_missing_bucket_is_not_ready_and_a_port_in_use_is_named(cluster):
    (first,) = cluster.start("fetcher", wait=False, STORE="s3://no-such-bucket/prefix")
    (second,) = cluster.start("fetcher", wait=False, METRICS_PORT=str(first.metrics_port))
    assert second.process.wait(60) == 1
    (failure,) = second.events()
    assert f"port {first.metrics_port} of 127.0.0.1: Address already in use. SITEMILL_METRICS_PORT" in failure["cause"]
    first.wait_for("waiting for the store")
    wait_until(lambda: first.ask("/readyz") == (503, "store is unavailable\n"), "Kafka alone to answer")
    assert (first.ask("/healthz")[0], first.ask("/")[0]) == (200, 404)


def test_liveness_fails_while_the_event_loop_is_stuck(monkeypatch):
    monkeypatch.setattr(health, "STUCK_SECONDS", 1.0)

    async def get_stuck():
        metrics = Metrics("fetcher")
        port = open_metrics_port("127.0.0.1", 0, health.Health(metrics, Log()), metrics.registry)
        time.sleep(1.1)
        status, cause = ask_port(port, "/healthz")
        assert (status, "event loop" in cause) == (503, True)
        assert 'sitemill_live{role="fetcher"} 0.0' in ask_port(port, "/metrics")[1]
        await asyncio.to_thread(wait_until, lambda: ask_port(port, "/healthz")[0] == 200, "the loop's next beat", 20)

    run(get_stuck())
