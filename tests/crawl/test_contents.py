"""llms.txt reads as the site's table of contents: its sections, order, titles and descriptions."""

import pytest
from llms_txt import parse_llms_file

from tests.support.answers import linked, page
from tests.support.indexes import descriptions, sections

MENU = {"Start": {"/z": "Install", "/b": "Basics"}, "Reference": {"/a": "API"}}
CONTENTS = [("Pages", ["Home"]), ("Start", ["Install", "Basics"]), ("Reference", ["API"])]


def framed(title, before="", text="", head=""):
    return f"<title>{title}</title>{head}{before}<main><h1>{title}</h1><p>All about {title}.</p>{text}</main>"


def anchors(pages, form="<li>{}</li>"):
    return "".join(form.format(f'<a href="{path}">{title}</a>') for path, title in pages.items())


def each_group(form, item="<li>{}</li>"):
    return lambda here: "".join(form.format(name, anchors(pages, item)) for name, pages in MENU.items())


def only_the_current_branch(here):
    return "<ul>{}</ul>".format(
        "".join(
            f'<li><div><a href="{next(iter(pages))}">{name}</a></div>'
            + (f"<ul>{anchors(pages)}</ul>" if here in pages else "")
            for name, pages in MENU.items()
        )
    )


def current_page_unlinked(here):
    menu = each_group("<h3>{}</h3><ul>{}</ul>")(here)
    for pages in MENU.values():
        menu = menu.replace(f'<li><a href="{here}">{pages.get(here)}</a>', f'<li class="active">{pages.get(here)}')
    return menu


SIDEBARS = {
    "headings": each_group("<h3>{}</h3><ul>{}</ul>"),
    "captions": each_group('<p class="caption">{}</p><ul>{}</ul>'),
    "bare links": each_group("<h3>{}</h3>{}", "{}"),
    "nested lists": lambda here: f"<ul>{each_group('<li><span>{}</span><ul>{}</ul></li>')(here)}</ul>",
    "nested under text": lambda here: f"<ul>{each_group('<li>{}<ul>{}</ul></li>')(here)}</ul>",
    "items as captions": lambda here: f"<ol>{each_group('<li class=part-title>{}</li>{}')(here)}</ol>",
    "details": each_group("<details><summary>{}</summary><ul>{}</ul></details>"),
    "divs": each_group("<div><div class=top><h2>{}</h2></div><div class=items>{}</div></div>", "<div>{}</div>"),
    "current branch": only_the_current_branch,
    "current page unlinked": current_page_unlinked,
}


def site_with(sidebar, holder="<nav>{}</nav>"):
    titles = {"/": "Home"} | MENU["Start"] | MENU["Reference"]
    return {path: framed(title, holder.format(sidebar(path))) for path, title in titles.items()}


@pytest.mark.parametrize("sidebar", SIDEBARS.values(), ids=SIDEBARS)
def test_sections_and_order_are_the_sidebars(web, crawl, sidebar):
    assert sections(crawl(web.site(site_with(sidebar)))) == CONTENTS


@pytest.mark.parametrize("holder", ["<aside>{}</aside>", '<div class="docs-sidebar">{}</div>', '<div id="x1">{}</div>'])
def test_a_sidebar_need_not_be_a_nav(web, crawl, holder):
    assert sections(crawl(web.site(site_with(SIDEBARS["headings"], holder)))) == CONTENTS


def test_a_sidebar_on_the_home_page_alone_is_enough(web, crawl):
    routes = site_with(lambda here: SIDEBARS["headings"](here) if here == "/" else "")
    assert sections(crawl(web.site(routes))) == CONTENTS


def test_a_tab_that_every_page_has_is_no_place_in_a_menu(web, crawl):
    tabs = site_with(lambda here: f"<h3>Actions</h3><ul>{anchors({here: 'Read'})}<li><a href=#edit>Edit</a></ul>")
    tabs["/"] += anchors({"/z": "z", "/b": "b", "/a": "a"}, "{} ")
    assert sections(crawl(web.site(tabs))) == [("Pages", ["Home", "Install", "Basics", "API"])]


def test_the_index_is_the_same_on_every_run(web, crawl):
    site = web.site(site_with(only_the_current_branch))
    assert crawl(site, concurrency=1).index == crawl(site, output="again").index


def test_up_and_next_links_make_chapters_of_a_flat_site(web, crawl):
    book = {"/": "", "/y": "/", "/x": "/y", "/m": "/y", "/c": "/", "/b": "/c"}
    following = dict(zip(book, list(book)[1:], strict=False))
    routes = {
        path: framed(path[1:].upper() or "Home", head=f'<link rel=up href="{up}"><link rel=next href="{after}">')
        for path, up in book.items()
        for after in [following.get(path, "")]
    }
    routes["/"] += anchors(dict.fromkeys(sorted(book), "see"), "{} ")
    assert sections(crawl(web.site(routes))) == [("Pages", ["Home"]), ("Y", ["Y", "X", "M"]), ("C", ["C", "B"])]


def test_pages_that_name_each_other_as_parent_are_still_listed(web, crawl):
    routes = {f"/{a}": framed(a, head=f"<link rel=up href=/{b}><link rel=next href=/{b}>") for a, b in ("ab", "ba")}
    assert len(crawl(web.site(linked("/a", "/b") | routes)).index_links) == 3


def test_breadcrumbs_put_products_in_their_categories(web, crawl):
    def product(name, category):
        crumbs = anchors({"/": "Shop", f"/c/{category}": category})
        return framed(name, f'<ol class="breadcrumb">{crumbs}<li>{name}</li></ol>')

    routes = {
        "/": framed("Shop", f"<header><nav>{anchors({'/c/Tea': 'Tea', '/c/Cups': 'Cups'}, '{}')}</nav></header>"),
        "/c/Tea": framed("Tea", text=f"<ul>{anchors({'/p/3': 'Sencha', '/p/1': 'Assam'})}</ul>"),
        "/c/Cups": framed("Cups", text=f"<ul>{anchors({'/p/2': 'Mug'})}</ul>"),
        "/p/1": product("Assam", "Tea"),
        "/p/2": product("Mug", "Cups"),
        "/p/3": product("Sencha", "Tea"),
    }
    assert sections(crawl(web.site(routes)))[1:] == [("Tea", ["Tea", "Sencha", "Assam"]), ("Cups", ["Cups", "Mug"])]


def test_a_contents_page_gives_its_headings(web, crawl):
    routes = site_with(lambda here: "") | {"/": framed("Home", text=each_group("<h2>{}</h2><ul>{}</ul>")("/"))}
    assert sections(crawl(web.site(routes))) == CONTENTS


def test_a_blog_keeps_its_own_order_and_recent_posts_are_no_section(web, crawl):
    posts = {"/blog/c": "Newest", "/blog/a": "Older", "/blog/b": "Oldest"}
    top = f"<header><nav><ul>{anchors({'/': 'Home', '/pricing': 'Pricing', '/blog/': 'Blog', '/about': 'About'})}"
    frame = f"{top}</ul></nav></header><aside><h3>Recent posts</h3><ul>{anchors(posts)}</ul></aside>"
    routes = {path: framed(title, frame) for path, title in (posts | {"/": "Acme", "/pricing": "Plans"}).items()}
    routes |= {"/blog/": framed("Blog", frame, anchors(posts, "<h2>{}</h2>")), "/about": framed("Us", frame)}
    assert sections(crawl(web.site(routes))) == [
        ("Pages", ["Acme", "Plans", "Us"]),
        ("Blog", ["Blog", "Newest", "Older", "Oldest"]),
    ]


def test_titles_lose_the_suffix_and_are_told_apart_and_descriptions_are_the_pages_own(web, crawl):
    head = '<title>Overview - Acme</title><meta name="description" content="Acme is great.">'
    routes = {
        "/": page("Acme", "/cli/", "/sdk/", "/run"),
        "/cli/": f"{head}<p>Commands for the terminal.</p>",
        "/sdk/": f"{head}<p>Classes for your program.</p>",
        "/run": f"{head}<h1>Use <code>run</code> well</h1><p>Start one job at a time.</p>",
    }
    run = crawl(web.site(routes))
    titles = {title for _, titles in sections(run) for title in titles}
    assert titles == {"Acme", "CLI: Overview", "SDK: Overview", "Use run well"}
    assert descriptions(run)["cli/index.md"] == "Commands for the terminal."
    assert descriptions(run)["run.md"] == "Start one job at a time."
    assert "Overview - Acme" not in run.bundle


def test_a_copyright_line_describes_nothing(web, crawl):
    home = "<h1>Manual</h1><p>Copyright © 2020 The Makers of Acme</p><p>How to run a queue of jobs.</p>"
    assert parse_llms_file(crawl(web.site({"/": home})).index).summary == "How to run a queue of jobs."


def test_a_generated_meta_description_gives_way_to_the_text(web, crawl):
    names = [f"Class{n}" for n in range(12)]
    routes = {f"/{name}": page(name, head=f'<meta name=description content="API page of {name}">') for name in names}
    assert descriptions(crawl(web.site(linked(*routes) | routes)))["Class3.md"] == "All about Class3."


def test_a_changelog_is_optional(web, crawl):
    run = crawl(web.site(linked("/log", "/a") | {"/log": page("Release notes")}))
    assert sections(run) == [("Pages", ["Home", "Page 2"]), ("Optional", ["Release notes"])]


EDITIONS = ["/docs/a", "/docs/1.0/a", "/docs/next/a", "/ja/docs/a"]


def editions(start):
    return {path: page("A", text=f"The text at {path}.") for path in EDITIONS} | {start: page("Docs", *EDITIONS)}


def test_other_versions_and_languages_are_optional_and_their_globs_leave_them_out(web, crawl):
    site = web.site(editions("/docs/"))
    run = crawl.command(site.url("/docs/"))
    assert sections(run) == [("Pages", ["Docs", "A"]), ("Optional", ["A (ja)", "A (1.0)", "A (next)"])]
    globs = ["/ja/*", "/docs/1.0/*", "/docs/next/*"]
    assert all(f"--exclude '{glob}'" in run.stdout + run.stderr for glob in globs)
    assert crawl(site.url("/docs/"), exclude=globs, output="less").saved == {"/docs/", "/docs/a"}


def test_the_start_pages_version_fills_the_index(web, crawl):
    run = crawl(web.site(editions("/docs/1.0/")).url("/docs/1.0/"))
    assert [item["url"] for item in parse_llms_file(run.index).sections["Pages"]] == [
        "docs/1.0/index.md",
        "docs/1.0/a.md",
    ]


def test_a_page_that_two_versions_share_stays_in_the_start_pages(web, crawl):
    routes = {"/v2/": page("Docs", "/v1/a", "/v2/a", "/v1/b", "/v2/b"), "/v1/a": page("A"), "/v2/a": page("A")}
    routes |= {"/v1/b": page("B", text="Old words."), "/v2/b": page("B")}
    assert sections(crawl(web.site(routes).url("/v2/"))) == [("Pages", ["Docs", "A", "B"]), ("Optional", ["B (v1)"])]


def test_folders_that_only_look_like_editions_are_sections(web, crawl):
    run = crawl(web.site(linked("/go/install", "/js/install", "/it/policy", "/2020/01/a", "/2020/02/b")))
    assert "Optional" not in dict(sections(run))


def test_a_selector_that_matches_nothing_is_counted(web, crawl):
    run = crawl(web.site(linked("/a") | {"/a": "<h1>A</h1><p class=x>Text of A.</p>"}), content_selector=".x")
    assert run.summary["warnings"] == ["--content-selector matched nothing on 1 of 2 pages."]
