"""The guard on real connections, all between loopback addresses."""

import asyncio
import socket
from ipaddress import ip_network

import pytest

from sitemill.fetcher.http import HttpDriver
from sitemill.fetcher.network import Network
from sitemill_shared.credentials import Seal, unpack_credentials
from sitemill_shared.jobs import new_job
from sitemill_shared.messages import ContentSettings, Fetch, Fetched, FetchSettings, Kind, Result
from sitemill_shared.reasons import Reason
from tests.support.answers import linked, page, plain, redirect, sitemap


@pytest.fixture
def inner(web):
    return web.site({"*": page("Inner")}, host="127.0.0.2")


@pytest.fixture
def dns(monkeypatch):
    """The only names that exist, each with its addresses."""
    names = {}

    def look_up(host, port, *_, **__):
        if host not in names and not host.startswith("127."):
            raise socket.gaierror(socket.EAI_NONAME, "no such name")
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (one, port or 0)) for one in names.get(host, [host])]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return names


def ask(network, url, *namings, unseal=unpack_credentials, credentials=b""):
    """Fetches a URL on one driver, once for each tuple of named hosts. Gives "ok" or the outcome for each."""

    async def run():
        driver = HttpDriver(network, unseal)
        try:
            for named in namings:
                settings = FetchSettings("domain", "agent", 10, 1, credentials=credentials, named_by_user=named)
                answer = await driver.fetch(Fetch(new_job("job"), url, Kind.PAGE, 0, 0, settings, ContentSettings()))
                results.append("ok" if isinstance(answer, Fetched) else answer.outcome)
        finally:
            await driver.close()

    results = []
    asyncio.run(run())
    return results


def refused(outcome):
    return outcome != "ok" and (outcome.result, outcome.reason) == (Result.FAILED, Reason.PRIVATE_ADDRESS)


def test_a_private_address_that_nobody_named_is_refused_for_good(inner):
    [outcome] = ask(Network(), inner.url(), ())
    assert refused(outcome)
    assert "127.0.0.2" in outcome.detail
    assert inner.requests == []


def test_an_open_connection_does_not_lend_its_permit(inner):
    named, unnamed, in_scope = ask(Network(), inner.url(), ("127.0.0.2",), (), ("localhost",))
    assert named == in_scope == "ok"
    assert refused(unnamed)
    assert len(inner.requests) == 2


def test_a_name_is_judged_by_its_addresses(inner, dns):
    dns["inner.test"] = ["127.0.0.3", "127.0.0.2"]
    url = inner.url().replace("127.0.0.2", "inner.test")
    assert refused(*ask(Network(), url, ()))
    assert inner.requests == []
    assert ask(Network(allowed_networks=[ip_network("127.0.0.2")]), url, ()) == ["ok"]


def test_an_address_in_ipv6_clothes_is_refused(inner):
    assert refused(*ask(Network(), inner.url().replace("127.0.0.2", "[::ffff:7f00:2]"), ()))


@pytest.mark.parametrize("allowed", [[], [ip_network("127.0.0.1")]])
def test_on_a_cluster_naming_a_host_opens_nothing(inner, allowed):
    [outcome] = ask(Network(allowed_networks=allowed), inner.url(), ("127.0.0.2",))
    assert refused(outcome)
    assert "SITEMILL_ALLOW_NETWORKS" in outcome.detail


@pytest.mark.parametrize("host", ["127.0.0.2", "inner.test", "app.localhost"])
def test_a_proxy_is_not_asked_for_a_private_target(web, dns, host):
    dns["inner.test"] = ["127.0.0.3", "127.0.0.2"]
    assert refused(*ask(Network(web.proxy.url, allowed_networks=[ip_network("127.0.0.3")]), f"http://{host}/", ()))
    assert web.proxy.requests == []


def test_a_private_proxy_serves_a_name_that_only_it_knows(web, dns):
    site = web.named("http://far.test", linked())
    assert ask(Network(web.proxy.url, allowed_networks=[]), site.url(), ()) == ["ok"]


def test_credentials_under_another_key_fail_the_url_unsent(inner):
    sealed = Seal("the gateway's").close(b"[]")
    [outcome] = ask(Network(), inner.url(), ("127.0.0.2",), unseal=Seal("another").open, credentials=sealed)
    assert outcome.result is Result.FAILED
    assert "SITEMILL_SECRET_KEY" in outcome.detail
    assert inner.requests == []


@pytest.mark.parametrize("way", ["listed", "redirected"])
def test_a_site_cannot_send_a_crawl_to_another_private_host_for_its_sitemap(web, crawl, inner, way):
    site = web.site(linked("/a") | {"/map.xml": redirect(inner.url("/map.xml"))})
    site.routes["/robots.txt"] = plain(f"Sitemap: {(inner if way == 'listed' else site).url('/map.xml')}")
    assert crawl(site).saved == {"/", "/a"}
    assert inner.requests == []


def test_a_sitemap_on_a_private_host_is_read_if_the_user_named_that_too(web, crawl, inner):
    site = web.site(linked() | {"/robots.txt": plain(f"Sitemap: {inner.url('/map.xml')}"), "/hidden": page("Hidden")})
    inner.routes = linked() | {"/": page("Inner"), "/map.xml": sitemap(site.url("/hidden"))}
    assert "/hidden" in crawl(site, inner).saved
