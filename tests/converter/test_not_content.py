"""Pages that are reported and not saved, and the real pages that resemble them."""

import pytest

from sitemill import ConversionError, convert
from sitemill.converter.document import read_page
from sitemill_shared.messages import ContentSettings, Result
from sitemill_shared.packing import unpack_links
from sitemill_shared.pages import Page
from sitemill_shared.reasons import Reason

NAV = "<header><nav><a href=/a>Guide</a></nav></header>"
SCRIPT = "<script src=/app.js></script>"
ARTICLE = "<p>A server answers so when it has nothing at an address, and here is what to do about that.</p>" * 16
MISSING = (Result.MISSING, Reason.SOFT_404)
CHALLENGE = (Result.FAILED, Reason.CHALLENGE)
SEARCH = (Result.SKIPPED, Reason.SEARCH_FORM)
SHELL = (Result.FAILED, Reason.NEEDS_SCRIPTS)


def read(html, **settings):
    return read_page(html, "https://site.test/x", ContentSettings(**settings))


@pytest.mark.parametrize(
    ("html", "outcome"),
    [
        ("<h1>Page not found</h1>", MISSING),
        (f"<title>404 | Acme</title>{NAV}<main><p>Try the <a href=/>start</a>.</p></main>", MISSING),
        ("<title>Acme</title><h1>Oops! That page can’t be found.</h1>", MISSING),
        ("<title>Acme</title><h1>Acme</h1><h2>404 - Not Found</h2>", MISSING),
        ("<title>Acme</title><p>Sorry, the page you are looking for does not exist.</p>", MISSING),
        ("<h1>Seite nicht gefunden</h1>", MISSING),
        (f"<title>Just a moment...</title><noscript>Enable JavaScript and cookies</noscript>{SCRIPT}", CHALLENGE),
        ("<h1>site.test</h1><p>Verify you are human by completing the action below.</p>", CHALLENGE),
        ("<h1>site.test</h1><h2>Checking if the site connection is secure</h2>", CHALLENGE),
        ("<h1>Are you a robot?</h1><div class=g-recaptcha></div>", CHALLENGE),
        ("<h1>Security check</h1><p>To go on, please verify that you are a human.</p>", CHALLENGE),
        ("<iframe src=/_Incapsula_Resource?x></iframe>", CHALLENGE),
        (f"{NAV}<h1>Search</h1><p>All words must match.</p><form><input name=q></form>", SEARCH),
        ("<title>Acme</title><main><form role=search><input name=q><button>Go</button></form></main>", SEARCH),
        (f"<div id=app></div>{SCRIPT}", SHELL),
        (f"<title>Acme</title><x-shop></x-shop>{SCRIPT}", SHELL),
        (f"<noscript>You need to enable JavaScript to run this app.</noscript><div id=root></div>{SCRIPT}", SHELL),
        (f"<h1>Acme</h1><div id=root><p>Loading…</p></div>{SCRIPT}", SHELL),
        (f"{NAV}<main></main><footer>Acme Ltd, Mill Lane</footer>{SCRIPT}", SHELL),
        (f"<div class=x><a href=/a>Guide</a></div><div id=__next></div><p>© Acme</p>{SCRIPT}", SHELL),
        ("<title>Acme</title><div></div>", (Result.SKIPPED, Reason.EMPTY)),
    ],
)
def test_a_page_that_is_not_content_is_reported(html, outcome):
    reading = read(html)
    assert (reading.result, reading.reason) == outcome


@pytest.mark.parametrize(
    "html",
    [
        f"<h1>404 Not Found</h1>{ARTICLE}",
        "<h1>Fixing a 404</h1><p>Readers see “Page not found” when a link is stale.</p>",
        "<h1>Page not found</h1><pre>error_page 404 /404.html;</pre>",
        "<h1>NotFound</h1><p>Raised for a missing key.</p>",
        f"<h1>Are you a robot?</h1>{ARTICLE}",
        "<h1>Bot checks</h1><p>Some sites ask you to verify you are human.</p>",
        "<h1>Contact</h1><p>Please verify you are human.</p><form><textarea></textarea></form>",
        f"<header><input type=search></header><h1>Search</h1><p>The index is rebuilt nightly.</p>{SCRIPT}",
        f"<h1>Contact</h1><p>Write to us.</p><div id=app></div>{SCRIPT}",
        f"<h1>Loading data</h1><p>Loading takes a minute.</p>{SCRIPT}",
        f"<h1>Map</h1><p>Open daily.</p><p>Please enable JavaScript to see the map.</p>{SCRIPT}",
        f"<h1>SDKs</h1><ul><li><a href=/go>Go</a></ul>{SCRIPT}",
        f"<h1>SDKs</h1><ul>{'<li><a href=/go>Go</a>' * 3}</ul><div id=app>Loading…</div>{SCRIPT}",
        f"<h1>Coming soon</h1>{SCRIPT}",
        f"<div id=root><p>Hi</p></div>{SCRIPT}",
    ],
)
def test_a_real_page_is_saved(html):
    assert isinstance(read(html), Page)


@pytest.mark.parametrize(
    ("html", "links"),
    [
        (f"<div id=app></div>{SCRIPT}", ["https://site.test/a"]),
        ("<h1>Search</h1><input name=q>", ["https://site.test/a"]),
        ("<h1>Page not found</h1>", []),
    ],
)
def test_links_count_except_on_error_pages(html, links):
    assert unpack_links(read(NAV + html).links) == links


@pytest.mark.parametrize("html", ["<h1>Page not found</h1>", "<h1>Search</h1><input name=q>"])
def test_keep_boilerplate_saves_soft_404s_and_search_forms(html):
    assert isinstance(read(html, keep_boilerplate=True), Page)


def test_convert_refuses_a_shell():
    with pytest.raises(ConversionError, match="scripts"):
        convert(f"<title>Acme</title><div id=app>Loading</div>{SCRIPT}")


def test_convert_prints_a_soft_404_and_says_what_it_is(caplog):
    assert convert("<h1>Page not found</h1>") == "# Page not found\n"
    assert "does not exist" in caplog.text
