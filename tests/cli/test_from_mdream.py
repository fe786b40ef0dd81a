"""Command lines written for @mdream/crawl run unchanged but for the program's name."""

import itertools
import shlex

import pytest

from tests.support.answers import in_turn, linked, page, sitemap
from tests.support.output import Output

PATHS = {"/", "/pricing", "/docs/", "/docs/a/b", "/blog/", "/blog/2024", "/blog/2024/may", "/blog/2023/may"}
PRIVATE = {"/admin/users", "/v1/api/keys/list"}


@pytest.fixture
def site(web):
    routes = linked("/pricing", "/docs/", "/blog/", *sorted(PRIVATE))
    routes |= {"/docs/": page("Docs", "/docs/a/b"), "/docs/a/b": page("B", "/pricing")}
    posts = ["/blog/2024", "/blog/2024/may", "/blog/2023/may"]
    return web.site(routes | {"/blog/": page("Blog", *posts)} | {path: page(path) for path in posts}, tls=True)


@pytest.fixture
def run(sitemill, web, site, tmp_path):
    def run(line, **env):
        words = shlex.split(line.replace("URL", site.origin).replace("HOST", site.origin.removeprefix("https://")))
        done = sitemill("crawl", *words, env={"SSL_CERT_FILE": web.ca_bundle} | env)
        assert done.returncode == 0, done.stderr
        output = Output(tmp_path / "output", site.origin)
        output.stderr = done.stderr.decode()
        return output

    return run


def test_two_artifacts(run):
    output = run('-u HOST --artifacts "llms.txt,markdown"')
    assert output.saved == PATHS | PRIVATE
    assert output.artifacts.keys() - output.page_files == {"llms.txt"}
    assert len(output.page_files) == len(output.saved)


def test_depth_and_the_bundle_alone(run, site):
    site.routes |= {"/docs/a/b": page("Two hops", "/three"), "/three": page("Three hops")}
    output = run("--url URL --depth 2 --artifacts llms-full.txt")
    assert output.artifacts.keys() == {"llms-full.txt"}
    assert ("Two hops" in output.bundle, site.asked("/three")) == (True, [])


def test_two_excludes(run, site):
    assert run('-u HOST --exclude "*/admin/*" --exclude "*/api/*"').saved == PATHS
    assert not PRIVATE & set(site.paths)


def test_single_page(run, site):
    assert run("HOST/pricing --single-page").page_files == {"pricing.md"}
    assert site.paths == ["/robots.txt", "/pricing"]


def test_skip_sitemap_verbosely(run, site):
    site.routes |= {"/sitemap.xml": sitemap("/pricing"), "/pricing": in_turn(503, page("Pricing"))}
    output = run("-u HOST --skip-sitemap --verbose")
    assert (output.saved, site.asked("/sitemap.xml")) == (PATHS | PRIVATE, [])
    assert site.url("/pricing") in output.stderr


def test_subdomains(run, web):
    web.named("https://site.test", {"/": page("Home", "https://docs.site.test/", "https://other.test/")})
    web.named("https://docs.site.test", {"/": page("Docs")})
    output = run("-u site.test --allow-subdomains", https_proxy=web.proxy.url, no_proxy="")
    assert output.page_files == {"site.test/index.md", "docs.site.test/index.md"}


def test_name_and_description(run):
    assert run("-u HOST --site-name N --description D").index.startswith("# N\n\n> D\n")


@pytest.mark.parametrize(
    ("line", "saved"),
    [('"HOST/docs/**"', {"/docs/", "/docs/a/b"}), ('"HOST/blog/2024*"', {"/blog/2024", "/blog/2024/may"})],
)
def test_globs(run, line, saved):
    assert run(line).saved == saved


def test_two_sitemaps(run, site):
    site.routes |= {"/one.xml": sitemap("/pricing"), "/two.xml": sitemap("/docs/a/b")}
    assert run("-u HOST --sitemap URL/one.xml --sitemap HOST/two.xml").saved == {"/", "/pricing", "/docs/a/b"}


def test_a_delay_with_decimals(run, site):
    site.routes = linked("/a", "/b") | {"/sitemap.xml": sitemap("/a", "/b")}
    assert run("-u HOST --crawl-delay=0.5").saved == {"/", "/a", "/b"}
    times = [request.time for request in site.requests if request.path != "/robots.txt"]
    assert min(later - earlier for earlier, later in itertools.pairwise(times)) > 0.35


def test_quiet(run):
    assert run("-u HOST --quiet").stderr == ""
