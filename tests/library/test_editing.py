"""What `on_done` and `on_content` change shows in every artifact."""

import contextlib
import re

import pytest

from sitemill_shared.packing import zstd
from tests.support.answers import linked, page

FRAME = b"\x28\xb5\x2f\xfd"


def unpacked(data):
    """The bytes, and those of every zstd frame within them."""
    yield data
    for frame in re.finditer(re.escape(FRAME), data):
        with contextlib.suppress(zstd.ZstdError):
            yield from unpacked(zstd.ZstdDecompressor().decompress(data[frame.start() :]))


def files_with(word, output):
    return {path for path, data in output.contents().items() if any(word.encode() in each for each in unpacked(data))}


def replacing(old, new):
    return lambda event: setattr(event, "content", re.sub(old, new, event.content))


def moving(paths):
    return lambda event: setattr(event, "path", paths.get(event.path, event.path))


def secretive(word):
    def described(text):
        return f'<meta name=description content="{text}"><meta name=keywords content="{word}, tides">'

    name = f'<meta property=og:site_name content="Harbour {word} notes">'
    footer = f"</p><p>Printed for {word} by the harbour office."
    return {
        "/": page("Home", "/g/", "/b", "/c", text=f"Meet {word} here.", head=described(f"All on {word} now.") + name),
        "/g/": page(f"The {word} guide", "/g/a", text=f"Start with {word} at dawn.{footer}"),
        "/g/a": page("Anchors", f"https://elsewhere.invalid/{word}", text="Drop it slowly and wait."),
        "/b": page(
            "Buoys", text=f"They mark the channel.</p><p>Red ones first.{footer}", head=described(f"By {word}.")
        ),
        "/c": page(word, text=f"<code>{word}</code> keeps the charts.{footer}"),
    }


@pytest.mark.parametrize(("word", "mark"), [("Zanzibar", ""), ("Zanzibar", "[redacted]"), ("機密情報", "")])
def test_a_removed_word_is_in_no_file_not_even_the_state_of_an_earlier_run(web, crawl, word, mark):
    site = web.site(secretive(word))
    earlier = files_with(word, crawl(site))
    assert {"llms.txt", "manifest.jsonl", "summary.json"} < earlier and any("/spool/" in path for path in earlier)
    run = crawl(site, on_content=replacing(word, mark), max_bundle_tokens=200)
    assert files_with(word, run) == set()
    assert run.front_matter("/b")["description"] == "They mark the channel."
    assert run.front_matter("/g/")["title"] == " ".join(f"The {mark} guide".split())
    assert [result.content for result in run.report.pages] == [run.text(result.url) for result in run.report.pages]


def test_dropping_the_heading_or_cutting_a_page_short_leaves_titles_alone(web, crawl):
    site = web.site(linked("/a") | {"/a": page("Winter moorings", text="Stay inside.")})
    run = crawl(site, on_content=replacing(r"\A# .*\n+", ""))
    assert "- [Winter moorings](a.md): Stay inside.\n" in run.index
    assert run.text("/a") == "Stay inside.\n"


def test_a_page_that_fails_keeps_its_edited_copy_and_is_not_added_to_twice(web, crawl):
    site = web.site(linked("/a") | {"/a": page("A", "/behind"), "/behind": page("Behind")})
    sign = replacing(r"\Z", "\nSigned.\n")
    before = crawl(site, on_content=sign).artifacts
    site.routes["/a"] = 503
    run = crawl(site, on_content=sign, retries=0)
    assert (run.artifacts, run.outcome("/a")[0], run.outcome("/behind")[0]) == (before, "kept", "saved")


def test_every_link_follows_a_changed_path(web, crawl):
    site = web.site(linked("/a") | {"/a": page("A", "/")})
    crawl(site)
    run = crawl(site, links="local", on_content=moving({"a.md": "deep/er/first.md"}))
    assert run.page_files == {"index.md", "deep/er/first.md"} == set(run.index_links)
    assert ("(deep/er/first.md)" in run.text("/"), "(../../index.md)" in run.text("/a")) == (True, True)


def test_a_changed_path_stays_inside_and_collides_with_nothing(web, crawl, tmp_path):
    wanted = ["../../out.md", "/abs/x", "C:\\con.md", "INDEX.md", "same.md", "same.md", "llms.txt", "index.md/x", ""]
    wanted += [".sitemill/lock", "a?b#c\n%2e.md"]
    site = web.site(linked(*(f"/{n}" for n in range(len(wanted)))))
    run = crawl(site, on_content=moving({f"{n}.md": path for n, path in enumerate(wanted)}))
    assert len({path.lower() for path in run.page_files}) == len(wanted) + 1
    assert {"index.md", "out.md", "abs/x.md", "same.md"} < run.page_files == set(run.index_links)
    assert all(re.fullmatch(r"(\w[\w.-]*/)*\w[\w.-]*\.md", path) for path in run.page_files)
    assert [path.name for path in tmp_path.iterdir()] == ["output"]


SECTIONS = linked("/a/", "/a/1", "/a/2", "/b/1", "/b/2")


def test_on_done_leaves_pages_out_of_everything(web, crawl):
    site, kept = web.site(SECTIONS | {"/a/": page("Hidden", "/twin"), "/a/2": page("Twin"), "/twin": page("Twin")}), []

    def on_done(event):
        kept.extend(event.results)
        event.results = [each for each in event.results if not re.search("Hidden|Twin", each.content)]

    run = crawl(site, on_done=on_done)
    assert run.saved == {"/", "/a/1", "/b/1", "/b/2"}
    assert {run.outcome(path) for path in ("/a/", "/a/2", "/twin")} == {("skipped", "hook")}
    assert (files_with("Hidden", run), "\n## B\n" in run.index) == (set(), True)
    assert any("All about Hidden" in result.content for result in kept)


@pytest.mark.parametrize("limit", [20_000, 150])
def test_on_dones_order_is_that_of_every_artifact(web, crawl, limit):
    order = []

    def on_done(event):
        event.results.sort(key=lambda result: result.url[::-1], reverse=True)
        order.extend(result.url for result in event.results)

    def listed(name):
        folder = name.removesuffix("llms.txt")
        for link in re.findall(r"\]\(([^)]*)\)", run.read(name)):
            path = (run.folder / folder / link).resolve().relative_to(run.folder).as_posix()
            yield from listed(path) if path.endswith("llms.txt") else [path]

    run = crawl(web.site(SECTIONS), on_done=on_done, max_index_tokens=limit)
    assert re.findall(r"^Source: (.*)", run.bundle, re.MULTILINE) == order == [each.url for each in run.report.pages]
    assert list(listed("llms.txt")) == [each.path for each in run.report.pages]
