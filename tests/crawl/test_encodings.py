"""Pages are decoded as a browser would, and written as UTF-8."""

import pytest

from tests.support.answers import Answer, linked, page

CASES = {
    "meta windows-1252": ("text/html", "<meta charset=windows-1252>", "café", "cp1252"),
    "meta shift_jis": ("text/html", "<meta charset=Shift_JIS>", "東京の天気", "shift_jis"),
    "meta gbk": ("text/html", '<meta http-equiv=Content-Type content="text/html; charset=gbk">', "中文文档", "gbk"),
    "header beats meta": ('text/html; charset="KOI8-R"', "<meta charset=utf-8>", "привет", "koi8-r"),
    "mark beats header": ("text/html; charset=windows-1252", "\ufeff", "café", "utf-8"),
    "utf-16": ("text/html", "", "café", "utf-16"),
    "latin-1 means windows-1252": ("text/html; charset=iso-8859-1", "", "“café” €", "cp1252"),
    "unknown label": ("text/html; charset=utf8mb4", "<meta charset=windows-1252>", "café", "cp1252"),
    "unlabelled utf-8": ("text/html", "", "café ✓", "utf-8"),
}


@pytest.mark.parametrize("case", CASES)
def test_the_encoding_is_chosen_in_the_browsers_order(web, crawl, case):
    content_type, head, text, codec = CASES[case]
    site = web.site({"/": Answer(f"{head}<p>{text}</p>".encode(codec), type=content_type)})
    assert text in crawl(site).text("/")


def test_a_stray_byte_does_not_cost_the_page(web, crawl):
    text = crawl(web.site({"/": "<p>café ".encode() + b"\xff\x00 end</p>"})).text("/")
    assert "café" in text
    assert "end" in text


@pytest.mark.parametrize("terminal", ["cp1252", "ascii"])
def test_the_systems_encoding_changes_nothing(web, crawl, terminal):
    site = web.site({"/": page("✓ 東京", "/東京", "/大阪"), "/%E6%9D%B1%E4%BA%AC": page("東京"), "*": 500})
    site.routes["/robots.txt"] = 404
    env = {"PYTHONIOENCODING": terminal, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    run = crawl.command(site, "-v", "--json", "--retries=0", "--skip-sitemap", env=env)
    assert (run.code, len(run.saved)) == (3, 2)
    assert "# ✓ 東京" in run.text("/")


def test_files_that_are_not_pages_are_skipped_by_their_type(web, crawl):
    files = {"/manual": Answer(b"%PDF-1.7", type="application/pdf"), "/data": Answer("{}", type="application/json")}
    run = crawl(web.site(linked(*files) | files))
    assert run.outcome("/manual") == run.outcome("/data") == ("skipped", "not-a-page")


@pytest.mark.parametrize("content_type", ["application/xhtml+xml", "TEXT/HTML;Charset=UTF-8", None])
def test_html_is_recognised_under_its_other_types(web, crawl, content_type):
    assert crawl(web.site({"/": Answer(page("Home"), type=content_type)})).saved == {"/"}


def test_a_page_without_content_is_reported_and_has_no_file(web, crawl):
    run = crawl(web.site(linked("/a", "/b") | {"/a": "", "/b": "<html><body> </body></html>"}))
    assert run.outcome("/a") == run.outcome("/b") == ("skipped", "empty")
    assert run.page_files == {"index.md"}
