import io
import json
import os
import zipfile

import pytest

from tests.support.answers import linked, page


@pytest.fixture
def site(web):
    return web.site(linked("/a", "/b", "/denied", "/gone") | {"/denied": 403, "/gone": 404})


def test_a_manifest_is_read_in_pages_and_filtered(gateway, site):
    gateway.publish(site)
    lines, after = [], ""
    while after is not None:
        listed = gateway.get(f"/v1/sites/docs/manifest?limit=2&after={after}")
        lines, after = lines + listed["lines"], listed["next"]
    assert lines == list(map(json.loads, gateway.store.read("sites/docs/manifest.jsonl").splitlines()))
    for query, paths in {
        "status=failed,missing": ["/denied", "/gone"],
        "status=failed&status=missing&reason=denied": ["/denied"],
        "search=pAGE+2": ["/b"],
        "search=/gon": ["/gone"],
        "change=new": ["/", "/a", "/b"],
    }.items():
        found = gateway.get(f"/v1/sites/docs/manifest?{query}")["lines"]
        assert sorted(line["url"] for line in found) == list(map(site.url, paths))


def test_failures_and_cursors_belong_to_one_publication(gateway, site):
    job = gateway.publish(site)
    assert [line["url"] for line in gateway.get(f"/v1/jobs/{job.id}/failures")["lines"]] == [site.url("/denied")]
    cursor = gateway.get("/v1/sites/docs/manifest?limit=1")["next"]
    site.routes["/denied"] = page("Open")
    gateway.publish(site)
    assert gateway.ask("GET", f"/v1/jobs/{job.id}/failures").status == 410
    assert gateway.ask("GET", f"/v1/sites/docs/manifest?after={cursor}").status == 409


@pytest.mark.parametrize("size", [0, 3_000_000])
def test_a_file_is_never_served_as_html(gateway, size):
    data = b"<script>" * (size // 8)
    gateway.store.write("sites/docs/é/page.html", data)
    reply = gateway.ask("GET", "/v1/sites/docs/files/%C3%A9/page.html")
    assert reply.body == data
    assert (reply.headers["Content-Type"], reply.headers["X-Content-Type-Options"]) == (
        "text/plain; charset=utf-8",
        "nosniff",
    )


def test_the_archive_holds_every_artifact_and_nothing_private(gateway, site):
    gateway.publish(site)
    output = gateway.board.site("docs").output
    output.write("é/large.md", os.urandom(2_500_000))
    paths = [path for path, _ in output.sizes() if not path.startswith(".")]
    output.write(".sitemill/x", b"private")
    with zipfile.ZipFile(io.BytesIO(gateway.ask("GET", "/v1/sites/docs/archive").body)) as archive:
        packed = {name: archive.read(name) for name in archive.namelist()}
    assert packed == {f"docs/{path}": output.read(path) for path in paths}
    assert gateway.ask("GET", "/v1/sites/other/archive").status == 404


def test_reasons_are_of_the_kind_that_a_crawl_gives_them(gateway, site):
    site.routes["/a"] = page("Away", "http://other.test/")
    gateway.publish(site)
    kinds = {each["reason"]: each["kind"] for each in gateway.get("/v1/reasons")}
    found = {reason: kinds[reason] for reason in gateway.get("/v1/sites/docs")["reasons"]}
    assert found == {"other-site": "out-of-scope", "not-found": "left-out", "denied": "failure"}


def test_no_path_leads_out_of_a_site(gateway):
    for key in ("state/docs/x", "sites/other/x", "sites/docs/.sitemill/x", "sites/docs/a/b.md"):
        gateway.store.write(key, b"private")
    for path in [
        "docs/files/../other/x",
        "docs/files/..%2Fother%2Fx",
        "docs/files/a/%2e%2e/%2e%2e/other/x",
        "docs/files/.sitemill/x",
        "docs/files/a",
        "docs/files/a%00",
        "docs/files/" + "x" * 2000,
        "../files/state/docs/x",
        "docs%2F..%2Fother/files/x",
    ]:
        assert gateway.ask("GET", f"/v1/sites/{path}").status == 404, path
