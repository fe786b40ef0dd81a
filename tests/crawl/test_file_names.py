"""Every page gets a readable file of its own that any system can hold."""

import re

from tests.support.answers import Answer, linked, page

ALIKE = ["/Box", "/box", "/box/", "/box?v=2", "/box/+", "/box.html", "/box/index.html"]


def assert_a_file_each(run, paths):
    """Each path of a `linked` site has its own text in its own file."""
    for n, path in enumerate(paths, 1):
        assert f"All about Page {n}." in run.text(path)
    assert len({name.casefold() for name in run.page_files}) == len(paths) + 1


def test_names_follow_the_url(web, crawl):
    names = {"/docs/start": "docs/start.md", "/docs/end.html": "docs/end.md", "/docs/": "docs/index.md"}
    manifest = crawl(web.site(linked(*names))).manifest
    assert {url: line["path"] for url, line in manifest.items()} == names | {"/": "index.md"}


def test_escaped_letters_are_readable(web, crawl):
    assert "café.md" in crawl(web.site(linked("/caf%C3%A9"))).files


def test_similar_urls_never_collide(web, crawl):
    assert_a_file_each(crawl(web.site(linked(*ALIKE))), ALIKE)


def test_one_path_on_two_hosts_does_not_collide(web, crawl):
    api = web.named("http://api.site.test", {"/box": page("API box")})
    site = web.named("http://site.test", {"/box": page("Box", api.url("/box"))})
    assert crawl(site.url("/box"), allow_subdomains=True).page_files == {"site.test/box.md", "api.site.test/box.md"}


def test_the_order_of_answers_changes_no_byte(web, crawl):
    site = web.site()
    outputs = []
    for order in (ALIKE, ALIKE[::-1]):
        routes = linked(*ALIKE)
        site.routes = routes | {path: Answer(routes[path], delay=0.03 * n) for n, path in enumerate(order)}
        outputs.append(crawl(site, output=f"output{len(outputs)}").artifacts)
    assert outputs[0] == outputs[1]


def test_long_names_are_cut_and_stay_distinct(web, crawl):
    paths = ["/" + "x" * 300 + "a", "/" + "x" * 300 + "b", "/" + "%E6%9D%B1" * 120 + "/c"]
    paths.append("".join(f"/{n}{'y' * 100}" for n in range(30)))
    run = crawl(web.site(linked(*paths)))
    assert_a_file_each(run, paths)
    assert all(len(part.encode()) <= 255 for name in run.files for part in name.split("/"))
    assert all(len(name.encode()) <= 1024 for name in run.files)


def test_a_name_needed_as_a_file_and_as_a_folder_serves_both(web, crawl):
    paths = ["/a", "/a.md/b", "/llms.txt/c", "/manifest.jsonl/d", "/Summary.json/e", "/.sitemill/f", "/index.md/g"]
    run = crawl(web.site(linked(*paths)))
    assert_a_file_each(run, paths)
    assert len(run.index_links) == len(paths) + 1


def test_names_are_legal_on_windows(web, crawl):
    paths = ["/con", "/NUL.html", "/aux/x", "/a:b", "/a%3Cb%3E", "/q%22%7C%2A%3F", "/dot./x", "/gap%20/x", "/c%00%0A"]
    run = crawl(web.site(linked(*paths)))
    assert_a_file_each(run, paths)
    illegal = re.compile(r'[<>:"|?*\\\x00-\x1f]|[. ]$|^(con|nul|aux)(\.|$)', re.IGNORECASE)
    assert [part for name in run.files for part in name.split("/") if illegal.search(part)] == []


def test_no_name_leaves_the_output(web, crawl, tmp_path):
    paths = ["/..%2F..%2Fup", "/a/..%5C..%5Cup", "/%2Fabsolute", "/x?p=/../../up", "/b//c"]
    run = crawl(web.site(linked(*paths)), output="one/two/output")
    assert_a_file_each(run, paths)
    assert all(path.is_relative_to(run.folder) for path in tmp_path.rglob("*.md"))
