"""A mistake or a hopeless site gives exit code 1 and one clear message, and writes nothing."""

import pytest

from sitemill_shared.errors import OptionError
from tests.support.answers import Answer, linked, plain, redirect


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--max-page", "3"], "--max-pages"),
        (["--depth", "deep"], "--depth"),
        (["--artifacts", "llm.txt"], "llms.txt"),
        (["--artifacts", ""], "--artifacts"),
        (["--header", "X-A: 1\r\nX-B: 2"], "--header"),
        (["-url", "x"], "-url"),
        (["./nowhere"], "nowhere"),
    ],
    ids=str,
)
def test_a_bad_flag_is_refused_before_any_request(web, crawl, arguments, named):
    site = web.site(linked())
    run = crawl.command(site, *arguments)
    assert (run.code, site.connections, run.folder.exists()) == (1, 0, False)
    assert named in run.stderr


@pytest.mark.parametrize(
    "options",
    [
        {"max_page": 3},
        {"max_pages": 0},
        {"depth": -1},
        {"concurrency": 0},
        {"timeout": float("nan")},
        {"crawl_delay": -1},
        {"boilerplate_threshold": 0},
        {"auth": "ann"},
        {"insecure": "no"},
        {"ca_bundle": "missing.pem"},
    ],
    ids=str,
)
def test_a_bad_keyword_is_refused_before_any_request(web, crawl, options):
    site = web.site(linked())
    with pytest.raises(OptionError, match=next(iter(options))):
        crawl(site, **options)
    assert site.connections == 0


def test_no_url_without_a_terminal_is_bad_usage(crawl):
    run = crawl.command()
    assert run.code == 1
    assert "URL" in run.stderr


@pytest.mark.parametrize("output", ["taken", "taken/below"])
def test_an_output_that_cannot_be_a_folder_is_refused_before_any_request(web, crawl, tmp_path, output):
    (tmp_path / "taken").write_text("mine")
    site = web.site(linked())
    run = crawl.command(site, output=output)
    assert (run.code, site.connections) == (1, 0)
    assert "taken" in run.stderr


def assert_one_sentence(run, cause):
    assert (run.code, run.files) == (1, set())
    assert len(run.stderr.strip().splitlines()) == 1
    assert cause in run.stderr.lower()


def test_a_site_that_is_down_is_one_sentence(web, crawl):
    site = web.site()
    site.close()
    assert_one_sentence(crawl.command(site, "-q", "--retries=0"), "refused")


@pytest.mark.parametrize(
    ("routes", "cause"),
    [
        (linked() | {"/robots.txt": plain("User-agent: *\nDisallow: /")}, "--ignore-robots"),
        ({"/robots.txt": 503}, "503"),
        ({}, "404"),
        ({"*": 401}, "--auth"),
        ({"/": redirect("/")}, "redirect"),
        ({"/": Answer(b"%PDF", type="application/pdf")}, "html"),
    ],
    ids=["forbids all", "robots down", "not found", "denied", "loop", "not a page"],
)
def test_a_site_that_gives_no_page_is_one_sentence(web, crawl, routes, cause):
    assert_one_sentence(crawl.command(web.site(routes), "-q", "--retries=0"), cause)


def test_a_crawl_that_gave_nothing_leaves_no_folder_behind(web, crawl):
    assert not crawl.command(web.site()).folder.exists()
