"""The entries of known generators, and how one is applied."""

import pytest
from turbohtml import Element

from sitemill.converter.document import read_page
from sitemill.converter.generators import GENERATORS
from sitemill_shared.messages import ContentSettings


def read(html):
    return read_page(html, "https://site.test/", ContentSettings())


@pytest.mark.parametrize("generator", GENERATORS, ids=lambda generator: generator.name)
def test_an_entry_is_well_formed(generator):
    assert generator.sign == generator.sign.lower()
    for field, selector in vars(generator).items():
        if selector and field not in ("name", "sign", "language"):
            assert Element("body").select(selector) == []


@pytest.mark.parametrize("padding", ["", f"<style>{'p{}' * 5000}</style>"], ids=["small head", "large head"])
def test_an_entry_gives_the_title_and_the_container_less_its_chrome(padding):
    page = read(
        f'{padding}<meta name=generator content="MediaWiki 1.43"><h1 id=firstHeading>Mill</h1><p>Log in</p>'
        "<div id=mw-content-text><h2>Use<span class=mw-editsection>edit</span></h2><p>Grind.</p></div>"
    )
    assert (page.markdown, page.exact) == ("# Mill\n\n## Use\n\nGrind.\n", True)


def test_every_container_is_taken():
    posts = "".join(f"<div class=crawler-post><p>{text}</p></div><p>Advert</p>" for text in ("Why?", "Because."))
    page = read(f'<meta name=generator content="Discourse 3"><div id=topic-title><h1>Q</h1></div>{posts}')
    assert page.markdown == "# Q\n\nWhy?\n\nBecause.\n"


def test_a_page_without_its_generators_container_falls_to_the_general_rules():
    page = read('<meta name=generator content="Antora 3"><nav>Menu</nav><main><h1>T</h1><p>Own</p></main>')
    assert (page.markdown, page.exact) == ("# T\n\nOwn\n", False)


def test_a_list_of_inherited_methods_keeps_its_links():
    page = read(
        "<meta name=generator content=javadoc><main role=main><h1>Oven</h1>"
        "<div><code><a href=Box.html#open>open</a>, <a href=Box.html#shut>shut</a></code></div>"
        "<div><code><a href=Map.html>Map</a>&lt;<a href=K.html>K</a>, V&gt;</code></div></main>"
    )
    assert page.markdown.splitlines()[2::2] == [
        "[`open`](https://site.test/Box.html#open), [`shut`](https://site.test/Box.html#shut)",
        "`Map<K, V>`",
    ]


def test_the_dots_before_controls_go_with_them():
    page = read(
        "<meta name=generator content=rustdoc><section id=main-content><h1>Oven</h1><span class=out-of-band>"
        "<span>1.0.0</span> · <a class=srclink href=s>source</a> · <a id=toggle-all-docs>[-]</a></span>"
        "<p>gas<span> · </span>wood</p></section>"
    )
    assert page.markdown == "# Oven\n\n1.0.0\n\ngas · wood\n"
