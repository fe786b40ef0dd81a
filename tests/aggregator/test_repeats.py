"""Which blocks count as repeated, and where they may be cut."""

import random

import pytest

from sitemill.aggregator import repeats
from sitemill.aggregator.repeats import cut_repeats, find_repeats, identity


def text(*blocks):
    return "\n\n".join(blocks).encode() + b"\n"


def found(texts, threshold=0.5, identities=None):
    pages = zip(identities or map(str, range(len(texts))), texts, strict=True)
    return {block.decode() for block in find_repeats(pages, lambda key: key, threshold)}


def site(block, having, total):
    return [text(f"Own {n}", *[block] * (n < having)) for n in range(total)]


def cut(blocks, repeated):
    return cut_repeats(text(*blocks), {block.encode() for block in repeated})


@pytest.mark.parametrize(
    ("having", "total", "threshold", "repeated"),
    [(2, 2, 0.1, False), (3, 3, 1, True), (4, 9, 0.5, False), (5, 9, 0.5, True), (7, 100, 0.07, True)],
)
def test_a_block_needs_three_pages_and_the_threshold(having, total, threshold, repeated):
    assert found(site("Footer", having, total), threshold) == ({"Footer"} if repeated else set())


def test_a_block_counts_once_on_a_page():
    assert found([text("Top", "One", "Top", "Top"), text("Two"), text("Three")]) == set()


def test_versions_of_a_page_count_once():
    texts = [text("Install it", f"Version {n}", "Footer") for n in range(3)] + site("Footer", 2, 2)
    assert found(texts, identities=["install"] * 3 + ["a", "b"]) == {"Footer"}


@pytest.mark.parametrize("path", ["/v2/x", "/3.11/x", "/latest/x", "/15/x", "/pt-BR/x", "/en/stable/x/", "/x?lang=de"])
def test_a_version_or_language_is_no_part_of_an_identity(path):
    assert identity(f"https://a.test{path}", "Tool 2.0") == identity("https://a.test/x", "Tool 1.9")


@pytest.mark.parametrize(
    ("one", "other"), [("/a", "/b"), ("/post/1", "/post/2"), ("/?id=1", "/?id=2"), ("/go/", "/js/")]
)
def test_different_pages_with_one_title_have_different_identities(one, other):
    assert identity(f"https://a.test{one}", "Site") != identity(f"https://a.test{other}", "Site")


@pytest.mark.parametrize(
    "block",
    [
        "# Title",
        "```sh\nmake\n```",
        "~~~\nmake\n~~~",
        "    make",
        "- Run:\n  ```\n  make\n  ```",
        "$$\nx\n$$",
        "| a | b |\n| --- | :-: |\n| 1 | 2 |",
        "a | b\n- | -\n1 | 2",
        "<table><tr><td>1</td></tr></table>",
        "> **Warning**\n>\n> Hot.",
        "1. > Hot.",
    ],
)
def test_titles_code_tables_and_admonitions_are_never_repeats(block):
    assert found(site(block, 3, 3)) == set()


@pytest.mark.parametrize("block", ["[Home](/) | [Up](/up)", "Home > Docs", "---", "## Feedback", "- [Home](/)"])
def test_navigation_is_not_mistaken_for_them(block):
    assert found(site(block, 3, 3)) == {block}


def test_a_cut_never_enters_code_with_blank_lines():
    texts = [text("```\nimport os", "setup()", f"run({n})", "close()", "exit()\n```") for n in range(3)]
    assert cut_repeats(texts[0], {block.encode() for block in found(texts)}) == (texts[0], b"")


def test_forgetting_rare_blocks_keeps_the_common_one(monkeypatch):
    monkeypatch.setattr(repeats, "_COUNTERS", 10)
    assert found(site("Footer", 100, 100)) == {"Footer"}


@pytest.mark.parametrize(
    ("blocks", "kept"),
    [
        pytest.param(["R", "R", "own", "R", "own", "R"], ["own", "R", "own"], id="only the two ends"),
        pytest.param(["R", "# Title", "R", "own"], ["# Title", "own"], id="around the title"),
        pytest.param(["## R", "R", "# Title", "own", "R"], ["# Title", "own"], id="a section above the title"),
        pytest.param(["R", "## R", "R", "own"], ["## R", "R", "own"], id="a heading over own text"),
        pytest.param(["## R", "R", "### Own"], ["## R", "R", "### Own"], id="a heading over an own subsection"),
        pytest.param(["## R", "R", "## Own"], ["## Own"], id="a whole opening section"),
        pytest.param(["own", "## R", "R"], ["own"], id="a whole closing section"),
        pytest.param(["## Own", "R", "R"], ["## Own", "R"], id="the text that an own heading announces"),
        pytest.param(["R", "- R", "  own"], ["- R", "  own"], id="a list item that goes on"),
        pytest.param(["R", "R"], ["R", "R"], id="nothing else"),
        pytest.param(["# Title", "R"], ["# Title", "R"], id="nothing else but a title"),
    ],
)
def test_what_a_cut_keeps(blocks, kept):
    assert cut(blocks, ["R", "## R", "- R"])[0] == text(*kept)


def test_a_cut_loses_no_block_and_takes_only_repeats():
    rng = random.Random(0)
    repeated = ["R", "## R", "### R", "- R", "  R"]
    for _ in range(3000):
        blocks = rng.choices([*repeated, "own", "  own", "## Own", "# Title"], k=rng.randint(1, 8))
        kept, gone = (part.decode().rstrip("\n").split("\n\n") if part else [] for part in cut(blocks, repeated))
        assert kept, blocks
        assert set(gone) <= set(repeated), blocks
        assert sorted(kept + gone) == sorted(blocks)
        remaining = iter(blocks)
        assert all(block in remaining for block in kept), f"{blocks} changed order"
