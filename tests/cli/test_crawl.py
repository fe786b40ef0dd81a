import json
import signal

import psutil
import pytest

from tests.support.answers import Answer, in_turn, linked, page


def test_the_summary_says_what_was_saved_and_how_to_get_the_rest(web, crawl):
    run = crawl.command(web.site({"/": page("Home", "/a"), "/a": page("A", "/b"), "/b": page("B")}), "-d", 1)
    assert run.code == 0
    assert "Saved 2 pages" in run.stderr
    assert "1 beyond the depth limit (--depth unlimited)" in run.stderr


def test_a_missing_page_is_no_failure(web, crawl):
    assert crawl.command(web.site(linked("/a") | {"/a": 404})).code == 0


def test_a_failed_page_exits_3_and_is_named(web, crawl):
    site = web.site(linked("/a", "/b") | {"/b": 403})
    run = crawl.command(site)
    assert run.code == 3
    assert f"{site.url('/b')}: HTTP 403" in run.stderr
    assert "1 page failed" in run.stderr


def test_a_site_that_gives_nothing_exits_1_with_one_sentence(web, crawl):
    run = crawl.command(web.site({"/": 403}))
    assert (run.code, run.stdout, len(run.stderr.splitlines())) == (1, "", 1)


def test_json_prints_the_stored_summary_and_nothing_else(web, crawl):
    run = crawl.command(web.site(linked("/a")), "--json", "-v")
    assert json.loads(run.stdout) == run.summary


def test_silent_prints_nothing(web, crawl):
    run = crawl.command(web.site(linked("/a")), "-q")
    assert (run.code, run.stdout, run.stderr) == (0, "", "")


def test_verbose_logs_a_retry_without_the_secrets(web, crawl):
    site = web.site(linked("/a") | {"/a": in_turn(500, page("A"))})
    run = crawl.command(site.url().replace("://", "://me:hunter2@"), "--header", "Cookie: hunter2", "-v")
    assert site.url("/a") in run.stderr
    assert "hunter2" not in run.stdout + run.stderr


def test_a_long_crawl_logs_plain_progress_lines_off_a_terminal(web, crawl):
    site = web.site(linked("/a", "/slow") | {"/slow": Answer(page("Slow"), delay=60)})
    with crawl.start(site, "--timeout", 60) as process:
        line = next(line for line in process.stderr if b"done=2" in line).decode()
        process.terminate()
    assert line.endswith("[info] crawling done=2 total=3 failed=0\n")


def test_a_name_that_the_terminal_cannot_show_is_escaped(web, crawl):
    run = crawl.command(web.site({"/": page("潮")}), env={"PYTHONIOENCODING": "cp1252"})
    assert (run.code, "\\u6f6e" in run.stderr) == (0, True)


def test_closed_pipes_do_not_stop_a_crawl(sitemill, web, crawl, closed_pipe):
    site = web.site(linked("/a") | {"/a": in_turn(500, page("A"))})
    done = sitemill("crawl", site.url(), "-v", stdout=closed_pipe, stderr=closed_pipe)
    assert (done.returncode, len(crawl.output().saved)) == (0, 2)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_exits_130_and_leaves_no_worker_or_artifact(web, crawl, number):
    site = web.site(linked("/slow") | {"/slow": Answer(page("Slow"), delay=60)})
    with crawl.start(site, "-q") as process:
        site.wait_for("/slow")
        workers = psutil.Process(process.pid).children()
        process.send_signal(number)
        _, stderr = process.communicate()
    assert (process.returncode, stderr) == (
        130,
        b"sitemill: interrupted; to resume, run the command again within 24 hours\n",
    )
    assert workers
    assert psutil.wait_procs(workers, timeout=10)[1] == []
    assert crawl.output().files == set()
