"""What only a bucket has to get right, on a real S3 server behind a relay that can spoil any request."""

import http.client
import http.server
import math
import os
import random
import threading
from urllib.parse import urlsplit

import boto3
import pytest

from sitemill_shared.errors import OutputError
from sitemill_shared.logs import Log
from sitemill_shared.store import KeyAbsent, StoreUnreachable, clear
from sitemill_shared.store.s3 import S3Store, split_url

MIB = 2**20
LARGE = random.Random(1).randbytes(6 * MIB)
CUT, LOST = "the answer breaks off halfway", "the request is carried out, and its answer lost"


def error(status, code):
    return status, f"<Error><Code>{code}</Code><Message>As the test wanted</Message></Error>"


class Relayed(http.server.BaseHTTPRequestHandler):
    """Asks `server.fault(request)` for None, CUT, LOST, or a status and body to answer with."""

    def relay(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(self)
        fault = self.server.fault(self)
        if isinstance(fault, tuple):
            status, body = fault[0], fault[1].encode()
            headers = [("Content-Length", len(body))]
        else:
            upstream = http.client.HTTPConnection(self.server.upstream)
            upstream.request(self.command, self.path, self.body, dict(self.headers))
            answer = upstream.getresponse()
            status, body = answer.status, answer.read()
            headers = [pair for pair in answer.getheaders() if pair[0] != "Transfer-Encoding"]
            headers += [("Content-Length", len(body))] if answer.chunked else []
            upstream.close()
        self.answered, self.close_connection = len(body), True
        if fault != LOST:
            self.send_response_only(status)
            for name, value in headers:
                self.send_header(name, value)
            self.send_header("Connection", "close")
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if fault == CUT else body)

    do_GET = do_PUT = do_POST = do_HEAD = do_DELETE = relay
    protocol_version = "HTTP/1.1"


@pytest.fixture
def direct(bucket):
    return boto3.Session().client("s3")


@pytest.fixture
def relay(direct, monkeypatch):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Relayed) as server:
        server.upstream, server.requests, server.fault = urlsplit(direct.meta.endpoint_url).netloc, [], lambda _: None
        monkeypatch.setenv("AWS_ENDPOINT_URL_S3", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def store(bucket, relay):
    return S3Store.from_url(bucket, patience=30)


def stream(store, key, data, piece=MIB):
    with store.writer(key) as file:
        for start in range(0, len(data), piece):
            file.write(data[start : start + piece])


@pytest.mark.parametrize(
    ("key", "data", "kind"),
    [
        ("llms.txt", b"x", "text/plain; charset=utf-8"),
        ("llms-full.txt", LARGE, "text/plain; charset=utf-8"),
        ("a/b.md", b"x", "text/markdown; charset=utf-8"),
        ("summary.json", b"x", "application/json; charset=utf-8"),
        ("manifest.jsonl", b"x", "application/x-ndjson; charset=utf-8"),
        ("a.md/ledger", b"x", "application/octet-stream"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_an_object_has_the_type_to_be_served_with(store, direct, bucket, key, data, kind):
    stream(store, key, data)
    name, prefix = split_url(bucket)
    assert direct.head_object(Bucket=name, Key=prefix + key)["ContentType"] == kind


def test_a_store_that_refuses_the_newer_checksums_works(store, relay):
    def picky(request):
        newer = "checksum" in str(request.headers).lower() or "aws-chunked" in str(request.headers)
        unchecked = (request.command == "PUT" or "?delete" in request.path) and "Content-MD5" not in request.headers
        return error(400, "InvalidRequest") if newer or unchecked else None

    relay.fault = picky
    store.write("small", b"x")
    stream(store, "large", LARGE)
    assert store.read("large") == LARGE
    clear(store)
    assert store.keys("") == []


def test_small_pieces_are_gathered_into_parts_of_the_least_size(store, relay):
    data = (LARGE * 2)[: 3000 * 4096]
    stream(store, "a", data, piece=4096)
    parts = [len(request.body) for request in relay.requests if "partNumber" in request.path]
    assert len(parts) > 1
    assert min(parts[:-1]) >= 5 * MIB
    assert store.read("a") == data


def test_a_small_stream_is_one_request(store, relay):
    stream(store, "a", b"x" * 1000, piece=10)
    assert len(relay.requests) == 1


def test_a_failed_upload_is_aborted_and_the_earlier_value_stands(store, relay, direct, bucket):
    store.write("a", b"old")
    relay.fault = lambda request: error(403, "AccessDenied") if "partNumber=2" in request.path else None
    with pytest.raises(OutputError, match="access is denied"):
        stream(store, "a", LARGE)
    name, prefix = split_url(bucket)
    assert relay.requests[-1].command == "DELETE"
    assert direct.list_multipart_uploads(Bucket=name, Prefix=prefix).get("Uploads", []) == []
    assert store.read("a") == b"old"


def test_reading_the_head_of_an_object_leaves_the_rest(store, relay):
    store.write("a", LARGE)
    with store.open("a") as file:
        assert file.read(100) == LARGE[:100]
    assert sum(request.answered for request in relay.requests) < 100_000


def test_an_opened_object_is_never_mixed_with_its_successor(store):
    store.write("a", LARGE)
    with store.open("a") as file:
        store.write("a", LARGE[::-1])
        with pytest.raises(OutputError, match="replaced"):
            file.read()


@pytest.mark.parametrize("fault", [error(503, "SlowDown"), (502, "<html>Bad gateway"), CUT, LOST], ids=str)
def test_every_request_survives_a_passing_fault(store, relay, fault):
    relay.fault = lambda _: fault if len(relay.requests) % 2 else None
    stream(store, "a", LARGE)
    with store.open("a") as file:
        assert file.read() == LARGE
    assert store.keys("") == ["a"]
    store.delete(["a"])
    assert store.read("a") is None


def test_an_upload_that_was_completed_unseen_counts_as_written(store, relay):
    answers = iter([LOST, error(404, "NoSuchUpload")])
    relay.fault = lambda request: next(answers) if request.command == "POST" and "uploadId" in request.path else None
    stream(store, "a", LARGE)
    assert store.read("a") == LARGE


def test_an_upload_that_the_store_has_lost_is_an_error(store, relay):
    stream(store, "a", LARGE)
    lost = error(404, "NoSuchUpload")
    relay.fault = lambda request: lost if request.command == "POST" and "uploadId" in request.path else None
    with pytest.raises(OutputError, match="NoSuchUpload"):
        stream(store, "a", LARGE[::-1])


@pytest.mark.parametrize("fault", [error(403, "AccessDenied"), error(503, "SlowDown"), (404, "<html>No")], ids=str)
def test_a_store_that_fails_is_not_taken_for_an_empty_one(store, relay, fault):
    relay.fault = lambda _: fault
    store = store.with_patience(0)
    for call in (store.read, store.open, store.keys):
        with pytest.raises(OutputError) as raised:
            call("a/")
        assert not isinstance(raised.value, KeyAbsent)
        assert isinstance(raised.value, StoreUnreachable) == (fault[0] == 503)
        assert os.environ["AWS_SECRET_ACCESS_KEY"] not in str(raised.value)


def test_a_page_that_is_no_listing_is_not_taken_for_an_empty_one(store, relay):
    relay.fault = lambda _: (200, "<html><body>Welcome</body></html>")
    with pytest.raises(OutputError, match="does not answer like an S3 store"):
        store.keys("")


def test_a_denial_is_not_tried_again(store, relay):
    relay.fault = lambda _: error(403, "AccessDenied")
    with pytest.raises(OutputError, match=r"Cannot write s3://.*/a: access is denied"):
        store.write("a", b"x")
    assert len(relay.requests) == 1


def test_endless_patience_warns_and_ends_with_the_service(bucket, relay):
    stopping = threading.Event()
    relay.fault = lambda _: error(500, "InternalError")
    store = S3Store.from_url(bucket, patience=math.inf, log=Log(lambda *_: stopping.set()), stopping=stopping)
    with pytest.raises(StoreUnreachable, match="InternalError"):
        store.write("a", b"x")


def test_a_key_that_cannot_be_deleted_is_named(store, relay):
    relay.fault = lambda _: (200, "<DeleteResult><Error><Key>b</Key><Code>AccessDenied</Code></Error></DeleteResult>")
    with pytest.raises(OutputError, match=r"Cannot delete .*/b: access is denied"):
        store.delete(["a", "b"])


def test_listing_and_deleting_go_on_past_one_batch(store, monkeypatch):
    monkeypatch.setattr("sitemill_shared.store.s3._BATCH", 2)
    keys = [f"k/{n}" for n in range(7)]
    for key in keys:
        store.write(key, b"")
    assert store.keys("k/", after=keys[0], limit=5) == keys[1:6]
    store.delete(keys)
    assert store.keys("k/") == []
