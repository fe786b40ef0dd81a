"""The client commands against real services, Kafka and S3."""

import json

from tests.support.answers import Answer, linked, page
from tests.support.output import Output


def test_submit_status_pull_and_cancel(cluster, web, crawl):
    site = web.site(linked("/a", "/guide/%C3%A9", "/denied") | {"/denied": 403})
    cluster.start()
    done = cluster.command("submit", site.url(), "--name", "docs", "--wait", "--header", "X-Key: hunter2")
    job = done.stdout.strip()
    assert (done.returncode, "Saved 3 pages" in done.stderr, site.url("/denied") in done.stderr) == (3, True, True), (
        done
    )
    assert site.asked("/a")[0].headers["x-key"] == "hunter2"
    assert json.loads(cluster.command("status", job, "--json").stdout)["state"] == "published"
    assert cluster.command("cancel", job).returncode == 1

    assert cluster.command("pull", "docs", "-o", "pulled").returncode == 0
    assert Output(cluster.folder / "pulled").artifacts == crawl(site).artifacts
    assert "0 files written" in cluster.command("pull", "docs", "-o", "pulled").stderr

    before = cluster.artifacts("docs")
    site.routes.update({"/": page("Home", "/slow"), "/slow": Answer(page("Slow"), delay=60)})
    slow = cluster.command("submit", site.url(), "--name", "docs").stdout.strip()
    site.wait_for("/slow")
    assert cluster.command("cancel", slow).returncode == 0
    assert cluster.command("status", slow, "--wait").returncode == 1
    rows = [line.split()[:3] for line in cluster.command("status").stdout.splitlines()[1:]]
    assert rows == [[slow, "docs", "cancelled"], [job, "docs", "published"]]
    assert cluster.artifacts("docs") == before
