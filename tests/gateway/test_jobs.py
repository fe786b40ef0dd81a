import os

import pytest

from sitemill.gateway import filing, jobs
from sitemill.gateway.recent import Recent
from sitemill_shared.messages import JobCancelled
from sitemill_shared.progress import Phase
from sitemill_shared.reasons import Ending
from sitemill_shared.store.s3 import S3Store
from sitemill_shared.summary import JobResult
from tests.support.cluster import wait_until
from tests.support.gateway import LoneGateway


def state(gateway, job):
    status = gateway.get(f"/v1/jobs/{job.id}")
    return status["state"], status["error"]


@pytest.mark.parametrize(
    ("report", "expected"),
    [
        ({"phase": Phase.QUEUED, "age": 900}, ("queued", None)),
        ({"age": 20}, ("running", None)),
        ({"age": 61}, ("stalled", None)),
        ({"stalled": True}, ("stalled", None)),
        ({"phase": Phase.WRITING, "age": 900}, ("running", None)),
        ({"error": "No room."}, ("failed", "No room.")),
    ],
)
def test_a_report_gives_the_state(gateway, report, expected):
    job = gateway.submit()
    gateway.report(job, **report)
    assert state(gateway, job) == expected


@pytest.mark.parametrize(
    ("ending", "expected"), [("refused", "failed"), ("failed", "failed"), ("cancelled", "cancelled")]
)
def test_a_result_beats_the_report(gateway, ending, expected):
    job = gateway.submit()
    gateway.report(job)
    gateway.board.post_result(JobResult(job, Ending(ending), "Why."))
    assert state(gateway, job) == (expected, "Why.")


def test_a_job_that_nobody_took_is_sent_again(gateway, monkeypatch):
    lost, taken = gateway.submit(auth="me:pass"), gateway.submit()
    gateway.report(taken, Phase.QUEUED)
    gateway.get("/v1/jobs")
    assert len(gateway.outbox.sent) == 2
    monkeypatch.setattr(jobs, "RESEND_SECONDS", 0)
    gateway.get("/v1/jobs")
    assert [(sent.job, sent.credentials) for sent in gateway.outbox.sent[2:]] == [
        (lost, gateway.outbox.sent[0].credentials)
    ]


def test_cancelling(gateway):
    job, failed = gateway.submit(), gateway.submit()
    gateway.board.post_result(JobResult(failed, Ending.FAILED, "Why."))
    asked = [job.id, failed.id, "20200101-000000000-00000000", "..%2F.."]
    assert [gateway.ask("POST", f"/v1/jobs/{id}/cancel").status for id in asked] == [202, 409, 404, 404]
    assert gateway.outbox.sent[2:] == [JobCancelled(job)]


def test_jobs_are_listed_newest_first_in_pages_on_s3(bucket):
    with LoneGateway.over(S3Store.from_url(bucket, patience=30)) as gateway:
        submitted = [gateway.submit("ab"[: 1 + n % 2]) for n in range(7)]
        for name in ("", "a"):
            listed = walk(gateway, f"/v1/jobs?name={name}")
            assert listed == sorted((job.id for job in submitted if name in ("", job.name)), reverse=True)


def walk(gateway, path):
    listed, after = [], ""
    while after is not None:
        page = gateway.get(f"{path}&limit=2&after={after}")
        listed += [job["id"] for job in page["jobs"]]
        after = page["next"]
    return listed


def test_jobs_are_filtered_by_state_before_and_after_they_are_filed(bucket, monkeypatch):
    with LoneGateway.over(S3Store.from_url(bucket, patience=30)) as gateway:
        states = {}
        for n, ending in enumerate(["failed", "failed", None, "cancelled", "cancelled", "failed", "cancelled", None]):
            job = gateway.submit("ab"[n % 2])
            states[job] = ending or "queued"
            if ending:
                gateway.board.post_result(JobResult(job, Ending(ending)))

        def check():
            for name, wanted in [("", "failed"), ("", "queued,cancelled"), ("", "published"), ("b", "failed")]:
                expected = [job.id for job, state in states.items() if state in wanted and name in ("", job.name)]
                assert walk(gateway, f"/v1/jobs?name={name}&state={wanted}") == sorted(expected, reverse=True)

        check()
        gateway.stop()
        monkeypatch.setattr(filing, "_AT_A_TIME", 3)
        gateway.start()
        wait_until(lambda: len(gateway.store.keys("index/1/open/")) == 2, "the ended jobs to be filed")
        check()
        assert len(gateway.get("/v1/jobs?state=failed&limit=3")["jobs"]) == 1  # the two open jobs, and no other state's


def test_sites_are_listed_by_name_with_their_newest_job(bucket):
    with LoneGateway.over(S3Store.from_url(bucket, patience=30)) as gateway:
        newest = {name: gateway.submit(name).id for name in ["docs", "a", "docs-old", "docs.v2", "docs", "z", "do"]}
        for prefix in ("", "docs", "do", "m"):
            expected = [newest[name] for name in sorted(newest) if name.startswith(prefix)]
            assert walk(gateway, f"/v1/sites?prefix={prefix}") == expected


def test_a_store_that_denies_writes_fails_a_silent_job_and_refuses_new_ones(bucket, monkeypatch):
    with LoneGateway.over(S3Store.from_url(bucket, patience=30)) as gateway:
        job = gateway.submit()
        gateway.report(job, age=10)
        assert state(gateway, job) == ("running", None)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", os.environ["SITEMILL_TEST_READER_KEY_ID"])
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", os.environ["SITEMILL_TEST_READER_SECRET"])
    with LoneGateway.over(S3Store.from_url(bucket, patience=30)) as gateway:
        now, cause = state(gateway, job)
        assert (now, "denied" in cause) == ("failed", True)
        reply = gateway.ask("POST", "/v1/jobs", {"urls": "site.test"})
        assert (reply.status, "denied" in reply.json["error"], gateway.outbox.sent) == (503, True, [])


@pytest.mark.parametrize("query", ["limit=0", "limit=1001", "limit=x", "name=../x", "after=1", "lmit=1", "state=done"])
def test_a_bad_parameter_is_named(gateway, query):
    reply = gateway.ask("GET", f"/v1/jobs?{query}")
    assert (reply.status, reply.json["field"]) == (422, query.partition("=")[0])


def test_the_cache_drops_what_was_used_longest_ago():
    cache = Recent(4)
    for key in "abac":
        cache.put(key, b"12")
    assert list(map(cache.get, "abc")) == [b"12", None, b"12"]
