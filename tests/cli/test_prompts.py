"""The questions, on a real pseudo-terminal of 80 columns."""

import contextlib
import shlex
import subprocess
import threading

import pytest

from sitemill.cli.flags import read_options
from sitemill.cli.main import parser_for
from sitemill.cli.prompts import equivalent_command
from tests.cli.screen import CLEAR, CTRL_C, CTRL_D, DOWN, ENTER, Screen
from tests.support.answers import linked, page
from tests.support.crawler import COMMAND
from tests.support.output import Output

QUESTIONS = "URL to crawl", "Output folder", "Link hops", "a browser for every page", "one file a page"


@pytest.fixture
def screen(tmp_path):
    with contextlib.ExitStack() as stack:
        yield lambda *words, **more: stack.enter_context(contextlib.closing(Screen(tmp_path, *words, **more)))


def answer_all(shown, *answers):
    for question, keys in zip(QUESTIONS, answers, strict=False):
        shown.answer(question, keys)


def command_in(text):
    return next(line for line in text.splitlines() if line.startswith("  sitemill crawl"))


def test_the_printed_command_writes_what_the_answers_did(screen, web, tmp_path):
    site = web.site(linked("/a", "/b") | {"/a": page("A", "/deep"), "/deep": page("Deep")})
    shown = screen("crawl", "--site-name", "Ann's $HOME")
    answer_all(shown, site.url("/**"), "my output", "1", "", DOWN + " ")
    assert shown.finish() == 0
    asked = Output(tmp_path / "my output", site.origin)
    assert (asked.saved, "llms-full.txt" in asked.files) == ({"/", "/a", "/b"}, False)
    (tmp_path / "again").mkdir()
    line = command_in(shown.written.decode()).replace("sitemill", shlex.quote(COMMAND), 1)
    subprocess.run(line, shell=True, cwd=tmp_path / "again", check=True, stdin=subprocess.DEVNULL)
    assert Output(tmp_path / "again/my output").artifacts == asked.artifacts


def test_answers_start_from_the_config_and_show_no_colour_if_asked(screen, web, tmp_path):
    site = web.site(linked("/a"))
    (tmp_path / "sitemill.toml").write_text(
        f'urls = "{site.url()}"\noutput = "docs"\ndepth = 0\nartifacts = "markdown"'
    )
    shown = screen(env={"NO_COLOR": "1"})
    for question in QUESTIONS:
        shown.wait_for(question)
        assert not shown.colours
        shown.type(ENTER)
    assert shown.finish() == 0
    assert shown.text.splitlines()[:5] == [
        f"URL:       {site.url()}",
        "Output:    docs",
        "Depth:     0",
        "Driver:    http",
        "Artifacts: markdown",
    ]
    assert Output(tmp_path / "docs").artifacts.keys() == {"index.md"}


def test_a_bad_answer_is_explained_under_its_question_and_asked_again(screen, tmp_path):
    (tmp_path / "taken").touch()
    shown = screen()
    for question, bad, why, good in [
        ("URL to crawl", "docs", "expected a URL", "site.test"),
        ("Output folder", "taken", "that is a file", "free"),
        ("Link hops", "-1", "expected a whole number", "unlimited"),
    ]:
        shown.answer(question, bad)
        shown.wait_for(f"> {bad}")
        assert why in shown.text.splitlines()[-2]
        shown.type(CLEAR + good + ENTER)
    shown.answer(QUESTIONS[3])
    shown.answer(QUESTIONS[4], "i")
    shown.wait_for("at least one")
    assert "Depth:     unlimited" in shown.text


@pytest.mark.parametrize(("answered", "key"), [(0, CTRL_C), (0, CTRL_D), (3, CTRL_C), (4, CTRL_C)])
def test_giving_up_exits_130_and_leaves_the_terminal_as_it_was(screen, web, tmp_path, answered, key):
    site = web.site(linked())
    shown = screen()
    answer_all(shown, *[site.url(), "", "", ""][:answered])
    shown.wait_for(QUESTIONS[answered])
    shown.type(key)
    assert (shown.finish(), shown.restored()) == (130, True)
    assert (shown.text.splitlines()[-1], site.requests, list(tmp_path.iterdir())) == ("sitemill: interrupted", [], [])


def test_secrets_are_used_but_do_not_stay_on_the_screen(screen, web):
    site = web.site(linked())
    shown = screen("crawl", "--header", "X-Key: hunter2")
    answer_all(shown, site.url().replace("//", "//ann:hunter2@"), "", "", "", "")
    assert shown.finish() == 0
    assert site.asked("/")[0].headers.keys() >= {"authorization", "x-key"}
    assert ("hunter2" in shown.text, "Add --header and --auth to it" in shown.text) == (False, True)


@pytest.mark.parametrize(
    "line",
    [
        "a.test 'b.test/docs/**' --exclude '*/a b/*' --exclude '*.pdf' --crawl-delay 0.5 -d unlimited",
        'a.test --description=--x --site-name "it\'s" --no-replace --single-page -q --no-config',
        "a.test --sitemap /one.xml --sitemap https://a.test/two.xml --artifacts markdown,llms.txt --config 'my.toml'",
        "--sites 'my sites.csv' --no-use-chrome --json",
    ],
)
def test_the_printed_command_reads_back_as_the_same_options(line):
    given = parser_for("crawl").read(shlex.split(line))
    again = parser_for("crawl").read(shlex.split(command_in(equivalent_command(given)))[2:])
    assert read_options(again) == read_options(given)
    assert (vars(again).keys(), again.config, again.silent) == (vars(given).keys(), given.config, given.silent)


def test_many_sites_show_a_table_and_then_outcomes_that_wrap_between_words(screen, web, tmp_path):
    go = threading.Event()
    held, down = web.site({"/": lambda request: go.wait(30) and page("Held")}), web.site({"*": 403})
    (tmp_path / "sites.csv").write_text(f"url,name\n{held.url()},held\n{down.url()},docs.a-rather-long-name.test")
    shown = screen("crawl", "--sites", "sites.csv")
    shown.wait_for("1/2 sites")
    shown.wait_for("\n  held  ")
    go.set()
    assert shown.finish() == 3
    assert down.url() in shown.text
    assert "1/2 sites" not in shown.text
