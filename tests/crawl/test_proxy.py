"""A proxy, given or found in the environment, carries every request."""

import base64

import pytest

from sitemill_shared.errors import CrawlError
from tests.support.answers import linked


def proxied(web, **more):
    site = web.site(linked("/a"), **more)
    web.proxy.add(site)
    return site


def test_every_request_goes_through_it(web, crawl):
    site = proxied(web)
    assert crawl(site, proxy=web.proxy.url).saved == {"/", "/a"}
    assert sorted(request.target for request in web.proxy.requests) == sorted(map(site.url, site.paths))


def test_https_is_tunnelled_and_the_proxy_sees_no_credentials(web, crawl):
    crawl(web.named("https://site.test", linked("/a")), header="X-Token: t", auth="a:b")
    assert {(request.method, request.target) for request in web.proxy.requests} == {("CONNECT", "site.test:443")}
    assert not any({"x-token", "authorization"} & set(request.headers) for request in web.proxy.requests)


@pytest.mark.parametrize(
    ("variable", "tls"), [("http_proxy", False), ("HTTP_PROXY", False), ("HTTPS_PROXY", True), ("ALL_PROXY", True)]
)
def test_the_usual_variables_work(web, crawl, monkeypatch, variable, tls):
    monkeypatch.setenv(variable, web.proxy.url)
    assert crawl(proxied(web, tls=tls), ca_bundle=web.ca_bundle).saved == {"/", "/a"}
    assert web.proxy.requests


def test_no_proxy_exempts_a_host(web, crawl, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", web.proxy.url)
    monkeypatch.setenv("NO_PROXY", "other.test, 127.0.0.1")
    crawl(proxied(web))
    assert not web.proxy.requests


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_its_password_goes_to_it_alone(web, crawl, scheme):
    web.proxy.authorization = "Basic " + base64.b64encode(b"ann:pa55word").decode()
    site = web.named(f"{scheme}://site.test", linked())
    run = crawl.command(site, "-v", "--proxy", web.proxy.url.replace("//", "//ann:pa55word@"))
    assert run.saved == {"/"}
    assert not any("authorization" in name for request in site.requests for name in request.headers)
    assert b"pa55word" not in b"".join(run.contents().values()) + run.stderr.encode()


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_proxy_that_wants_a_password_is_named_as_the_cause(web, crawl, scheme):
    web.proxy.authorization = "Basic unknown"
    with pytest.raises(CrawlError, match=r"(?i)proxy"):
        crawl(web.named(f"{scheme}://site.test", linked()), retries=0)


def test_a_proxy_that_is_down_is_named_and_not_bypassed(web, crawl):
    site = proxied(web)
    web.proxy.close()
    with pytest.raises(CrawlError, match=r"(?i)proxy") as raised:
        crawl(site, proxy=web.proxy.url.replace("//", "//ann:pa55word@"), retries=0)
    assert "pa55word" not in str(raised.value)
    assert not site.requests
