import contextlib
import json
import signal
import subprocess

import pytest

from sitemill_shared.messages import Job
from sitemill_shared.reasons import Ending
from sitemill_shared.summary import JobResult
from tests.support.answers import linked
from tests.support.crawler import COMMAND


@contextlib.contextmanager
def waiting():
    words = [COMMAND, "submit", "site.test", "--name", "docs", "--wait"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process, Job(process.stdout.readline().strip(), "docs")
        finally:
            process.kill()


def test_submit_prints_the_id_and_sends_the_options(sitemill, gateway):
    done = sitemill("submit", "me:pw@site.test/docs/**", "-d", 1, "--header", "A: b", "--exclude", "*.pdf")
    (sent,) = gateway.outbox.sent
    assert (done.returncode, done.stdout.decode(), done.stderr) == (0, f"{sent.job.id}\n", b"")
    assert sent.options == {"urls": ("https://site.test/docs/**",), "depth": 1, "exclude": ("*.pdf",)}
    assert [name for name, _ in gateway.seal.open(sent.credentials)] == ["A", "Authorization"]


@pytest.mark.parametrize(
    ("words", "env", "says"),
    [
        (["submit", "."], {}, "use 'sitemill crawl'"),
        (["submit", "site.test", "--proxy", "p.test"], {}, "unknown flag --proxy"),
        (["submit", "site.test", "--name", "A/b"], {}, "--name: expected"),
        (["submit", "site.test", "--remove-selector", "a[["], {}, "--remove-selector: "),
        (["status"], {"SITEMILL_TOKEN": "hunter2"}, "does not accept SITEMILL_TOKEN"),
        (["status"], {"SITEMILL_GATEWAY": ""}, "set SITEMILL_GATEWAY"),
        (["status", "docs"], {}, "status --name docs"),
        (["cancel", "20200101-000000000-00000000"], {}, "no job"),
        (["pull", "docs"], {}, "No site"),
    ],
)
def test_a_mistake_is_explained(sitemill, gateway, tmp_path, words, env, says):
    done = sitemill(*words, env=env)
    assert says in done.stderr.decode()
    assert (done.returncode, done.stdout, b"hunter2" in done.stderr, list(tmp_path.iterdir())) == (1, b"", False, [])


def test_waiting_outlasts_a_restart_and_ends_as_a_crawl_does(gateway, web):
    site = web.site(linked("/a", "/denied") | {"/denied": 403})
    with waiting() as (process, job):
        gateway.stop()
        assert any("waiting for the gateway" in line for line in process.stderr)
        gateway.publish(site, job)
        gateway.start()
        said = process.stderr.read()
        assert (process.wait(), "Saved 2 pages" in said, f"{site.url('/denied')}: HTTP 403" in said) == (3, True, True)


def test_ctrl_c_leaves_the_job_running(gateway):
    with waiting() as (process, job):
        process.send_signal(signal.SIGINT)
        assert f"sitemill cancel {job.id}" in process.stderr.read()
        assert (process.wait(), len(gateway.outbox.sent)) == (130, 1)


def test_status_shows_a_sites_text_as_text(sitemill, gateway):
    running, failed = gateway.submit("one"), gateway.submit("two")
    gateway.report(running, total=9, done=4, current_url="https://site.test/\x1b[2J")
    gateway.board.post_result(JobResult(failed, Ending.FAILED, "Bad\x9b2J."))
    rows = [line.split() for line in sitemill("status").stdout.decode().splitlines()]
    assert sorted(rows[1:]) == sorted([[failed.id, "two", "failed"], [running.id, "one", "running", "4/9"]])
    assert rb"site.test/\x1b[2J" in sitemill("status", running.id).stdout
    as_json = sitemill("status", failed.id, "--json").stdout
    assert (json.loads(as_json)["error"], as_json.isascii()) == ("Bad\x9b2J.", True)
    waited = sitemill("status", failed.id, "--wait")
    assert (waited.returncode, waited.stderr) == (1, b"sitemill: Bad\\x9b2J.\n")
