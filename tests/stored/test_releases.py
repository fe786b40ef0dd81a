"""What an earlier release stored opens whole."""

import pytest

from sitemill_shared.bus.kafka.records import decode
from tests.stored.release import ARCHIVES, BUCKET_HOST, FOLDER_HOST, files, tides

STATUSES = {"saved": 3, "kept": 1, "redirect": 1, "missing": 1}


@pytest.fixture(params=ARCHIVES, ids=lambda archive: archive.stem)
def archive(request):
    return request.param


def test_an_output_folder_stands_in_for_a_page_that_fails_and_leads_on_from_it(crawl, archive):
    before = crawl.output()
    for path, data in files(archive, "folder").items():
        (before.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (before.folder / path).write_bytes(data)
    paths, kept = before.files, before.read("a.md")
    with tides(FOLDER_HOST) as site:
        site.routes["/a"] = 503
        run = crawl(site, retries=0)
    assert (run.summary["statuses"], run.files, run.read("a.md")) == (STATUSES, paths, kept)
    assert "new" not in run.summary["changes"]


def test_a_bucket_keeps_its_jobs_and_its_pages(web, cluster, archive):
    stored = files(archive, "bucket")
    for key, data in stored.items():
        cluster.store.write(key, data)
    cluster.start()
    listed = {job["name"]: job["state"] for job in cluster.api("/v1/jobs")["jobs"]}
    assert listed == {"tides": "published", "held": "cancelled"}
    with tides(BUCKET_HOST) as site:
        site.routes["/a"] = 503
        assert cluster.wait(cluster.submit(site.url(), "tides", retries=0))["summary"]["statuses"] == STATUSES
    assert cluster.artifacts("tides")["a.md"] == stored["sites/tides/a.md"]


def test_each_kind_of_kafka_record_decodes(archive):
    kinds = {type(decode(value)[0]) for value in files(archive, "records").values()}
    assert len(kinds) == 9
