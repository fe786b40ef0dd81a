"""What a live cluster's services export, and that the dashboard, the alerts and the docs rely on nothing else."""

import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import yaml
from aiokafka import AIOKafkaProducer

from sitemill.runtime.loop import run
from tests.support.answers import Answer, in_turn, linked, page, plain, redirect
from tests.support.cluster import wait_until

ROOT = Path(__file__).parents[2]
DOCS = (ROOT / "docs/operating.md").read_text()
RULES = yaml.safe_load((ROOT / "deploy/prometheus/alerts.yaml").read_text())["groups"][0]["rules"]
PANELS = json.loads((ROOT / "deploy/grafana/sitemill.json").read_text())["panels"]
QUERIES = [each["expr"] for each in (*RULES, *(target for panel in PANELS for target in panel.get("targets", ())))]
SELECTOR = re.compile(r"\b((?:sitemill|process)_\w+)(\{[^}]*\})?")


def scrape(cluster):
    return [sample for replica in cluster.running() for sample in replica.samples()]


def one(cluster, name):
    return cluster.running(name)[0]


def pages(cluster):
    samples = one(cluster, "discovery").samples()
    return {each.labels["outcome"]: each.value for each in samples if each.name == "sitemill_pages_total"}


def risen(before, after):
    return {key: value - before[key] for key, value in after.items() if value != before[key]}


def check_query(query, samples):
    labels = {"namespace"}
    for name, matchers in SELECTOR.findall(query):
        wanted = dict(re.findall(r'(\w+)="([^"]*)"', matchers))
        found = [each for each in samples if each.name == name and wanted.items() <= each.labels.items()]
        assert found, f"{name}{matchers} is not exported"
        labels |= found[0].labels.keys()
    assert len(labels) > 1, query
    assert set(re.findall(r"\w+", " ".join(re.findall(r"\bby \(([^)]*)\)", query)))) <= labels, query


def test_the_dashboard_and_the_alerts_use_only_metrics_and_labels_that_are_scraped(running):
    samples = scrape(running)
    assert len(QUERIES) > len(RULES) > 0
    for query in QUERIES:
        check_query(query, samples)


def test_the_docs_list_exactly_the_metrics_and_alerts(running):
    exported = {re.sub(r"_(bucket|count|sum)$", "", each.name) for each in scrape(running)}
    assert set(re.findall(r"(?m)^\| `(sitemill_\w+)`", DOCS)) == {name for name in exported if "sitemill" in name}
    assert re.findall(r"(?m)^### (Sitemill\w+)", DOCS) == [rule["alert"] for rule in RULES]


def test_a_crawl_is_counted_exactly_and_adds_no_series(running, web):
    routes = linked("/same", "/flaky", "/broken", "/gone", "/moved", "/private") | {
        "/robots.txt": plain("User-agent: *\nDisallow: /private\nCrawl-delay: 0.05"),
        "/same": Answer(page("Same"), etag='"1"'),
        "/flaky": in_turn(503, page("Flaky")),
        "/broken": 500,
        "/gone": 404,
        "/moved": redirect("/same"),
    }
    site, fetcher = web.site(routes), one(running, "fetcher")
    series = [(each.name, each.labels) for each in scrape(running)]

    def crawl():
        return running.wait(running.submit(site.url(), "counted", retries=1, skip_sitemap=True))

    def totals():
        return {
            name: one(running, role).metric(f"sitemill_{name}", **labels)
            for role, name, labels in [
                ("fetcher", "requests_total", {}),
                ("fetcher", "fetch_seconds_count", {"driver": "http"}),
                ("fetcher", "retries_total", {}),
                ("fetcher", "fetched_bytes_total", {}),
                ("converter", "conversion_seconds_count", {}),
                ("discovery", "page_failures_total", {"reason": "http-error"}),
            ]
        }

    before, counted, held = totals(), pages(running), fetcher.metric("sitemill_politeness_held_seconds_total")
    assert crawl()["state"] == "published"
    assert risen(counted, pages(running)) == {"ok": 3, "failed": 1, "missing": 1, "redirect": 1, "skipped": 1}
    assert risen(before, totals()) == {
        "requests_total": len(site.requests),
        "fetch_seconds_count": len(site.requests),
        "retries_total": 2,
        "fetched_bytes_total": len(routes["/"] + page("Same") + page("Flaky")),
        "conversion_seconds_count": 3,
        "page_failures_total": 1,
    }
    assert fetcher.metric("sitemill_politeness_held_seconds_total") > held + 0.05
    aggregator = one(running, "aggregator")
    wait_until(lambda: aggregator.metric("sitemill_jobs_ended_total", ending="published"), "the job to be counted")

    counted = pages(running)
    crawl()
    assert risen(counted, pages(running))["unchanged"] == 1
    assert [(each.name, each.labels) for each in scrape(running)] == series


def test_a_resumed_job_does_not_count_its_pages_again(running, web):
    site = web.site(linked("/a", "/b", "/last"))
    opened = []
    site.routes["/last"] = lambda request: wait_until(lambda: opened, "the test") and page("Last")
    counted = pages(running)
    job = running.submit(site.url(), "resumed", skip_sitemap=True, timeout=100)
    discovery = one(running, "discovery")
    wait_until(lambda: risen(counted, pages(running)) == {"ok": 3}, "all pages but the last")
    wait_until(lambda: discovery.metric("sitemill_open_urls") == 1, "one open URL")
    wait_until(lambda: one(running, "fetcher").metric("sitemill_lag_records") == 1, "one unfinished request")
    assert discovery.metric("sitemill_jobs", phase="crawling") == 1

    discovery.end(signal.SIGTERM)
    (successor,) = running.start("discovery")
    opened.append(True)
    assert running.wait(job)["summary"]["statuses"] == {"saved": 4}
    assert successor.metric("sitemill_pages_total") == 1
    wait_until(lambda: not successor.metric("sitemill_jobs") + successor.metric("sitemill_open_urls"), "no open work")


def test_dead_letters_and_a_paused_partition_show(cluster):
    (converter,) = cluster.start("converter")

    async def produce():
        async with AIOKafkaProducer(bootstrap_servers=cluster.variables["KAFKA"]) as producer:
            for headers in [[], *[[("format", b"2")]] * 4]:
                topic = f"{cluster.variables['KAFKA_PREFIX']}fetched"
                await producer.send_and_wait(topic, b"unreadable", partition=0, headers=headers)

    run(produce())
    wait_until(lambda: converter.metric("sitemill_lag_records") == 4, "the lag behind the newer record")
    assert converter.metric("sitemill_unread_records") == 3
    assert converter.metric("sitemill_paused_partitions") == 1
    wait_until(lambda: converter.metric("sitemill_dead_letters_total") == 1, "the dead letter")


def test_a_local_crawl_does_not_import_the_metrics_library(web, tmp_path):
    crawl = ["crawl", web.site(linked("/a")).url(), "-o", tmp_path / "output"]
    done = subprocess.run([sys.executable, "-Ximporttime", "-m", "sitemill", *crawl], capture_output=True, text=True)
    assert (done.returncode, "sitemill.discovery.service" in done.stderr) == (0, True)
    assert "prometheus" not in done.stderr
