from pathlib import Path

import pytest

import sitemill
from tests.support.answers import page

PAGE = page("Café", "../tables")


def test_convert_gives_what_a_crawl_saves(web, crawl):
    site = web.site({"/docs/a": PAGE})
    url = site.url("/docs/a")
    assert sitemill.convert(PAGE, url=url) == crawl(url, single_page=True).text(url)


def test_bytes_are_decoded_as_the_page_says():
    assert sitemill.convert(f"<meta charset=latin1>{PAGE}".encode("latin1")) == sitemill.convert(PAGE)


def test_content_options_are_keywords():
    assert "(https://site.test/tables)" in sitemill.convert(PAGE, "http://localhost/a/", origin="site.test")


@pytest.mark.parametrize(
    ("html", "keywords", "says"),
    [
        (PAGE, {"uri": "a.test"}, "did you mean 'url'"),
        (PAGE, {"depth": 1}, "unknown option"),
        (PAGE, {"url": "ftp://a.test"}, "not an http"),
        (Path("page.html"), {}, "text or bytes"),
    ],
)
def test_a_bad_call_is_refused(html, keywords, says):
    with pytest.raises(sitemill.OptionError, match=says):
        sitemill.convert(html, **keywords)
