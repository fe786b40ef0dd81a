"""Jobs on a cluster in good health."""

import base64
import os
import threading

from sitemill_shared.packing import decompress
from tests.support.answers import Answer, in_turn, linked, page
from tests.support.cluster import wait_until
from tests.support.tangled import tangled_routes


def held_until(event, route):
    return lambda request: event.wait(60) and route


def test_a_cluster_writes_the_same_bytes_as_a_local_crawl(web, crawl, running):
    site = web.site(tangled_routes(1))
    local = crawl(site, depth="unlimited")
    assert running.wait(running.submit(site.url(), "same", depth="unlimited"))["state"] == "published"
    assert running.artifacts("same") == local.artifacts
    assert running.store.read("sites/same/manifest.jsonl").decode() == local.read("manifest.jsonl")


def test_a_job_ends_only_after_the_page_that_its_last_slow_page_links(web, running):
    slow = Answer(page("Slow", "/late"), delay=1.5)
    site = web.site(linked("/broken", "/slow") | {"/broken": 500, "/slow": slow, "/late": page("Late")})
    job = running.wait(running.submit(site.url(), "late", retries=1))
    assert job["summary"]["statuses"] == {"saved": 3, "failed": 1}


def test_a_page_too_large_for_kafka_goes_through_the_store_and_is_cleared(web, running):
    links = "".join(f'<a href="https://other.test/{os.urandom(32).hex()}">link {n}</a> ' for n in range(30_000))
    site = web.site({"/": page("Large", "/next", text=links), "/next": page("Next")})
    job = running.wait(running.submit(site.url(), "large"))
    assert (job["summary"]["statuses"], job["summary"]["reasons"]) == ({"saved": 2}, {"other-site": 30_000})
    assert b"link 29999" in running.artifacts("large")["index.md"]
    wait_until(
        lambda: not [key for key in running.keys("") if "/messages/" in key or job["id"] + ".json" in key], "tidying"
    )


def test_jobs_of_one_name_run_in_turn(web, running):
    go = threading.Event()
    site = web.site({"/": in_turn(held_until(go, page("First")), page("Second"))})
    first, second = (running.submit(site.url(), "turns") for _ in range(2))
    site.wait_for("/")
    wait_until(lambda: running.job(first)["state"] == "running", "the first job")
    assert (running.job(second)["state"], len(site.asked("/"))) == ("queued", 1)
    go.set()
    assert running.wait(second)["summary"]["changes"] == {"changed": 1}
    assert b"# Second" in running.artifacts("turns")["index.md"]


def test_a_cancelled_job_changes_nothing_and_leaves_nothing(web, running):
    site = web.site(linked("/a"))
    running.wait(running.submit(site.url(), "cancelled"))
    before, go = running.artifacts("cancelled"), threading.Event()
    site.routes |= {"/": page("Changed", "/held"), "/held": held_until(go, page("Held"))}
    job, queued = (running.submit(site.url(), "cancelled") for _ in range(2))
    site.wait_for("/held")
    for each in (queued, job):
        running.api(f"/v1/jobs/{each}/cancel", {})
        assert running.wait(each)["state"] == "cancelled"
    go.set()
    assert running.artifacts("cancelled") == before
    wait_until(lambda: not [key for key in running.keys("state/") + running.keys("active/") if job in key], "tidying")


def test_another_sites_name_is_refused_before_any_request(web, running):
    running.wait(running.submit(web.site(linked("/a")).url(), "taken"))
    other = web.site(linked("/b"))
    job = running.wait(running.submit(other.url(), "taken"))
    assert (job["state"], "--replace" in job["error"], other.requests) == ("failed", True, [])


def test_a_site_that_is_down_fails_with_the_cause(web, running):
    job = running.wait(running.submit(web.site({"*": 503}).url(), "down", retries=0))
    assert (job["state"], "HTTP 503" in job["error"]) == ("failed", True)


def test_no_secret_is_logged_sent_stored_or_answered_in_clear_text(web, running):
    site = web.site(linked("/a", "/broken") | {"/broken": 500})
    url = site.url().replace("://", "://ann:pass-w0rd@")
    job = running.wait(running.submit(url, "secret", header=["X-Key: head3r-value"], retries=1))
    basic = base64.b64encode(b"ann:pass-w0rd").decode()
    sent = site.asked("/a")[0].headers
    assert (sent["x-key"], sent["authorization"]) == ("head3r-value", f"Basic {basic}")

    records = [record.key + unpacked(record.value) + repr(record.headers).encode() for record in running.records()]
    assert any(site.url("/broken").encode() in record for record in records)
    stored = [running.store.read(key) or b"" for key in running.keys("")]
    logs = [replica.log.read_bytes() for replica in running.replicas]
    answers = [str(answer).encode() for answer in (job, running.api("/v1/jobs"))]
    everything = b"\n".join([*records, *map(unpacked, stored), *logs, *answers])
    for secret in ("head3r-value", "pass-w0rd", basic, running.variables["TOKEN"], running.variables["SECRET_KEY"]):
        assert secret.encode() not in everything


def unpacked(data):
    return decompress(data) if data.startswith(b"\x28\xb5\x2f\xfd") else data
