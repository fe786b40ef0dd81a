"""`-o s3://bucket/prefix`, on a real S3 server."""

import os
import signal
import socket
import threading

import pytest

import sitemill
from sitemill_shared.store.s3 import S3Store
from tests.support.answers import linked, page

PATHS = ("/a", "/guide/b.html", "/caf%C3%A9/1+1", "".join(f"/{n}{'%E8%AA%9E' * 60}" for n in range(6)))


@pytest.fixture
def site(web):
    return web.site(linked(*PATHS))


def artifacts(url):
    store = S3Store.from_url(url, patience=30)
    keys = (key for key, _ in store.sizes() if key.endswith((".md", ".txt")) and not key.startswith(".sitemill/"))
    return {key: store.read(key) for key in keys}


def test_a_bucket_gets_the_bytes_that_a_folder_gets(crawl, site, bucket, tmp_path):
    url = f"{bucket}/{'p' * 150}"
    run = crawl.command(site, output=url)
    assert run.code == 0
    assert url in run.stdout + run.stderr
    assert list(tmp_path.iterdir()) == []
    assert artifacts(url) == crawl(site).artifacts
    assert len(artifacts(url)) == len(PATHS) + 3


def test_a_second_run_brings_the_bucket_up_to_date(crawl, site, bucket):
    sitemill.crawl(site.url(), output=bucket)
    site.routes |= {"/": page("Home", *PATHS[1:]), PATHS[1]: page("Changed")}
    report = sitemill.crawl(site.url(), output=bucket)
    assert artifacts(bucket) == crawl(site).artifacts
    assert any("Changed" in saved.content for saved in report.pages)


def test_a_folder_of_pages_can_go_to_a_bucket(crawl, bucket, tmp_path):
    (tmp_path / "public").mkdir()
    (tmp_path / "public/index.html").write_text(page("Home"))
    sitemill.crawl(str(tmp_path / "public"), output=bucket)
    assert artifacts(bucket) == crawl(tmp_path / "public").artifacts


def test_an_object_of_someone_else_is_not_overwritten(site, bucket):
    S3Store.from_url(bucket, patience=30).write("llms.txt", b"mine")
    with pytest.raises(sitemill.OutputError, match="did not write"):
        sitemill.crawl(site.url(), output=bucket)
    assert artifacts(bucket) == {"llms.txt": b"mine"}


@pytest.mark.parametrize(
    "url", ["s3://", "s3:/one/a", "s3://id:hunter2@one/a", "s3://one/../a", "s3://one/" + "a" * 300]
)
def test_a_bad_url_is_a_usage_error(crawl, site, url):
    run = crawl.command(site, output=url)
    assert run.code == 1
    assert "bucket" in run.stderr
    assert "hunter2" not in run.stderr


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"AWS_ACCESS_KEY_ID": "", "AWS_SECRET_ACCESS_KEY": ""}, "no credentials"),
        ({"AWS_SECRET_ACCESS_KEY": ""}, "AWS_SECRET_ACCESS_KEY"),
        ({"AWS_SECRET_ACCESS_KEY": "hunter2"}, "AWS_SECRET_ACCESS_KEY does not fit"),
        ({"AWS_ACCESS_KEY_ID": "nobody"}, "does not know the key"),
        ({"AWS_SESSION_TOKEN": "hunter2\nx"}, "line break"),
        ({"AWS_PROFILE": "absent"}, "absent"),
        ({"AWS_ENDPOINT_URL_S3": "not a url"}, "AWS_ENDPOINT_URL"),
    ],
)
def test_bad_settings_are_named_before_any_request(site, bucket, monkeypatch, variables, cause):
    no_files = {"AWS_SHARED_CREDENTIALS_FILE": os.devnull, "AWS_EC2_METADATA_DISABLED": "true"}
    for name, value in (no_files | variables).items():
        monkeypatch.setenv(name, value)
    with pytest.raises(sitemill.OutputError, match=cause) as raised:
        sitemill.crawl(site.url(), output=bucket)
    assert "hunter2" not in str(raised.value)
    assert site.requests == []


def test_a_missing_bucket_is_named_and_not_made(site, bucket):
    with pytest.raises(sitemill.OutputError, match=r"s3://never-made/.*no such bucket"):
        sitemill.crawl(site.url(), output="s3://never-made/a")
    assert site.requests == []


def test_a_key_that_may_only_read_fails_before_any_request(crawl, site, bucket):
    key, secret = os.environ.get("SITEMILL_TEST_READER_KEY_ID"), os.environ.get("SITEMILL_TEST_READER_SECRET")
    if not key:
        pytest.skip("this store was not started by deploy/with-backends, so it has no known read-only key")
    run = crawl.command(site, output=bucket, env={"AWS_ACCESS_KEY_ID": key, "AWS_SECRET_ACCESS_KEY": secret})
    assert run.code == 1
    assert "access is denied" in run.stderr
    assert site.requests == []


def test_an_endpoint_that_nothing_serves_is_not_waited_for(crawl, site, bucket):
    with socket.socket() as unserved:
        unserved.bind(("127.0.0.1", 0))
        endpoint = f"http://127.0.0.1:{unserved.getsockname()[1]}"
        run = crawl.command(site, output=bucket, env={"AWS_ENDPOINT_URL_S3": endpoint})
    assert run.code == 1
    assert f"{endpoint} cannot be reached" in run.stderr


@pytest.mark.parametrize("interrupted", [False, True])
def test_a_store_lost_in_mid_crawl_is_waited_for_unless_the_user_gives_up(crawl, site, own_backends, interrupted):
    backends, gone = own_backends("s3"), threading.Event()
    site.routes["/a"] = lambda _: gone.wait(60) and page("Late")
    with crawl.start(site, output=backends.bucket) as process:
        try:
            site.wait_for("/a")
            with backends.lost("s3", wait=False):
                gone.set()
                assert any(b"waiting for the store" in line for line in process.stderr)
                if interrupted:
                    process.send_signal(signal.SIGINT)
                    assert process.wait(30) == 130
                    return
            assert process.wait(60) == 0
        finally:
            process.kill()
    assert artifacts(backends.bucket) == crawl(site).artifacts
