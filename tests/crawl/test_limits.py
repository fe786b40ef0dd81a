"""Past a limit one URL fails with a reason that names it, and the crawl goes on."""

import gzip
import sys

import pytest

from sitemill.fetcher import bodies
from sitemill_shared import limits
from tests.support import bad_sites as bad
from tests.support.answers import Answer, Raw, in_turn, linked, page, plain

WHOLE = page("Whole", text="From the start to the end.").encode()


def failure_of(web, crawl, route, **options):
    run = crawl(web.site(bad.beside_sound_pages(route)), **options)
    line = run.manifest["/bad/0"]
    assert (line["status"], run.saved) == ("failed", {"/", *bad.SOUND})
    return f"{line['reason']}: {line['detail']}"


@pytest.mark.parametrize("codings", ["gzip", "br", "zstd", "gzip, zstd"])
def test_a_page_that_inflates_too_far(web, crawl, codings):
    assert failure_of(web, crawl, bad.bomb(codings, 40)) == "too-large: over the limit of 32 MiB"


def test_a_body_of_countless_gzip_members(web, crawl):
    route = Answer(gzip.compress(b"") * 1_000_000, headers={"Content-Encoding": "gzip"})
    assert "20,000 pieces" in failure_of(web, crawl, route, retries=0)


@pytest.mark.parametrize("route", [bad.dripping(0.02), bad.dripping_headers(0.02)], ids=["body", "headers"])
def test_an_answer_that_drips(web, crawl, route):
    assert failure_of(web, crawl, route, timeout=0.5).endswith("not complete within the limit of 1.5 s")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux bounds a worker's memory")
def test_a_page_whose_tree_outgrows_memory(web, crawl):
    assert failure_of(web, crawl, bad.tiny_tags()).endswith("the limit is 768 MiB")


def test_pages_are_whole_when_they_wait_on_disk_and_for_the_converter(web, crawl, monkeypatch):
    routes = {f"/{n}": page(f"Page {n}", text=f"word{n} " * 100_000) for n in range(6)}
    site = web.site(linked(*routes) | routes)
    roomy = crawl(site, output="roomy").artifacts
    monkeypatch.setattr(bodies, "ARRIVING_BYTES", 1000)
    monkeypatch.setattr(bodies, "BACKLOG_BYTES", 1)
    assert crawl(site).artifacts == roomy


@pytest.mark.parametrize(
    "cut",
    [
        Raw(bad.UNMEASURED + WHOLE[:-30]),
        Raw(bad.UNMEASURED + b"<h1>Whole</h1>From", 0.3, reset=True),
        Answer("<p>", 206),
    ],
    ids=["closed", "reset", "partial"],
)
def test_a_body_that_is_cut_off_is_asked_for_again(web, crawl, cut):
    site = web.site(bad.beside_sound_pages(in_turn(cut, Raw(bad.UNMEASURED + WHOLE))))
    assert "to the end" in crawl(site).text("/bad/0")
    assert len(site.asked("/bad/0")) == 2


def test_a_page_with_neither_length_nor_end_tags_is_saved(web, crawl):
    site = web.site(bad.beside_sound_pages(Raw(bad.UNMEASURED + b"<html><h1>Old</h1><p>Written by hand.")))
    assert "Written by hand." in crawl(site).text("/bad/0")


def test_a_flaky_site_loses_no_page_and_gives_no_partial_one(web, crawl):
    routes = bad.flaky(60)
    run = crawl(web.site(routes))
    assert run.saved == set(routes)
    assert all("The end" in run.text(path) for path in routes)


def test_a_host_that_dies_is_given_up(web, crawl):
    paths = [f"/{n}" for n in range(300)]
    site = web.site(linked(*paths) | dict.fromkeys(paths, Answer(status=503, delay=0.02)))
    run = crawl(site, retries=1)
    assert run.summary["reasons"]["host-given-up"] > 100
    assert len(site.requests) < len(paths)


def test_a_page_that_needs_scripts_is_reported(web, crawl):
    shell = '<div id="app"></div><script src="/app.js"></script>'
    assert failure_of(web, crawl, shell).startswith("needs-scripts")


def test_robots_txt_counts_up_to_its_limit(web, crawl):
    rules = "User-agent: *\nDisallow: /one\n" + "# filler\n" * 70_000 + "Disallow: /two\n"
    robots = plain(gzip.compress(rules.encode()), headers={"Content-Encoding": "gzip"})
    assert crawl(web.site(linked(*bad.SOUND) | {"/robots.txt": robots})).saved == {"/", "/two", "/three"}


@pytest.mark.parametrize(
    ("route", "reason"),
    [(bad.endless_indexes(1), "sitemap-too-deep"), (bad.endless_indexes(20), "too-many-sitemaps")],
    ids=["nesting", "fanning out"],
)
def test_sitemaps_without_end(web, crawl, monkeypatch, route, reason):
    monkeypatch.setattr(limits, "SITEMAP_INDEXES", 50)
    site = web.site(linked(*bad.SOUND) | {"/robots.txt": 404, "*": route})
    run = crawl(site)
    assert run.saved == {"/", *bad.SOUND}
    assert {failure["reason"] for failure in run.summary["sitemap_failures"]} == {reason}
    assert len(site.requests) < 200


def test_a_sitemap_s_entities_are_not_expanded(web, crawl):
    site = web.site(linked(*bad.SOUND) | {"/sitemap.xml": bad.entity_sitemap})
    assert set(crawl(site).manifest) == {"/", *bad.SOUND}


@pytest.mark.parametrize("name", [name for name in bad.TRAPS if name != "sessions"])
def test_a_trap_ends_and_is_reported(web, crawl, monkeypatch, name):
    monkeypatch.setattr(limits, "HOPS", 30)
    site = web.site(bad.trap(name))
    run = crawl(site, depth="unlimited", skip_sitemap=True)
    assert run.saved >= set(bad.SOUND)
    assert {line["reason"] for line in run.manifest.values() if line["status"] == "failed"} == {"trap"}
    assert len(run.summary["traps"]) == 1
    assert len(site.requests) < 600


def test_real_pages_come_before_a_trap_s(web, crawl):
    assert crawl(web.site(bad.trap("branching")), depth="unlimited", max_pages=6).saved >= set(bad.SOUND)


def test_session_ids_make_no_new_urls(web, crawl):
    assert set(crawl(web.site(bad.trap("sessions")), skip_sitemap=True).manifest) == {"/", "/t/a", "/t/b", *bad.SOUND}


def test_a_real_tree_with_the_same_names_on_each_level_is_no_trap(web, crawl):
    def node(request):
        return page(request.path, *(("0/", "1/") if request.path.count("/") <= 4 else ()))

    run = crawl(web.site({"*": node, "/robots.txt": 404}), depth="unlimited", skip_sitemap=True)
    assert (len(run.saved), run.summary["traps"]) == (31, {})
