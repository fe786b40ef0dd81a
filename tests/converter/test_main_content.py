"""Which part of a page is taken as its content when no known generator made it."""

import pytest
from markdown_it import MarkdownIt
from turbohtml import parse

from sitemill import convert

TEXT = "".join(
    f"<p>Paragraph {number} explains at some length how the mill grinds. {'More. ' * 30}</p>" for number in range(8)
)
LINKS = "<ul>" + "".join(f"<li><a href=/{name}>Elsewhere {name}</a>" for name in "abcd") + "</ul>"


def shown(html, **options):
    """The text that a reader of the Markdown sees."""
    return " ".join(parse(MarkdownIt().enable("table").render(convert(html, **options))).text.split())


def test_names_that_resemble_clutter_remove_nothing():
    assert (
        shown(
            '<main><div class="hero"><h1>Kit</h1></div><section id="tags"><h2>Tags</h2><p>Label a build.</p></section>'
            '<div class="elementor-widget-container">Price list</div>'
            '<pre><span class="token header">Age: 5</span></pre>'
        )
        == "Kit Tags Label a build. Price list Age: 5"
    )


@pytest.mark.parametrize(
    "name", ["comments", "cookies", "share", "related", "sidebar", "menu", "header", "ad", "login"]
)
@pytest.mark.parametrize(
    "block",
    [
        "<div class={0}><p>Own words.</p></div>",
        "<section id={0}><h2>{0}</h2><p>Own words. They have <a href=/x>a link</a> as well.</p></section>",
        "<div id={0}><h2>{0}</h2><p>Own words. They have <a href=/x>a link</a> as well.</p></div>",
        "<div class='{0}d has-{0}'><p>Own words. They have <a href=/x>a link</a> as well.</p></div>",
    ],
)
def test_a_name_alone_is_not_enough(name, block):
    assert "Own words." in shown(f"<main><h1>T</h1>{TEXT}{block.format(name)}</main>")


@pytest.mark.parametrize(
    "chrome",
    [
        f"<nav>{LINKS}</nav>",
        f"<aside>{LINKS}</aside>",
        f"<div class='PostShare_box'>Elsewhere {LINKS}</div>",
        "<div class=cookie-notice>Elsewhere <button>Agree</button></div>",
        "<div id=comments><p>Elsewhere</p><textarea></textarea></div>",
        "<form><label>Elsewhere</label><input type=email></form>",
        f"<div><h2>You may also like</h2>{LINKS}</div>",
        "<div>"
        + "".join(f"<div><a href=/{n}><img src={n}.png>Elsewhere, story {n}</a></div>" for n in "ab")
        + "</div>",
        "<a class=sr-only href=#top>Elsewhere</a>",
    ],
)
def test_chrome_inside_the_content_goes(chrome):
    assert shown(f"<main><h1>T</h1>{TEXT}{chrome}</main>") == shown(f"<h1>T</h1>{TEXT}")


def test_without_landmarks_the_text_is_found_by_its_density():
    page = f"<div class=a>{LINKS}</div><div class=b><h1>T</h1>{TEXT}</div><div class=c>{LINKS}</div>"
    assert shown(page) == shown(f"<h1>T</h1>{TEXT}")


def test_the_replies_of_a_forum_stay():
    replies = "<div class=comments><p>Try the other lever.</p><time>Monday</time></div>"
    assert "other lever" in shown(f"<title>Stuck - Mill Forum</title><h1>Stuck</h1>{TEXT}{replies}")


@pytest.mark.parametrize(("code", "copies"), [("", 1), ("<pre>x</pre>", 2)])
def test_a_second_copy_goes_except_beside_code(code, copies):
    block = f"<div>Twice. {'And so on. ' * 12}</div>"
    assert shown(f"<h1>T</h1>{block}{TEXT}{block}{code}").count("Twice.") == copies


def test_a_short_paragraph_after_a_long_reference_stays():
    page = f"<h1>T</h1><div class=list>{TEXT}<pre>x</pre></div><div class=para><p>See also <a href=/x>x</a>.</p></div>"
    assert "See also x." in shown(page)


@pytest.mark.parametrize(
    "box", ["<aside>{}</aside>", "<aside class=warning>{}</aside>", "<div class='alert alert-danger'>{}</div>"]
)
def test_a_warning_stays(box):
    warning = box.format("<p>Erases the disk. Read <a href=/x>how to keep a copy</a>.</p>")
    assert "Erases the disk." in shown(f"<main><h1>T</h1>{TEXT}{warning}</main>")


@pytest.mark.parametrize(
    "page", ["<main><h1>SDKs</h1>{}</main>", "<h1>SDKs</h1>{}", "<main><h1>SDKs</h1><p>Pick:<nav>{}</nav>"]
)
def test_an_index_keeps_its_links(page):
    markdown = convert(page.format('<ul><li><a href="/category/go">Go</a><li><a href="/category/zig">Zig</a></ul>'))
    assert markdown.startswith("# SDKs\n")
    assert "- [Go](/category/go)\n- [Zig](/category/zig)" in markdown


def test_a_page_that_is_all_header_keeps_it():
    assert shown("<header><p>Opening in May</p></header>") == "Opening in May"


def test_a_dialog_is_not_the_page():
    page = '<div role="dialog">We use cookies…</div><main aria-hidden="true"><h1>Fees</h1><p>Ten a month.</p></main>'
    assert shown(page) == "Fees Ten a month."


def test_a_main_that_misses_the_text_is_passed_over():
    assert "Paragraph 7" in shown(f"<main>Welcome</main><div>{TEXT}</div>")


@pytest.mark.parametrize(
    "stream",
    [
        '<div hidden id="S:0"><h1>Setup</h1><p>Run it.</p></div><script>$RC("B:0","S:0")</script>',
        '<div hidden id="S:0"><h1>Setup</h1><template id="P:1"></template></div><div hidden id="S:1"><p>Run it.</div>',
    ],
)
def test_streamed_parts_take_the_place_of_their_fallback(stream):
    page = (
        f'<main><!--$?--><template id="B:0"></template>Loading<!--$-->more<!--/$--><!--/$--><p>End</p></main>{stream}'
    )
    assert convert(page) == "# Setup\n\nRun it.\n\nEnd\n"


def test_a_lazy_image_takes_the_address_in_its_noscript():
    page = '<p>See <img alt=Map src="data:image/gif;base64,AAAA"><noscript><img alt=Map src=/map.png></noscript>'
    assert convert(page) == "See ![Map](/map.png)\n"


@pytest.mark.parametrize("page", ["<table><tr><td>a<tr></table><p>tail</p>", "<p>a</p><!-- x ---><p>tail</p>"])
def test_loose_html_loses_nothing(page):
    assert shown(page) == "a tail"


def test_a_very_large_page_keeps_its_end():
    assert convert("<p>word</p>" * 100_000 + "<p>tail</p>").endswith("word\n\ntail\n")


@pytest.mark.parametrize("tag", ["div", "span", "section", "x-y"])
def test_deep_nesting_shows_its_text_and_no_code(tag):
    assert shown(f"<{tag}>" * 2000 + "<script>go()</script>deep<style>p{}</style>") == "deep"


@pytest.mark.parametrize(
    "block",
    [
        "<div class=for-desktop><p>Twice said.</p><p>Then more.</p></div>"
        "<div class=for-mobile><p>Then more.</p><p>Twice said.</p></div>",
        "<p>Twice said.</p><p aria-hidden=true>Twice said.</p>",
        f"<p class=excerpt>Twice said. {'On and on. ' * 12}…</p><p>Twice said. {'On and on. ' * 20}Then more.</p>",
    ],
)
def test_a_variant_of_what_stands_beside_it_goes(block):
    text = shown(f"<h1>T</h1>{TEXT}<div>{block}</div>")
    assert text.count("Twice said.") == 1
    assert ("Then more." in text) == ("Then more." in block)


def test_a_variant_with_words_of_its_own_stays():
    block = "<div><p>Twice said.</p><p>Other words here.</p><div class=mobile><p>Twice said.</p><p>Call us.</p></div>"
    assert "Call us." in shown(f"<h1>T</h1>{TEXT}{block}")


def test_each_card_keeps_a_label_that_others_have_too():
    card = "<li><b>Mill {}</b> <span class=mobile>Out of stock</span> <span class=desktop>Out of stock</span>"
    assert shown(f"<h1>T</h1><ul>{''.join(map(card.format, 'abc'))}</ul>").count("Out of stock") == 3


def test_links_before_the_title_go_and_a_paragraph_stays():
    before = f"<div><a href=/>Elsewhere</a></div><div>Notice. {'It matters. ' * 15}<a href=/x>Why</a></div>"
    text = shown(f"<main>{before}<h1>T</h1>{TEXT}</main>")
    assert "Elsewhere" not in text
    assert "Notice." in text


def test_contents_before_the_first_heading_stay():
    contents = "<div>" + "".join(f"<div><a href=#{name}>Part {name}</a></div>" for name in "abc") + "</div>"
    assert "Part c" in shown(f"{contents}<h1>T</h1>{TEXT}")


@pytest.mark.parametrize("tip", ["<span role=tooltip>Elsewhere</span>", "<i class=material-icons>Elsewhere</i>"])
def test_tooltips_and_the_names_of_icons_go(tip):
    assert shown(f"<h1>T</h1>{TEXT}<p>Weight {tip}</p>").endswith("Weight")


def test_a_footer_goes_though_it_outweighs_the_page():
    assert "Elsewhere" not in shown(f"<h1>T</h1>{TEXT}<footer>{'Elsewhere ' * 500}</footer>")


def test_the_entries_of_a_listing_stay_whatever_their_class():
    entry = "<div class=meta>Paper {} on the wear of millstones, in twelve pages, by <a href=/a>its author</a></div>"
    assert shown(f"<main><h1>T</h1>{''.join(map(entry.format, range(20)))}</main>").count("millstones") == 20


def test_a_long_section_after_the_main_text_stays():
    after = f"<div class=b><h2>Guide</h2><p>{'Buy stone. ' * 80}<a href=/x>More</a></p></div>"
    assert "Buy stone." in shown(f"<div class=a><h1>T</h1>{TEXT * 2}</div>{after}")


def test_the_placeholder_of_sphinx_is_no_title():
    page = "<title>&lt;no title&gt; — Mill 1.0</title><link href=_static/a.css><div class=body role=main><p>Words."
    assert convert(page) == "Words.\n"
