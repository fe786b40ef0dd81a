"""Blocks repeated at the edges of many pages are removed, and nothing else is."""

import pytest

from tests.support.answers import sitemap

MENU = '<div class="x1"><a href="/">Home</a> <a href="/shop">Shop</a></div>'
SLOGAN = "<p>Made with care by Acme.</p>"


def site_of(web, *templates):
    """A page for each template, with its own text in place of `{}`."""
    paths = ["/", *(f"/p{n}" for n in range(1, len(templates)))]
    routes = {
        path: f"<title>Topic {n}</title>" + template.replace("{}", f"<h1>Topic {n}</h1><p>Own words {n}.</p>")
        for n, (path, template) in enumerate(zip(paths, templates, strict=True))
    }
    return web.site(routes | {"/sitemap.xml": sitemap(*paths)})


def test_each_file_has_only_its_own_text(web, crawl):
    script = '<script type="application/json">{"h":"<b>junk</b>"}</script>'
    run = crawl(site_of(web, *[MENU + "{}" + script + SLOGAN] * 5))
    assert [run.text(f"/p{n}") for n in range(1, 5)] == [f"# Topic {n}\n\nOwn words {n}.\n" for n in range(1, 5)]
    assert not any(word in run.bundle + run.index for word in ("Shop", "junk", "Acme"))


def test_a_block_on_only_two_pages_stays(web, crawl):
    assert crawl(site_of(web, *["{}" + SLOGAN] * 2)).text("/p1").endswith("Acme.\n")


def test_duplicates_count_once(web, crawl):
    site = site_of(web, *["{}" + SLOGAN] * 5)
    site.routes |= dict.fromkeys(["/p2", "/p3", "/p4"], site.routes["/p1"])
    assert "Acme" in crawl(site).text("/p1")


@pytest.mark.parametrize(("threshold", "stays"), [(0.5, False), (0.6, True)])
def test_the_threshold_is_a_share_of_the_pages(web, crawl, threshold, stays):
    site = site_of(web, *["{}" + SLOGAN] * 3, *["{}"] * 3)
    assert ("Acme" in crawl(site, boilerplate_threshold=threshold).text("/p1")) is stays


def test_a_repeated_block_between_a_pages_own_blocks_stays(web, crawl):
    site = site_of(web, *[f"{{}}{SLOGAN}<p>Last words {n}.</p>" for n in range(5)])
    assert "Acme" in crawl(site).text("/p1")


@pytest.mark.parametrize(
    "block",
    [
        "<pre>pip install Acme</pre>",
        "<table><tr><th>Maker<th>Year<tr><td>Acme<td>1999</table>",
        '<div class="admonition warning"><p class="admonition-title">Warning</p><p>Acme erases disks.</p></div>',
    ],
    ids=["code", "table", "admonition"],
)
def test_code_tables_and_admonitions_always_stay(web, crawl, block):
    assert "Acme" in crawl(site_of(web, *["{}" + block] * 5)).text("/p1")


def test_a_repeated_heading_stays_with_the_pages_own_text_under_it(web, crawl):
    site = site_of(web, *[f"<h1>Call {n}</h1><h2>Synopsis</h2><p>Usage {n}.</p>" for n in range(5)])
    assert "## Synopsis" in crawl(site).text("/p1")


def test_a_page_is_never_left_empty(web, crawl):
    assert "Acme" in crawl(site_of(web, "{}" + SLOGAN, SLOGAN, *["{}" + SLOGAN] * 3)).text("/p1")


def test_nothing_is_removed_at_depth_zero(web, crawl):
    site = site_of(web, *["{}" + SLOGAN] * 4)
    assert "Acme" in crawl(*(site.url(f"/p{n}") for n in (1, 2, 3)), depth=0).text("/p1")


def test_keep_boilerplate_keeps_the_whole_body(web, crawl):
    site = site_of(web, *[f"<nav>{MENU}</nav><main>{{}}</main><footer>{SLOGAN}</footer>"] * 5)
    text = crawl(site, keep_boilerplate=True).text("/p1")
    assert "Shop" in text
    assert "Acme" in text
