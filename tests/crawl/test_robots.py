"""robots.txt is read first and obeyed, as RFC 9309 says."""

import pytest

from sitemill_shared.errors import CrawlError
from tests.support.answers import Answer, Reset, in_turn, linked, page, plain, redirect

NO_SECRETS = "User-agent: *\nDisallow: /secret\n"


def site_with(web, robots):
    return web.site(linked("/open", "/secret") | {"/robots.txt": robots})


def test_robots_is_the_first_request_and_is_read_once(web, crawl):
    site = site_with(web, plain(NO_SECRETS))
    crawl(site)
    assert site.paths[0] == "/robots.txt"
    assert site.paths.count("/robots.txt") == 1


def test_a_forbidden_page_is_reported_and_never_fetched(web, crawl):
    site = site_with(web, plain(NO_SECRETS))
    assert crawl(site).outcome("/secret") == ("skipped", "robots")
    assert not site.asked("/secret")


@pytest.mark.parametrize("answer", [404, 403, page("A catch-all page")], ids=["404", "403", "html"])
def test_a_site_without_rules_allows_all(web, crawl, answer):
    assert crawl(site_with(web, answer)).saved == {"/", "/open", "/secret"}


@pytest.mark.parametrize("answer", [503, Reset()], ids=["503", "reset"])
def test_unreadable_rules_are_retried_and_then_stop_the_crawl(web, crawl, answer):
    site = site_with(web, answer)
    with pytest.raises(CrawlError, match=r"robots\.txt"):
        crawl(site, retries=1)
    assert site.paths == ["/robots.txt"] * 2


def test_rules_that_come_on_a_retry_are_obeyed(web, crawl):
    assert crawl(site_with(web, in_turn(503, plain(NO_SECRETS)))).saved == {"/", "/open"}


def test_rules_behind_five_redirects_are_obeyed(web, crawl):
    site = site_with(web, redirect("/r1"))
    site.routes |= {f"/r{n}": redirect(f"/r{n + 1}") for n in range(1, 5)} | {"/r5": plain(NO_SECRETS)}
    assert crawl(site).saved == {"/", "/open"}


def test_rules_redirected_to_another_host_are_obeyed(web, crawl):
    other = web.site({"/rules": plain(NO_SECRETS)}, host="127.0.0.2")
    assert crawl(site_with(web, redirect(other.url("/rules")))).saved == {"/", "/open"}


def test_a_byte_order_mark_wildcards_and_the_longest_match_are_understood(web, crawl):
    rules = "\ufeffUser-agent: *\nDisallow: /\nAllow: /docs/*/v=*/$"
    site = web.site(
        {"/robots.txt": plain(rules), "/docs/a/v=2/": page("Two", "/x", "/docs/a/v=2/more"), "*": page("Forbidden")}
    )
    crawl(site.url("/docs/a/v=2/"))
    assert site.page_paths == ["/docs/a/v=2/"]


@pytest.mark.parametrize(
    "rules",
    [
        NO_SECRETS.replace("\n", "\r\n").encode(),
        NO_SECRETS.replace("\n", "\r").encode(),
        b"# caf\xe9\n" + NO_SECRETS.encode(),
        b"USER-AGENT : *  # all\n\n  disallow:/secret # hidden",
    ],
    ids=["crlf", "cr", "latin-1 comment", "loose"],
)
def test_rules_are_read_as_people_save_them(web, crawl, rules):
    assert crawl(site_with(web, plain(rules))).saved == {"/", "/open"}


def test_a_huge_header_does_not_void_the_rules(web, crawl):
    rules = plain(NO_SECRETS, headers={"Content-Security-Policy": "a" * 20_000})
    assert crawl(site_with(web, rules)).saved == {"/", "/open"}


def test_only_the_first_512_kib_are_read(web, crawl):
    rules = NO_SECRETS + ("#" * 1023 + "\n") * 512 + "Disallow: /open\n"
    assert crawl(site_with(web, Answer(rules, type="text/plain"))).saved == {"/", "/open"}


def test_the_group_for_sitemill_beats_the_general_one(web, crawl):
    rules = "User-agent: *\nDisallow: /\n\nUser-agent: SiteMill\nDisallow: /secret\n"
    assert crawl(site_with(web, plain(rules))).saved == {"/", "/open"}


def test_a_custom_user_agent_picks_its_own_group(web, crawl):
    rules = "User-agent: sitemill\nDisallow: /open\n\nUser-agent: docbot\nDisallow: /secret\n"
    assert crawl(site_with(web, plain(rules)), user_agent="docbot/2.0 (docs)").saved == {"/", "/open"}


def test_rules_apply_to_a_redirects_target(web, crawl):
    site = site_with(web, plain(NO_SECRETS))
    site.routes |= {"/": page("Home", "/open"), "/open": redirect("/secret")}
    assert crawl(site).outcome("/secret") == ("skipped", "robots")
    assert not site.asked("/secret")


def test_rules_apply_to_a_single_page(web, crawl):
    site = site_with(web, plain(NO_SECRETS))
    with pytest.raises(CrawlError, match=r"robots\.txt"):
        crawl(site.url("/secret"), single_page=True)
    assert not site.asked("/secret")


def test_each_host_has_its_own_rules(web, crawl):
    strict = site_with(web, plain(NO_SECRETS))
    lenient = web.site(linked("/secret"), host="127.0.0.2")
    crawl(strict, lenient)
    assert lenient.asked("/secret")
    assert not strict.asked("/secret")


def test_ignore_robots_neither_reads_nor_obeys(web, crawl):
    site = site_with(web, plain(NO_SECRETS))
    assert crawl(site, ignore_robots=True).saved == {"/", "/open", "/secret"}
    assert not site.asked("/robots.txt")
