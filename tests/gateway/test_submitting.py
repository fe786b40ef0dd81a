import base64
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from sitemill.gateway import jobs
from sitemill.gateway.openapi import ROUTES
from sitemill_shared.messages import JobCancelled, JobSubmitted
from sitemill_shared.options import DECLARED
from tests.support.cluster import wait_until

LOCAL = [name for name, declared in DECLARED.items() if declared.local]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def everything_kept(gateway):
    stored = [gateway.store.read(key) for key, _ in gateway.store.sizes()]
    return repr([stored, gateway.events, gateway.outbox.sent])


@pytest.mark.parametrize("token", [None, "wrong", "the-gateway-toke", "é"])
def test_without_the_token_the_api_is_not_served(gateway, token):
    asked = [(route.method, route.path) for route in ROUTES] + [("GET", "/nothing"), ("GET", "/healthz/../v1/jobs")]
    assert {gateway.ask(method, path, token=token).status for method, path in asked} == {401}
    assert gateway.ask("GET", "/healthz", token=token).status == 200


def test_a_job_is_stored_and_sent(gateway):
    job = gateway.ask("POST", "/v1/jobs", {"urls": "http://Site.test:81/docs", "depth": 1, "retries": None}).json
    assert (job["name"], job["state"]) == ("site.test-81", "queued")
    assert job["options"] == {"urls": ["http://site.test:81/docs"], "depth": 1}
    assert [(type(sent), sent.job.id) for sent in gateway.outbox.sent] == [(JobSubmitted, job["id"])]
    assert gateway.get(f"/v1/jobs/{job['id']}") == job


@pytest.mark.parametrize(
    ("field", "value"),
    [
        *[(name, "/etc/hostname") for name in LOCAL],
        *[("urls", value) for value in ("/tmp", " ./", ["site.test", "/"], "file:///tmp", [], 7, {"a": 1}, [None])],
        *[("name", value) for value in ("..", "a/b", "A", "", "a\n", "a" * 101, 3)],
        ("depth", -1),
        ("dept", 1),
        ("on_page", "print(1)"),
        ("renderer", "os.system"),
        ("content_selector", "a[["),
    ],
)
def test_a_bad_field_is_named_and_nothing_is_accepted(gateway, field, value):
    site = {"urls": "site.test", field: value}
    one = gateway.ask("POST", "/v1/jobs", site)
    many = gateway.ask("POST", "/v1/jobs/batch", {"sites": [{"urls": "other.test"}, site]})
    assert (one.status, one.json["field"], many.status, many.json["field"]) == (422, field, 422, f"sites[1].{field}")
    assert (gateway.outbox.sent, list(gateway.store.sizes())) == ([], [])


@pytest.mark.parametrize(
    ("body", "status", "field"),
    [
        (b"", 400, "body"),
        (b"[]", 400, "body"),
        (b'{"urls": "\xff"}', 400, "body"),
        (b'{"urls": ' + b"[" * 100_000, 400, "body"),
        (b" " * (4 * 2**20 + 1), 413, "body"),
        ({"urls": "site.test", "description": "x" * 2**18}, 413, "description"),
    ],
    ids=range(6),
)
def test_a_bad_body_is_refused(gateway, body, status, field):
    reply = gateway.ask("POST", "/v1/jobs", body)
    assert (reply.status, reply.json["field"]) == (status, field)


def test_a_batch_shares_options_but_no_names_or_secrets(gateway):
    sites = [{"urls": "a.test"}, {"urls": "b.test", "depth": 2}]
    accepted = gateway.ask("POST", "/v1/jobs/batch", {"sites": sites, "depth": 1}).json["jobs"]
    assert [(job["name"], job["options"]["depth"]) for job in accepted] == [("a.test", 1), ("b.test", 2)]
    for body, field in [
        ({"sites": [*sites, {"urls": "a.test/docs"}]}, "sites[2].name"),
        ({"sites": sites, "depth": "x"}, "depth"),
        ({"sites": sites, "auth": "me:pass"}, "auth"),
        ({"sites": ["a.test"]}, "sites[0]"),
        ({"sites": []}, "sites"),
    ]:
        assert gateway.ask("POST", "/v1/jobs/batch", body).json["field"] == field
    assert len(gateway.outbox.sent) == 2


def test_secrets_travel_only_sealed(gateway):
    job = gateway.submit(urls="https://me:hunter2@site.test", header={"X-Key": "hunter3"})
    basic = base64.b64encode(b"me:hunter2").decode()
    assert gateway.seal.open(gateway.outbox.sent[0].credentials) == [
        ("X-Key", "hunter3"),
        ("Authorization", f"Basic {basic}"),
    ]
    seen = everything_kept(gateway) + repr(gateway.get(f"/v1/jobs/{job.id}"))
    assert "hunter" not in seen
    assert basic not in seen


@pytest.mark.parametrize(
    "given",
    [
        {"urls": "https://me:hunter2/x@site.test"},
        {"urls": [["https://me:hunter2@site.test"]]},
        {"sitemap": "//me:hunter2@site.test/map.xml"},
        {"exclude": "https://me:hunter2@site.test/*"},
        {"origin": "https://me:hunter2@site.test"},
        {"header": "hunter2"},
        {"auth": ["hunter2"]},
        {"proxy": "http://me:hunter2@proxy.test"},
        {"Authorization: hunter2": 1},
    ],
)
def test_a_refusal_quotes_no_secret(gateway, given):
    reply = gateway.ask("POST", "/v1/jobs", {"urls": "site.test", **given})
    assert reply.status == 422
    assert "hunter2" not in reply.body.decode() + everything_kept(gateway)


def test_a_malformed_header_is_neither_quoted_nor_logged(gateway, caplog):
    with socket.create_connection(("127.0.0.1", gateway.port)) as connection:
        connection.sendall(b"GET /v1/jobs HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer hunter2\r\r\n\r\n")
        with connection.makefile("rb") as stream:
            answer = stream.read().decode()
    assert (answer.split()[1], "hunter2" in answer + caplog.text) == ("400", False)


def test_a_request_under_way_is_answered_before_the_gateway_stops(gateway):
    gateway.outbox.down = True
    with ThreadPoolExecutor() as threads:
        submitting = threads.submit(gateway.submit)
        wait_until(lambda: gateway.outbox.sent, "the job to be sent")
        threads.submit(gateway.stop)
        wait_until(lambda: not listens(gateway.port), "the port to close")
        gateway.outbox.down = False
        assert submitting.result().name == "docs"


def test_secrets_are_refused_without_a_key(gateway):
    gateway.stop()
    gateway.seal = None
    gateway.start()
    for field, value in {"auth": "me:pass", "header": "A: b", "urls": "https://me:pass@site.test"}.items():
        problem = gateway.ask("POST", "/v1/jobs", {"urls": "site.test", field: value}).json
        assert (problem["field"], "SITEMILL_SECRET_KEY" in problem["error"]) == (field, True)


def test_a_job_that_kafka_did_not_take_is_withdrawn(gateway, monkeypatch):
    monkeypatch.setattr(jobs, "ACKNOWLEDGE_SECONDS", 0.05)
    monkeypatch.setattr(jobs, "RESEND_SECONDS", 0)
    gateway.outbox.down = True
    reply = gateway.ask("POST", "/v1/jobs", {"urls": "site.test"})
    assert (reply.status, "Kafka" in reply.json["error"]) == (503, True)
    assert [job["state"] for job in gateway.get("/v1/jobs")["jobs"]] == ["cancelled"]
    assert list(map(type, gateway.outbox.sent)) == [JobSubmitted, JobCancelled, JobCancelled]


def test_the_openapi_document_follows_the_options(gateway):
    document = gateway.get("/v1/openapi.json")
    schemas = document["components"]["schemas"]
    assert schemas["Site"]["properties"].keys() == {"name", *DECLARED} - set(LOCAL)
    assert schemas["Site"]["properties"]["depth"]["default"] == 3
    assert {part.split("'")[0] for part in str(document).split("#/components/schemas/")[1:]} == schemas.keys()
    assert sum(map(len, document["paths"].values())) == len(ROUTES)
