import json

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
