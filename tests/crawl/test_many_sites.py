"""`--sites`: each site is a crawl of its own."""

import base64
import json
import threading

import pytest
from llms_txt import parse_llms_file

import sitemill
from sitemill_shared.store.s3 import S3Store
from tests.support.answers import Answer, linked, page, redirect
from tests.support.cluster import wait_until


@pytest.fixture
def listing(tmp_path):
    def write(**urls):
        (tmp_path / "sites.csv").write_text("url,name\n" + "".join(f"{url},{name}\n" for name, url in urls.items()))
        return tmp_path / "sites.csv"

    return write


def test_each_site_gets_its_own_output_and_the_top_index_lists_them(web, crawl, listing):
    one, two = web.site(linked("/a")), web.site({"/": page("Second [beta]")})
    run = crawl.command("--sites", listing(one=one.url(), down=web.site({"*": 403}).url(), two=two.url()))
    assert run.code == 3
    assert [link.url for link in parse_llms_file(run.index).sections["Sites"]] == ["one/llms.txt", "two/llms.txt"]
    assert crawl.output("output/one").artifacts == crawl(one, output="alone").artifacts
    outcomes = sorted(line.split()[:2] for line in run.stderr.splitlines()[:3])
    assert outcomes == [["down", "failed"], ["one", "saved"], ["two", "saved"]]
    assert sorted(path.name for path in run.folder.iterdir()) == ["llms.txt", "one", "two"]


def test_a_site_that_fails_tonight_stays_in_the_top_index(web, crawl, listing):
    one, two = web.site(linked("/a")), web.site(linked("/b"))
    arguments = "--sites", listing(one=one.url(), two=two.url()), "--retries=0", "--json"
    before = crawl.command(*arguments).index
    two.routes = {"*": 503}
    run = crawl.command(*arguments)
    assert (run.code, run.index) == (3, before)
    assert [bool(site["error"]) for site in json.loads(run.stdout)["sites"]] == [False, True]


def test_a_slow_site_holds_up_no_other(web, crawl, listing):
    go = threading.Event()
    slow = web.site({"/": lambda request: go.wait(60) and page("Slow")}, host="127.0.0.2")
    with crawl.start("--sites", listing(slow=slow.url(), quick=web.site(linked("/a")).url())) as process:
        wait_until((crawl.output().folder / "quick/summary.json").exists, "the quick site")
        go.set()
        assert process.wait() == 0


def test_no_sites_password_or_cookie_reaches_another(web, crawl, listing):
    other = web.site(linked("/b"))
    own = web.site({"/": Answer(page("Own", other.url("/b")), headers={"Set-Cookie": "session=1"})})
    crawl.command("--sites", listing(own=own.url().replace("//", "//ann:secret@"), other=other.url()))
    assert "authorization" in own.asked("/")[0].headers
    assert not [request for request in other.requests if {"authorization", "cookie"} & request.headers.keys()]


def test_a_redirect_to_another_listed_site_carries_no_password_or_cookie(web, crawl, listing):
    sites = [web.site() for _ in range(3)]
    for n, site in enumerate(sites):
        home = Answer(page(f"Site {n}", "/away", "/a"), headers={"Set-Cookie": f"session={n}"})
        site.routes = linked("/a") | {"/": home, "/away": redirect(sites[n - 1].url("/a"))}
    urls = {f"site-{n}": site.url().replace("//", f"//user:{n}@") for n, site in enumerate(sites)}
    assert crawl.command("--sites", listing(**urls)).code == 0
    for n, site in enumerate(sites):
        own = "Basic " + base64.b64encode(f"user:{n}".encode()).decode()
        assert {request.headers.get("authorization") for request in site.requests} - {None} == {own}
        assert {request.headers.get("cookie") for request in site.requests} <= {None, f"session={n}"}


def test_one_sites_output_is_not_overwritten_by_a_list(web, crawl, listing):
    site = web.site(linked("/a"))
    before = crawl(site).contents()
    run = crawl.command("--sites", listing(one=site.url()))
    assert (run.code, "--replace" in run.stderr, run.contents()) == (1, True, before)


def test_the_library_reports_each_site_and_all_together(web, listing, tmp_path):
    seen = []
    sites = listing(one=web.site(linked("/a")).url(), down=web.site({"*": 403}).url())
    report = sitemill.crawl(sites=sites, output=tmp_path / "output", on_progress=seen.append)
    assert [result.path for result in report.pages] == ["one/index.md", "one/a.md"]
    assert (len(report.failures), report.summary.complete, seen[-1].phase) == (1, False, sitemill.Phase.DONE)
    assert isinstance(report.sites["down"], sitemill.CrawlError)
    assert report.pages[1].content == report.sites["one"].pages[1].content != ""


def test_many_sites_go_to_a_bucket(web, listing, bucket):
    sitemill.crawl(sites=listing(one=web.site(linked("/a")).url(), two=web.site(linked("/b")).url()), output=bucket)
    keys = {key for key, _ in S3Store.from_url(bucket, patience=10).sizes()}
    assert keys >= {"llms.txt", "one/a.md", "two/b.md"}


def test_a_cluster_takes_a_list(web, listing, cluster):
    cluster.start()
    sites = listing(one=web.site(linked("/a")).url(), down=web.site({"*": 403}).url())
    done = cluster.command("submit", "--sites", sites, "--wait")
    assert (done.returncode, [line.split()[1] for line in done.stdout.splitlines()]) == (3, ["one", "down"])
    assert ("HTTP 403" in done.stderr, "a.md" in cluster.artifacts("one")) == (True, True)
