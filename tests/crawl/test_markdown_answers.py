"""A text/markdown answer keeps its text, and is otherwise a page like any other."""

from tests.support.answers import Answer, linked, page


def markdown(text, **more):
    return Answer(text, type="text/markdown; charset=utf-8", **more)


def test_the_text_is_kept_under_the_usual_front_matter(web, crawl):
    text = "# Guide\n\n* one  \n* <Tab>two</Tab>\n\n~~~py\nx = a_b * 2\n\n\n\ny = 1\n~~~\n"
    run = crawl(web.site({"/": markdown(text)}))
    assert run.text("/") == text
    assert run.front_matter("/")["title"] == "Guide"


def test_links_are_made_absolute_and_followed(web, crawl):
    text = '# Guide\n\n[A](a "Title"), [B][b] and ![Map](../map.png)\n\n[b]: /b\n'
    site = web.site({"/docs/": markdown(text), "/docs/a": page("A"), "/b": page("B")})
    run = crawl(site.url("/docs/"))
    assert run.saved == {"/docs/", "/docs/a", "/b"}
    assert all(site.url(path) in run.text("/docs/") for path in ("/docs/a", "/b", "/map.png"))


def test_what_looks_like_a_link_in_code_is_left_alone(web, crawl):
    text = "# Guide\n\n`calls[0](x)`\n\n```\nhandlers[name](event)\n```\n"
    run = crawl(web.site({"/": markdown(text)}))
    assert (run.text("/"), set(run.manifest)) == (text, {"/"})


def test_its_own_front_matter_is_not_doubled(web, crawl):
    run = crawl(web.site({"/": markdown("\ufeff---\r\ntitle: Own title\r\n---\r\n\r\nWords.\r\n")}))
    assert run.front_matter("/")["title"] == "Own title"
    assert "---" not in run.text("/")


def test_an_md_url_gets_one_extension(web, crawl):
    assert "guide.md" in crawl(web.site(linked("/guide.md") | {"/guide.md": markdown("# Guide\n\nWords.")})).files


def test_its_charset_is_used(web, crawl):
    answer = Answer("# Menu\n\ncafé".encode("cp1252"), type="text/markdown; charset=windows-1252")
    assert "café" in crawl(web.site({"/": answer})).text("/")


def test_a_noindex_header_does_not_cost_it(web, crawl):
    assert crawl(web.site({"/": markdown("# Guide\n\nWords.", headers={"X-Robots-Tag": "noindex"})})).saved == {"/"}
