"""Headers and passwords reach the start hosts, and nowhere else."""

import base64

import pytest

from sitemill_shared import __version__
from tests.support.answers import Answer, linked, page, plain, redirect, sitemap

SECRETS = {"header": "X-Token: t0ken-value", "auth": "ann:pa55word"}
BASIC = base64.b64encode(b"ann:pa55word").decode()


def sent(site):
    """The distinct pairs of credentials that a site saw."""
    return {(request.headers.get("x-token"), request.headers.get("authorization")) for request in site.requests}


BOTH = {("t0ken-value", f"Basic {BASIC}")}
NEITHER = {(None, None)}


def test_they_go_with_every_request_to_the_start_host(web, crawl):
    site = web.site(linked("/a", "/b") | {"/sitemap.xml": sitemap("/a"), "/a": redirect("/b")})
    crawl(site, **SECRETS)
    assert sent(site) == BOTH


def test_they_go_to_the_www_twin(web, crawl):
    twin = web.named("https://www.site.test", linked("/a"))
    crawl(web.named("https://site.test", {"/": redirect(twin.url())}), **SECRETS)
    assert sent(twin) == BOTH


def test_they_survive_an_upgrade_to_https(web, crawl):
    secure = web.named("https://site.test", linked("/a"))
    crawl(web.named("http://site.test", {"/": redirect(secure.url())}), **SECRETS)
    assert sent(secure) == BOTH


def test_they_do_not_survive_a_downgrade_to_http(web, crawl):
    clear = web.named("http://site.test", linked("/a"))
    crawl(web.named("https://site.test", {"/": redirect(clear.url())}), **SECRETS)
    assert sent(clear) == NEITHER


@pytest.mark.parametrize("host", ["127.0.0.2", "127.0.0.1"], ids=["another host", "another port"])
def test_they_do_not_follow_the_start_url_to_another_site(web, crawl, host):
    moved = web.site(linked("/a"), host=host)
    crawl(web.site({"/": redirect(moved.url())}), **SECRETS)
    assert sent(moved) == NEITHER


def test_they_do_not_go_to_a_subdomain(web, crawl):
    api = web.named("https://api.site.test", {"/": page("API")})
    crawl(web.named("https://site.test", {"/": page("Home", api.url())}), allow_subdomains=True, **SECRETS)
    assert sent(api) == NEITHER


def test_they_do_not_go_to_the_host_of_a_sitemap(web, crawl):
    site = web.site(linked("/a"))
    store = web.site({"/map.xml": sitemap(site.url("/a"))}, host="127.0.0.2")
    crawl(site, sitemap=store.url("/map.xml"), **SECRETS)
    assert sent(store) == NEITHER


def test_they_do_not_follow_robots_to_another_host(web, crawl):
    other = web.site({"/rules": plain("")}, host="127.0.0.2")
    crawl(web.site(linked() | {"/robots.txt": redirect(other.url("/rules"))}), **SECRETS)
    assert sent(other) == NEITHER


def test_a_password_in_the_start_url_is_used_as_auth(web, crawl):
    site = web.site(linked("/a"))
    crawl(site.url().replace("//", "//ann:p%40ss:w%C3%B6rd@"))
    assert sent(site) == {(None, "Basic " + base64.b64encode("ann:p@ss:wörd".encode()).decode())}


@pytest.mark.parametrize("home", [page("Home", "/a", "/b"), 401], ids=["crawled", "denied"])
def test_they_are_in_no_file_and_no_log(web, crawl, home):
    site = web.site({"/": home, "/a": page("A"), "/b": 500})
    start = site.url().replace("//", "//ann:pa55word@")
    run = crawl.command(start, "--header", SECRETS["header"], "--retries=0", "-v", "--json")
    written = b"".join(run.contents().values()) + (run.stdout + run.stderr).encode()
    assert sent(site) == BOTH
    assert [secret for secret in ("t0ken-value", "pa55word", BASIC) if secret.encode() in written] == []


def test_netrc_is_not_read(web, crawl, tmp_path):
    netrc = tmp_path / "netrc"
    netrc.write_text("default login ann password pa55word\n")
    site = web.site(linked())
    crawl.command(site, env={"NETRC": str(netrc)})
    assert sent(site) == NEITHER


def test_a_given_cookie_is_not_replaced_by_the_sites(web, crawl):
    routes = linked("/a") | {"/": Answer(page("Home", "/a"), headers={"Set-Cookie": "session=theirs"})}
    site = web.named("http://site.test", routes)
    crawl(site, header={"Cookie": "session=mine"})
    assert site.asked("/a")[0].headers["cookie"] == "session=mine"


@pytest.mark.parametrize(
    ("options", "agent"),
    [({}, f"sitemill/{__version__}"), ({"user_agent": "docbot/2"}, "docbot/2"), ({"header": "user-agent: x"}, "x")],
)
def test_every_request_names_its_agent_once(web, crawl, options, agent):
    site = web.site(linked())
    crawl(site, **options)
    assert {request.headers["user-agent"] for request in site.requests} == {agent}
