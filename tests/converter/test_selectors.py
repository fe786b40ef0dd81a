"""`--content-selector` and `--remove-selector`."""

import pytest

from sitemill import OptionError, convert
from sitemill.converter.document import read_page
from sitemill.converter.selectors import check_selectors
from sitemill_shared.messages import ContentSettings
from sitemill_shared.options import Options

PAGE = (
    "<title>T</title><nav><a href=/n>Menu</a></nav><main><p>One</p><p class=x>Two</p></main>"
    "<div class=x>Three<pre class=x>four</pre></div>"
)


def read(**settings):
    return read_page(PAGE, "https://site.test/", ContentSettings(**settings))


@pytest.mark.parametrize("option", ["content_selector", "remove_selector"])
@pytest.mark.parametrize("selector", ["a[", "//div", "a,", "p:nonsense"])
def test_a_selector_that_does_not_parse_is_refused(option, selector):
    with pytest.raises(OptionError, match=option):
        check_selectors(Options(**{option: selector}))
    with pytest.raises(OptionError, match=option):
        convert(PAGE, **{option: selector})


@pytest.mark.parametrize(
    ("settings", "markdown"),
    [
        ({"content_selector": ".x"}, "Two\n\nThree\n\n```\nfour\n```"),
        ({"content_selector": "pre"}, "```\nfour\n```"),
        ({"content_selector": "nav"}, "[Menu](https://site.test/n)"),
        ({"content_selector": "html", "remove_selector": "nav, .x"}, "One"),
        ({"content_selector": "p:nth-child(2)", "remove_selector": "p:first-child"}, "Two"),
        ({"content_selector": "main", "keep_boilerplate": True}, "One\n\nTwo"),
    ],
)
def test_the_matches_are_the_content(settings, markdown):
    page = read(**settings)
    assert (page.markdown, page.exact, page.unmatched) == (f"# T\n\n{markdown}\n", True, ())


def test_removed_links_are_still_followed():
    page = read(remove_selector="nav, .x")
    assert (page.markdown, page.exact, page.links) == ("# T\n\nOne\n", False, read().links)


@pytest.mark.parametrize("option", ["content_selector", "remove_selector"])
def test_a_selector_that_matches_nothing_is_told_and_left_aside(option, caplog):
    page = read(**{option: "#absent"})
    assert (page.markdown, page.exact, page.unmatched) == (read().markdown, False, (option,))
    assert convert(PAGE, **{option: "#absent"}) == convert(PAGE)
    assert "'#absent' matched nothing" in caplog.text
