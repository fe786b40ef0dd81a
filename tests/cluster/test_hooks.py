"""An operator's hooks."""

from tests.support.answers import linked, page

HOOKS = """
def check(event, name):
    if event.url.endswith(name):
        raise ValueError("no thanks")
def on_url(event):
    check(event, "on_url")
    event.skip = event.url.endswith("/skipped")
async def on_page(event):
    check(event, "on_page")
    event.title = event.title.upper()
def on_content(event):
    check(event, "on_content")
    event.content = event.content.replace("Zanzibar", "us")
"""


def test_the_services_run_the_hooks_and_one_that_raises_fails_only_its_job(web, cluster, crawl, tmp_path, monkeypatch):
    (tmp_path / "house_hooks.py").write_text(HOOKS)
    monkeypatch.chdir(tmp_path)
    cluster.start(HOOKS="house_hooks")
    failing = {
        name: cluster.submit(web.site(linked("/a", f"/{name}")).url(), "shared")
        for name in ("on_url", "on_page", "on_content")
    }
    site = web.site(linked("/a", "/skipped") | {"/a": page("Tides", text="Ask Zanzibar about them.")})
    assert cluster.wait(cluster.submit(site.url(), "shared"))["state"] == "published"
    for name, job_id in failing.items():
        job = cluster.job(job_id)
        assert job["state"] == "failed"
        assert job["error"].startswith(f"The hook {name}, ") and job["error"].endswith("ValueError: no thanks")
    assert cluster.running("converter")[0].events("hook failed")

    exec(HOOKS, module := {})
    local = crawl(site, **{name: hook for name, hook in module.items() if name.startswith("on_")})
    assert "- [TIDES](a.md): Ask us about them.\n" in local.index
    assert cluster.artifacts("shared") == local.artifacts
