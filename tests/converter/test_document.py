"""What a page's bytes come to: metadata, links, redirects and the choice of content."""

import pytest

from sitemill.converter.document import NotContent, Redirect, convert_document, read_page
from sitemill_shared.errors import ConversionError
from sitemill_shared.messages import ContentSettings, Media
from sitemill_shared.packing import unpack_links
from sitemill_shared.urls import FOLDER_ORIGIN

SITE = "https://site.test"


def read(source, url=f"{SITE}/docs/a/", media=Media.HTML, charset=None, **settings):
    body = source.encode() if isinstance(source, str) else source
    return read_page(body, url, ContentSettings(**settings), media, charset)


def links_of(source, **more):
    return unpack_links(read(source, **more).links)


@pytest.mark.parametrize(
    ("body", "charset", "text"),
    [
        (b"<meta charset=windows-1252>caf\xe9", None, "café"),
        ("<meta charset=shift_jis>東京".encode("shift_jis"), None, "東京"),
        ("<meta charset=utf-8>北京".encode("gbk"), "gbk", "北京"),
        (b"<meta charset=windows-1252>caf\xe9", "no-such-label", "café"),
        ("café".encode("utf-16"), "latin1", "café"),
        ("café".encode(), None, "café"),
    ],
)
def test_bytes_are_decoded_as_a_browser_would(body, charset, text):
    assert text in read(body, charset=charset).markdown


def test_metadata_is_read():
    page = read(
        '<html lang=en><title>Install - Acme</title><meta name=Description content="How\nto"><meta name=author '
        'content=Acme><meta name=keywords content="a, b,,a"><h1>Install</h1><p>Run the one command below.</p>'
    )
    assert (page.title, page.site_name, page.description) == ("Install", "Acme", "How to")
    assert (page.author, page.keywords, page.language) == ("Acme", ("a", "b"), "en")
    assert page.lead == "Run the one command below."


@pytest.mark.parametrize(
    ("source", "title"),
    [
        ("<p>Before</p><h1>Use <code>run</code> well</h1>", "Use run well"),
        ("<title>Only here</title><p>Text</p>", "Only here"),
        ("<title>Fees - Acme</title><div><h1>Acme</h1></div><h2>Fees</h2><p>Ten.</p>", "Fees"),
        ("<title>Fees - Acme</title><header><h1>Fees</h1></header><main>Ten.</main>", "Fees"),
        ("<p>No title at all</p>", "a"),
    ],
)
def test_the_body_opens_with_the_title(source, title):
    page = read(source)
    assert page.title == title
    assert page.markdown.replace("`", "").startswith(f"# {title}\n\n")


def test_links_resolve_against_the_page_and_its_base():
    assert links_of("<a href=../b>b</a>") == [f"{SITE}/docs/b"]
    assert links_of("<base href=/v2/x/><a href=../b>b</a>") == [f"{SITE}/v2/b"]


def test_pages_of_one_folder_do_not_share_links_to_themselves():
    for name in "ab":
        page = read('<a href="#x">x</a> <a href=" ?p=2">y</a>', url=f"{SITE}/{name}")
        assert unpack_links(page.links) == [f"{SITE}/{name}", f"{SITE}/{name}?p=2"]
        assert f"[x]({SITE}/{name}#x) [y]({SITE}/{name}?p=2)" in page.markdown


def test_a_bad_link_costs_no_other():
    source = '<a href="http://[host]/">x</a><a href="http://[oops">y</a><a href=mailto:a@b>m</a><a href="/ok">ok</a>'
    assert links_of(source) == [f"{SITE}/ok"]


def test_links_in_chrome_maps_and_frames_count():
    source = "<nav><a href=/n>n</a></nav><main>x<map><area href=/m></map><iframe src=/i></iframe></main>"
    assert links_of(source) == [f"{SITE}/n", f"{SITE}/m", f"{SITE}/i"]


def test_a_frameset_is_empty_but_has_links():
    reading = read("<title>T</title><frameset><frame src=/f></frameset>")
    assert isinstance(reading, NotContent)
    assert unpack_links(reading.links) == [f"{SITE}/f"]


@pytest.mark.parametrize(
    ("url", "origin", "address"),
    [
        (f"{SITE}/d/", "https://public.test", "https://public.test/d/x"),
        (f"{FOLDER_ORIGIN}/d/", "https://public.test/docs", "https://public.test/docs/d/x"),
        (f"{FOLDER_ORIGIN}/d/", None, "/d/x"),
    ],
)
def test_own_links_are_written_at_the_origin(url, origin, address):
    markdown = read("<a href=x>x</a> <img src=x alt=i> <a href=https://other.test/>o</a>", url, origin=origin).markdown
    assert f"[x]({address}) ![i]({address}) [o](https://other.test/)" in markdown


def test_a_password_in_a_link_is_not_written():
    assert "secret" not in read("<a href=https://me:secret@other.test/>o</a>").markdown


def test_a_meta_refresh_is_a_redirect():
    assert read('<meta http-equiv=REFRESH content="0; URL=stable/">Redirecting') == Redirect(f"{SITE}/docs/a/stable/")


@pytest.mark.parametrize(
    "head",
    [
        "<meta http-equiv=refresh content=300>",
        '<meta http-equiv=refresh content="0; url=./">',
        '<meta http-equiv=refresh content="1800; url=/logout">',
        '<noscript><meta http-equiv=refresh content="0; url=/nojs"></noscript>',
    ],
)
def test_other_refreshes_leave_the_page_a_page(head):
    assert "Text" in read(f"{head}<p>Text</p>").markdown


def test_the_fingerprint_ignores_where_a_page_was_found():
    urls = [f"{SITE}/a", f"{SITE}/a/", f"{SITE}/a/index.html", "https://www.site.test/a"]
    assert len({read("<p>Same <a href=b>b</a> <a href=#c>c</a></p>", url).fingerprint for url in urls}) == 1


def test_the_fingerprint_tells_text_links_and_images_apart():
    bodies = ["a", "b", "<a href=/v1>a</a>", "<a href=/v2>a</a>", "a<img src=1.png>", "a<img src=2.png>"]
    assert len({read(f"<link rel=canonical href=/>{body}").fingerprint for body in bodies}) == len(bodies)


CHROME = (
    "<title>T</title><header>Top</header><nav><a href=/>Menu</a></nav><div role=dialog>Cookies</div>{}"
    '<script type=application/json>{{"h":"<b>junk</b>"}}</script><footer>Foot</footer>'
)


@pytest.mark.parametrize("content", ["<main><p>Own</p></main>", "<p>Own</p>", "<main></main><p>Own</p>"])
def test_chrome_and_scripts_go(content):
    assert read(CHROME.format(content)).markdown == "# T\n\nOwn\n"


def test_keep_boilerplate_keeps_the_whole_body():
    markdown = read(CHROME.format("<main>Own</main>"), keep_boilerplate=True).markdown
    assert all(word in markdown for word in ("Top", "Menu", "Cookies", "Own", "Foot"))
    assert "junk" not in markdown


def test_a_page_of_nothing_but_navigation_keeps_it():
    assert f"[Go]({SITE}/go)" in read("<main><h1>SDKs</h1><nav><a href=/go>Go</a></nav></main>").markdown


def test_only_a_generators_container_is_exact():
    body = "<div>Menu</div><div class=body role=main><h1>T<a class=headerlink href=#t>¶</a></h1>Own</div>"
    page = read(f"<link rel=stylesheet href=_static/basic.css>{body}")
    assert (page.exact, page.markdown) == (True, "# T\n\nOwn\n")
    assert not read(body).exact


def test_a_markdown_answer_keeps_its_text():
    text = "Some  *text* `[c](d)`\n\n```\n# no\n[e](f)\n```\n\n    [g](h)\n"
    page = read(
        f'\ufeff---\r\ntitle: "A: b"\r\ndescription: >\r\n  Two\r\n  lines\r\n---\r\n{text}', media=Media.MARKDOWN
    )
    assert (page.title, page.description, page.links) == ("A: b", "Two lines", b"")
    assert page.markdown == f"# A: b\n\n{text}"


def test_a_markdown_answers_links_are_made_absolute_and_followed():
    page = read('# T\n\n[![i](i.png)](../b "t") [`c`](/c_(d))\n\n[r]: /r\n', media=Media.MARKDOWN)
    assert page.markdown == (
        f'# T\n\n[![i]({SITE}/docs/a/i.png)]({SITE}/docs/b "t") [`c`]({SITE}/c_(d))\n\n[r]: {SITE}/r\n'
    )
    assert unpack_links(page.links) == [f"{SITE}/docs/b", f"{SITE}/c_(d)", f"{SITE}/r"]


def test_a_markdown_answer_is_decoded_by_its_label():
    assert read("# 東京".encode("shift_jis"), media=Media.MARKDOWN, charset="shift_jis").title == "東京"


def test_without_a_url_links_stay_as_written():
    assert convert_document("<a href=../b#c>b</a>", None, ContentSettings()) == "[b](../b#c)\n"


def test_a_document_with_nothing_in_it_is_an_error():
    with pytest.raises(ConversionError, match="no content"):
        convert_document(b"<script>go()</script>", None, ContentSettings())
