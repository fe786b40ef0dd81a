"""The command's exit code and closing summary tell the whole story."""

import json
import signal

import psutil
import pytest

from tests.support.answers import Answer, in_turn, linked, page, plain, sitemap


@pytest.mark.parametrize(("answer", "code"), [(404, 0), (403, 3), (500, 3)])
def test_the_exit_code_tells_failures_from_dead_links(web, crawl, answer, code):
    run = crawl.command(web.site(linked("/a") | {"/a": answer}), "--retries=0")
    assert (run.code, run.page_files) == (code, {"index.md"})


def test_logs_go_to_standard_error_as_plain_text(web, crawl):
    run = crawl.command(web.site(linked("/a")))
    assert run.stdout == ""
    assert "llms.txt" in run.stderr
    assert "\x1b" not in run.stderr


def test_quiet_says_nothing(web, crawl):
    run = crawl.command(web.site(linked("/a")), "-q")
    assert (run.code, run.stdout, run.stderr) == (0, "", "")


def test_json_prints_the_summary(web, crawl):
    run = crawl.command(web.site(linked("/a")), "--json")
    assert json.loads(run.stdout) == run.summary


def test_verbose_logs_a_retry(web, crawl):
    run = crawl.command(web.site(linked("/flaky") | {"/flaky": in_turn(503, page("A"))}), "-v")
    assert any("/flaky" in line and "503" in line for line in run.stderr.splitlines())


def test_the_summary_names_the_flag_for_all_that_was_left_out(web, crawl):
    api = web.named("http://api.site.test")
    routes = linked("/0", "/a", "/b") | {"/robots.txt": plain("User-agent: *\nDisallow: /0")}
    site = web.named("http://site.test", routes | {"/a": page("A", "/deeper", api.url())})
    stderr = crawl.command(site, "-d", 1, "--max-pages", 2).stderr
    flags = ["--depth", "--max-pages", "--ignore-robots", "--allow-subdomains"]
    assert [flag for flag in flags if flag not in stderr] == []


def test_the_summary_names_the_flag_for_a_thin_sitemap(web, crawl):
    assert "--follow-links" in crawl.command(web.site(linked("/a", "/b") | {"/sitemap.xml": sitemap("/a")})).stderr


def test_a_sites_text_cannot_steer_the_terminal(web, crawl):
    odd = Answer("\x00", headers={"Content-Encoding": "\x9b31m"})
    run = crawl.command(web.site({"/": page("\x1b]0;title\x07[/bold]", "/a"), "/a": odd}), "-v", "--retries=0")
    assert run.saved == {"/"}
    assert not {"\x1b", "\x07", "\x9b"} & set(run.stderr)


def test_an_interrupt_exits_130_with_nothing_published_and_no_worker_left(web, crawl):
    site = web.site(linked("/slow") | {"/slow": Answer(page("Slow"), delay=60)})
    with crawl.start(site) as process:
        try:
            site.wait_for("/slow")
            workers = psutil.Process(process.pid).children(recursive=True)
            process.send_signal(signal.SIGINT)
            stderr = process.communicate(timeout=30)[1]
        finally:
            process.kill()
    assert (process.returncode, crawl.output().files) == (130, set())
    assert b"Traceback" not in stderr
    assert not psutil.wait_procs(workers, timeout=5)[1]
