"""With --links local, a link to a saved page opens that page's file."""

import re

import pytest

from tests.support.answers import Answer, page, redirect


def targets(markdown):
    return re.findall(r"\]\(([^)\s]*)", markdown)


@pytest.mark.parametrize("origin", [None, "https://docs.test/base"])
def test_links_lead_to_files_through_redirects_and_duplicates(web, crawl, origin):
    hrefs = ["../b#use", "/old", "/copy-of-b", "/", "#top", "/b_(c)?utm_source=x", "https://other.test/x"]
    routes = {"/": page("Home", "/g/a/"), "/g/a/": page("A", *hrefs), "/g/b": page("B"), "/copy-of-b": page("B")}
    routes |= {"/old": redirect("/older"), "/older": redirect("/g/b"), "/b_(c)": page("C")}
    run = crawl(web.site(routes), links="local", origin=origin)
    assert targets(run.read("g/a/index.md")) == [
        *["../b.md#use", "../b.md", "../b.md", "../../index.md", "#top", "../../b_-c.md", "https://other.test/x"]
    ]


def test_a_folders_links_open_however_they_are_spelled(tmp_path, crawl):
    (tmp_path / "site/guide").mkdir(parents=True)
    (tmp_path / "site/index.html").write_text(page("Home", "guide/", "guide/index.html", "guide", "/guide/a", "x.zip"))
    (tmp_path / "site/guide/index.html").write_text(page("Guide"))
    (tmp_path / "site/guide/a.html").write_text(page("A"))
    run = crawl(tmp_path / "site", links="local")
    assert targets(run.read("index.md")) == [*["guide/index.md"] * 3, "guide/a.md", "/x.zip"]


def test_code_and_images_stay_as_they_are(web, crawl):
    def home(request):
        link = f"[A]({request.site.url('/a')})"
        text = f"# Home\n\n{link} `{link}` !{link}\n\n- x\n  ```\n  {link}\n  ```\n\nText\n\n    {link}\n\n[a]: /a\n"
        return Answer(text, type="text/markdown")

    site = web.site({"/": home, "/a": page("A")})
    text = crawl(site, links="local").text("/")
    assert targets(text) == ["a.md", *[site.url("/a")] * 4]
    assert text.endswith("[a]: a.md\n")


def test_the_bundle_keeps_absolute_links_and_the_library_gives_the_files_text(web, crawl):
    site = web.site({"/": page("Home", "/a"), "/a": page("A")})
    run = crawl(site, links="local")
    assert targets(run.bundle) == [site.url("/a")]
    assert next(iter(run.report.pages)).content == run.text("/")
    assert targets(run.text("/")) == ["a.md"]
