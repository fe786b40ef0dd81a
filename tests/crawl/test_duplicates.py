"""Pages with the same content are merged, and only those."""

import pytest

from tests.support.answers import Answer, linked, page

SAME = page("Same")


def test_variants_of_one_page_give_one_file(web, crawl):
    home = page("Home", "/a", "/a#top", "/a?utm_source=x", "//www.site.test/a", "/a?page=2")
    routes = {"/": home, "/a": SAME, "/a?page=2": page("Second")}
    web.named("https://www.site.test", routes)
    run = crawl(web.named("https://site.test", routes))
    assert run.saved == {"/", "/a", "/a?page=2"}
    assert len(run.page_files) == 3


def test_a_duplicate_is_in_the_manifest_and_not_in_the_index(web, crawl):
    run = crawl(web.site({"/": page("Home", "/a", "/b"), "/a": SAME, "/b": SAME}))
    assert run.outcome("/b") == ("duplicate", "same-content")
    assert sorted(run.index_links) == ["a.md", "index.md"]


def test_a_start_url_is_the_one_kept(web, crawl):
    site = web.site({"/start-here": page("Same", "/a"), "/a": page("Same", "/a")})
    assert crawl(site.url("/start-here")).saved == {"/start-here"}


def test_the_shallowest_is_kept_before_the_shortest(web, crawl):
    site = web.site({"/": page("Home", "/longer", "/b"), "/b": page("B", "/a"), "/a": SAME, "/longer": SAME})
    assert crawl(site).saved == {"/", "/b", "/longer"}


def test_the_shortest_then_least_is_kept_though_it_answers_last(web, crawl):
    site = web.site({"/": page("Home", "/aa", "/c", "/b"), "/aa": SAME, "/c": SAME, "/b": Answer(SAME, delay=0.2)})
    assert crawl(site).saved == {"/", "/b"}


def test_a_folder_and_its_index_file_are_one_page_despite_links_to_their_own_headings(web, crawl):
    docs = page("Docs", "#install", "other")
    site = web.site(linked("/docs/", "/docs/index.html") | {"/docs/": docs, "/docs/index.html": docs})
    assert crawl(site).page_files == {"index.md", "docs/index.md"}


@pytest.mark.parametrize("canonical", ["/", "/gone"])
def test_a_canonical_link_does_not_merge_different_pages(web, crawl, canonical):
    head = f'<link rel="canonical" href="{canonical}">'
    site = web.site({"/": page("Home", "/a", "/b"), "/a": page("A", head=head), "/b": page("B", head=head * 2)})
    assert crawl(site).saved == {"/", "/a", "/b"}
