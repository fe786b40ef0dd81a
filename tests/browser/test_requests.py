"""What a rendered page may ask for, and with what."""

import socket
from itertools import pairwise

import pytest

import sitemill
from tests.support.answers import Answer, page, plain, redirect
from tests.support.apps import app, home, script, scripted


def test_a_page_reaches_no_private_host_that_was_not_named(web, crawl):
    inner = web.site({"*": Answer("secret", headers={"Access-Control-Allow-Origin": "*"})}, host="127.0.0.2")
    url = inner.url("/x")
    with socket.socket(type=socket.SOCK_DGRAM) as datagrams:
        datagrams.bind(("127.0.0.2", 0))
        datagrams.setblocking(False)
        code = f"""
            const tags = `<link rel=prefetch href={url}><link rel=preconnect href={url}><iframe src={url}></iframe>
                <link rel=stylesheet href={url}><img src={url}><a id=out target=_blank href={url}></a>`;
            document.body.insertAdjacentHTML('beforeend', tags);
            const ways = [
                () => fetch('{url}'), () => fetch('/bounce'), () => import('{url}'), () => open('{url}'),
                () => new WebSocket('{url.replace("http", "ws")}'), () => new EventSource('{url}'), () => out.click(),
                () => navigator.sendBeacon('{url}'), () => new Worker('/worker.js'),
                () => navigator.serviceWorker.register('/worker.js'),
                async () => {{
                    const peer = new RTCPeerConnection(
                        {{iceServers: [{{urls: 'stun:127.0.0.2:{datagrams.getsockname()[1]}'}}]}});
                    peer.createDataChannel('a');
                    await peer.setLocalDescription();
                }},
            ];
            await Promise.allSettled(ways.map(async (way) => way()));
            setTimeout(() => show('Tried all.'), 500)"""
        routes = {"/": scripted(code), "/bounce": redirect(url), "/worker.js": script(f"fetch('{url}')")}
        site = web.site(routes)
        assert "Tried all." in crawl(site, driver="playwright").text("/")
        with pytest.raises(BlockingIOError):
            datagrams.recv(1)
    assert site.asked("/bounce")
    assert not inner.requests


def test_proxy_certificates_agent_and_credentials_hold_and_nothing_else_is_asked_for(web, crawl):
    media = "<img src=/a.png><video src=/a.mp4 autoplay></video><link rel=stylesheet href=/a.css>"
    style = Answer("@font-face{font-family:a;src:url(/a.woff)}p{font-family:a;background:url(/b.png)}", type="text/css")
    shell = scripted("show((await import('/lib.js')).text)") + media
    routes = {"/": shell, "/a.css": style, "/lib.js": redirect("https://cdn.other.test/lib.js")}
    site = web.named("https://site.test", routes)
    library = script("export const text = 'From afar.'", headers={"Access-Control-Allow-Origin": "*"})
    cdn = web.named("https://cdn.other.test", {"/lib.js": library})
    run = crawl(site, driver="playwright", header=["X-Key: k"], auth="u:p", user_agent="mill/1")
    assert "From afar." in run.text("/")
    assert site.page_paths == ["/", "/a.css", "/lib.js"]
    assert all({"x-key", "authorization"} <= request.headers.keys() for request in site.requests)
    assert not any({"x-key", "authorization"} & request.headers.keys() for request in cdn.requests)
    assert {request.headers["user-agent"] for request in site.requests + cdn.requests} == {"mill/1"}


def test_robots_txt_holds_for_a_pages_own_requests(web, crawl):
    pages = home(
        needs=scripted("show(await (await fetch('/private/text')).text())"),
        leaves=scripted("location.href = '/private/page'"),
    )
    site = web.site(pages | {"/robots.txt": plain("User-agent: *\nDisallow: /private/\n"), "*": page("Private")})
    run = crawl(site, driver="auto", skip_sitemap=True)
    assert not [path for path in site.paths if path.startswith("/private")]
    assert run.outcome("/private/page") == ("skipped", "robots")
    assert "/private/text: forbidden by robots.txt (--ignore-robots)" in str(run.manifest["/needs"])
    assert "/needs" in crawl(site, driver="auto", skip_sitemap=True, ignore_robots=True).saved


def test_the_delay_holds_between_all_requests_to_the_host(web, crawl):
    site = web.site(app({"/": ["/a"], "/a": []}))
    run = crawl(site, driver="playwright", crawl_delay=0.3, skip_sitemap=True)
    assert run.saved == {"/", "/a"}
    assert min(later.time - earlier.time for earlier, later in pairwise(site.requests)) >= 0.3


def test_sites_share_no_cookies(web, tmp_path):
    def site(name):
        shell = scripted("await fetch('/seen'); show('Some words.')")
        return web.site({"/": Answer(shell, headers={"Set-Cookie": f"{name}=1"}), "/seen": "yes"})

    sites = {name: site(name) for name in ("one", "two")}  # a browser would share them across ports
    (tmp_path / "sites.txt").write_text("\n".join(each.url() for each in sites.values()))
    sitemill.crawl(sites=tmp_path / "sites.txt", output=tmp_path / "output", driver="playwright")
    for name, each in sites.items():
        assert [request.headers["cookie"] for request in each.asked("/seen")] == [f"{name}=1"]


def test_scope_holds_for_links_and_moves_that_scripts_make(web, crawl):
    other = web.site({"*": page("Other")})
    routes = app({"/docs/": ["/docs/a", "/docs/admin/b", "/shop", "/docs/moves", other.url()], "/docs/a": []})
    site = web.site(routes | {"/docs/moves": scripted("location.href = '/docs/admin/c'")})
    run = crawl(site.url("/docs/**"), driver="playwright", exclude=["*/admin/*"], skip_sitemap=True)
    assert run.saved == {"/docs/", "/docs/a"}
    assert site.asked("/docs/moves")
    assert not [path for path in site.paths if "admin" in path or "shop" in path]
    assert not other.requests
