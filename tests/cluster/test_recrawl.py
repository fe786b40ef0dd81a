"""A name that is submitted again."""

from tests.support.answers import Answer, page


def test_a_second_job_revalidates_keeps_what_fails_and_mends_edits(web, running):
    pages = {"/": page("Home", "/a", "/c", "/gone"), "/a": page("A", "/b")}
    pages |= {path: page(path) for path in ("/b", "/c", "/gone")}
    site = web.site({path: Answer(body, etag='"1"') for path, body in pages.items()})
    running.wait(running.submit(site.url(), "again"))
    before = running.artifacts("again")
    assert running.wait(running.submit(site.url(), "again"))["summary"]["changes"] == {"unchanged": 5}

    running.store.write("sites/again/b.md", before["b.md"].swapcase())
    site.routes |= {"/a": 503, "/c": page("Edited"), "/gone": 410}
    site.requests.clear()
    summary = running.wait(running.submit(site.url(), "again", retries=0))["summary"]
    assert summary["statuses"] == {"saved": 3, "kept": 1, "missing": 1}
    assert summary["changes"] == {"changed": 1, "unchanged": 3, "removed": 1}
    assert "/b" in {request.path for request in site.requests if "if-none-match" in request.headers}
    after = running.artifacts("again")
    assert (after["a.md"], after["b.md"], "gone.md" in after) == (before["a.md"], before["b.md"], False)
