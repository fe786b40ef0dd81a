"""When a browser starts, what its death costs, and that none is left."""

import os
import signal
import subprocess
import threading
import time

import psutil
import pytest

from sitemill.fetcher.browser import renderer
from tests.support.answers import Answer, in_turn, page
from tests.support.apps import app, browser_processes, home, scripted
from tests.support.cluster import wait_until
from tests.support.crawler import COMMAND

WAITS = scripted("show(await (await fetch('/text')).text())")


@pytest.fixture
def no_browser(tmp_path):
    return {"PATH": str(tmp_path), "PLAYWRIGHT_BROWSERS_PATH": str(tmp_path)}


def have_ended(processes):
    def has_ended(process):
        try:
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(has_ended, processes))


def test_auto_loads_no_browser_for_a_static_site(web, crawl):
    anchors = page("Schema", "#/definitions/a", head="<script></script>") + '<p id="/definitions/a">A.</p>'
    site = web.site(home(schema=anchors, plain=page("Plain", "#/top", "#part")))
    run = crawl.command(site, "--driver", "auto", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert set(run.manifest) == run.saved == {"/", "/schema", "/plain"}
    assert "aiohttp" in run.stderr
    assert "playwright" not in run.stderr


def test_without_the_extra_one_line_says_what_to_install(web, crawl, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['playwright'] = None")
    site = web.site(home(shell=WAITS))
    run = crawl.command(site, "--driver", "playwright", "--quiet", env={"PYTHONPATH": str(tmp_path)})
    assert (run.code, run.stderr.count("\n"), site.requests) == (1, 1, [])
    assert "pip install 'sitemill[browser]'" in run.stderr
    run = crawl.command(site, "--driver", "auto", env={"PYTHONPATH": str(tmp_path)})
    assert (run.saved, run.outcome("/shell")) == ({"/"}, ("failed", "no-browser"))
    assert "pip install 'sitemill[browser]'" in run.stdout + run.stderr


def test_without_a_browser_one_line_says_what_to_install(web, crawl, no_browser):
    site = web.site(home(shell=WAITS))
    run = crawl.command(site, "--driver", "playwright", "--quiet", env=no_browser)
    assert (run.code, run.stderr.count("\n"), site.requests) == (1, 1, [])
    assert "playwright install chromium" in run.stderr


def test_without_a_browser_auto_fails_only_the_shells_and_follows_their_links(web, crawl, no_browser):
    site = web.site(home(shell=WAITS + "<nav><a href=/beyond>Beyond</a></nav>") | {"/beyond": page("Beyond")})
    run = crawl.command(site, "--driver", "auto", env=no_browser)
    assert run.saved == {"/", "/beyond"}
    assert run.outcome("/shell") == ("failed", "no-browser")
    assert "playwright install chromium" in run.stdout + run.stderr


def test_the_summary_names_the_driver_that_would_help(web, crawl):
    run = crawl.command(web.site(home(shell=WAITS)))
    assert "1 empty until scripts have run (--driver auto)" in run.stdout + run.stderr


def test_one_browser_renders_no_more_pages_at_once_than_it_has_tabs(web, crawl, monkeypatch):
    monkeypatch.setattr(renderer, "_MOST_TABS", 2)
    pair, waiting, counts, browsers = threading.Barrier(2), set(), [], set()

    def text(request):
        waiting.add(request.path)
        counts.append(len(waiting))
        browsers.update(child for driver in browser_processes(saying="run-driver") for child in driver.children())
        pair.wait(25)
        time.sleep(1)
        waiting.remove(request.path)
        return "Some words."

    shells = {name: scripted(f"show(await (await fetch('/text?{name}')).text())") for name in "abcd"}
    assert len(crawl(web.site(home(**shells) | {"/text": text}), driver="auto").saved) == 5
    assert (max(counts), len(browsers)) == (2, 1)


@pytest.mark.parametrize("victim", ["--remote-debugging-pipe", "--type=renderer", "run-driver"])
def test_a_crash_costs_a_retry(web, crawl, victim):
    def crash(request):
        for process in browser_processes(saying=victim):
            process.kill()
        return Answer("Too late.", delay=1)

    run = crawl(web.site({"/": WAITS, "/text": in_turn(crash, "After the crash.")}), driver="playwright")
    assert "After the crash." in run.text("/")
    assert not browser_processes()


@pytest.mark.parametrize(("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGKILL)])
def test_an_interrupted_crawl_leaves_no_process_and_resumes(web, crawl, tmp_path, send, number):
    """A terminal sends Ctrl-C to the whole process group."""
    routes = app({"/": ["/a"], "/a": ["/b"], "/b": []})
    routes["/data/b.json"] = in_turn(Answer(delay=60), routes["/data/b.json"])
    routes["/b"] = in_turn(Answer(routes["/b"], delay=0.6), routes["/b"])  # time for the journal to be written
    site = web.site(routes)
    command = [COMMAND, "crawl", site.url(), "-o", tmp_path / "output", "--driver", "auto"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as process:
        site.wait_for("/data/b.json", 90)
        started = browser_processes(process.pid)
        send(process.pid, number)
        stderr = process.communicate(timeout=30)[1].decode()
    assert "Traceback" not in stderr
    assert "never retrieved" not in stderr
    assert process.returncode == (130 if number == signal.SIGINT else -number)
    assert started
    wait_until(lambda: have_ended(started), "the browser's end", 30)
    assert crawl(site, driver="auto").saved == {"/", "/a", "/b"}
    assert len(site.asked("/data/a.json")) == 1


def test_a_clusters_fetcher_renders_or_says_that_it_cannot(web, cluster, no_browser, monkeypatch):
    site = web.site(app({"/": ["/a"], "/a": []}, "#"))
    cluster.start()
    assert cluster.wait(cluster.submit(site.url(), "app", driver="auto"))["state"] == "published"
    assert b"All about Page /a." in cluster.artifacts("app")["a.md"]
    fetcher = cluster.running("fetcher")[0]
    started = browser_processes(fetcher.process.pid)
    fetcher.end(signal.SIGTERM)
    assert started
    assert have_ended(started)
    for name, value in no_browser.items():
        monkeypatch.setenv(name, value)
    cluster.start("fetcher")
    job = cluster.wait(cluster.submit(site.url(), "bare", driver="playwright"))
    assert job["state"] == "failed"
    assert "playwright install chromium" in str(job)
