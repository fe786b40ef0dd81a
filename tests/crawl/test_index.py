"""llms.txt lists every saved page once and passes the reference parser; llms-full.txt follows it."""

import re
from urllib.parse import unquote

import pytest
from llms_txt import parse_llms_file

from tests.support.answers import linked, page

PATHS = ["/docs/a/", "/docs/b", "/api/c", "/my%20file%20(1)", "/50%25", "/c%23", "/q?x=1"]


def described(text):
    return f'<meta name="description" content="{text}">'


def items(run):
    return [item for section in parse_llms_file(run.index).sections.values() for item in section]


def test_the_reference_parser_finds_a_link_to_every_file(web, crawl):
    run = crawl(web.site(linked(*PATHS)))
    assert sorted(unquote(item["url"]) for item in items(run)) == sorted(run.page_files)
    assert len(run.page_files) == len(PATHS) + 1


def test_without_markdown_files_the_links_go_to_the_pages(web, crawl):
    site = web.site(linked("/docs/a/", "/b_(c)"))
    run = crawl(site, artifacts="llms.txt")
    assert {unquote(item["url"]) for item in items(run)} == {site.url(), site.url("/docs/a/"), site.url("/b_(c)")}


def test_the_start_page_names_and_describes_the_site(web, crawl):
    parsed = parse_llms_file(crawl(web.site({"/": page("Acme", head=described("Tools for all."))})).index)
    assert (parsed.title, parsed.summary) == ("Acme", "Tools for all.")


def test_site_name_and_description_replace_them(web, crawl):
    parsed = parse_llms_file(crawl(web.site(linked()), site_name="Kit\n## Two", description="One.\n\nTwo.").index)
    assert (parsed.title.replace("\\", ""), parsed.summary) == ("Kit ## Two", "One. Two.")


def test_awkward_titles_and_descriptions_keep_the_shape(web, crawl):
    routes = {
        "/sync": page("[Beta] Sync", head=described("First.\n## Second")),
        "/bare": "<p>No title at all.</p>",
        "/lines": page("One\nTwo\u2028Three", head=described("- [x](y)")),
        "/only/excluded": page("Gone"),
    }
    run = crawl(web.site(routes | {"/": page("[Home]", *routes, head=described("A.\n# B"))}), exclude="/only/*")
    head, *sections = re.split(r"^## .+$", run.index, flags=re.MULTILINE)
    assert re.fullmatch(r"# .+\n+> .+\n+[^#>\n].*\n+", head)
    assert all(re.fullmatch(r"\n+(- \[.+\n)+\n*", section) for section in sections)
    assert len(items(run)) == 4


def test_sections_whose_folders_differ_only_in_case_lose_no_page(web, crawl):
    paths = [f"/{folder}/{n}" for folder in ("api", "API", "Api", "optional") for n in range(3)]
    assert len(items(crawl(web.site(linked(*paths))))) == len(paths) + 1


def test_the_bundle_has_the_same_head_and_order(web, crawl):
    site = web.site(linked(*PATHS))
    run = crawl(site)
    url_of = {line["path"]: line["url"] for line in run.manifest.values()}
    assert run.bundle.split("\n")[:3] == run.index.split("\n")[:3]
    sources = re.findall(r"^# .+\n+Source: (.+)$", run.bundle, re.MULTILINE)
    assert sources == [url_of[unquote(link)] for link in run.index_links]


def test_links_in_the_bundle_are_absolute(web, crawl):
    site = web.site({"/g/a/": '<h1>A</h1><a href="../b/">B</a> <a href="#x">X</a><hr><p>End</p>'})
    bundle = crawl(site.url("/g/a/")).bundle
    assert f"[B]({site.url('/g/b/')})" in bundle
    assert f"[X]({site.url('/g/a/#x')})" in bundle


def test_pages_in_the_bundle_are_parted_by_something_unlike_a_rule(web, crawl):
    bundle = crawl(web.site(linked("/a", "/b") | {"/a": "<h1>A</h1><p>Above</p><hr><p>Below</p>"})).bundle
    rule = re.search(r"Above\s+(.+)\s+Below", bundle)[1]
    assert bundle.split("\n").count(rule) == 1


def test_the_bundle_gives_each_title_once(web, crawl):
    assert crawl(web.site(linked("/a"))).bundle.count("# Page 1\n") == 1


@pytest.mark.parametrize(
    ("artifacts", "files"),
    [("llms.txt", {"llms.txt"}), ("llms-full.txt", {"llms-full.txt"}), ("markdown", {"index.md"})],
)
def test_only_the_chosen_artifacts_are_written(web, crawl, artifacts, files):
    assert set(crawl(web.site(linked()), artifacts=artifacts).artifacts) == files


def test_with_no_artifacts_the_library_writes_nothing(web, crawl):
    run = crawl(web.site(linked()), artifacts=[])
    assert not run.folder.exists()
    assert "All about Home." in next(iter(run.report.pages)).content
