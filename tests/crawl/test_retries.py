"""A page that fails is retried where that can help, and never stops the crawl."""

import itertools

import pytest

from tests.support.answers import Answer, Raw, Reset, in_turn, linked, page


def site_with(web, route):
    return web.site(linked("/a", "/ok") | {"/a": route})


def test_passing_failures_are_retried_and_the_pages_saved(web, crawl):
    failures = [408, 429, 500, 502, 503, Reset(), Raw(b""), Answer(page("Half a page"), cut_at=90)]
    routes = {f"/{n}": in_turn(failure, page(f"Whole {n}")) for n, failure in enumerate(failures)}
    run = crawl(web.site(linked(*routes) | routes))
    assert run.saved == {"/", *routes}
    assert "Half" not in run.bundle


@pytest.mark.parametrize(
    ("code", "outcome"),
    [
        (404, ("missing", "not-found")),
        (410, ("missing", "not-found")),
        (401, ("failed", "denied")),
        (403, ("failed", "denied")),
        (400, ("failed", "http-error")),
    ],
)
def test_a_final_answer_is_reported_and_not_retried(web, crawl, code, outcome):
    site = site_with(web, code)
    run = crawl(site)
    assert (run.outcome("/a"), run.manifest["/a"]["http_status"]) == (outcome, code)
    assert len(site.asked("/a")) == 1


@pytest.mark.parametrize(("route", "reason"), [(503, "http-error"), (Reset(), "network")], ids=["503", "reset"])
@pytest.mark.parametrize("retries", [0, 1])
def test_a_page_is_tried_once_more_than_retries(web, crawl, route, reason, retries):
    site = site_with(web, route)
    assert crawl(site, retries=retries, crawl_delay=0.01).outcome("/a") == ("failed", reason)
    assert len(site.asked("/a")) == retries + 1


def test_the_backoff_starts_at_half_a_second_and_doubles(web, crawl):
    site = site_with(web, 500)
    crawl(site, retries=2)
    first, second, third = (request.time for request in site.asked("/a"))
    assert second - first >= 0.5 * 0.75
    assert third - second >= 1.0 * 0.75


def test_the_links_of_a_page_that_came_late_are_followed(web, crawl):
    site = site_with(web, in_turn(503, page("A", "/behind")))
    site.routes["/behind"] = page("Behind")
    assert "/behind" in crawl(site).saved


def test_a_silent_server_times_out(web, crawl):
    run = crawl(site_with(web, Answer(page("A"), delay=60)), timeout=0.5, retries=0)
    assert run.outcome("/a") == ("failed", "timeout")


def test_the_timeout_grows_with_each_retry(web, crawl):
    assert "/a" in crawl(site_with(web, Answer(page("A"), delay=0.5)), timeout=0.4, retries=3).saved


def test_a_body_that_never_ends_fails_without_a_retry(web, crawl):
    site = site_with(web, Answer(itertools.repeat(b"x"), gap=0.05))
    assert crawl(site, timeout=0.4).outcome("/a") == ("failed", "timeout")
    assert len(site.asked("/a")) == 1


def test_a_body_over_the_limit_fails_while_it_streams(web, crawl):
    run = crawl(site_with(web, Answer(itertools.repeat(b"x" * 2**20))))
    assert run.outcome("/a") == ("failed", "too-large")


def test_an_answer_that_is_not_http_costs_only_that_page(web, crawl):
    run = crawl(site_with(web, Raw(b"SSH-2.0-nothing\r\n\r\n")), retries=0)
    assert (run.manifest["/a"]["status"], run.saved) == ("failed", {"/", "/ok"})


def test_many_broken_pages_do_not_cost_the_sound_ones(web, crawl):
    broken = {f"/broken/{n}": 500 for n in range(60)}
    assert crawl(web.site(linked(*broken, "/z") | broken), retries=1).saved == {"/", "/z"}
