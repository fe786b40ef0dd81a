import re
import zipfile

from playwright.sync_api import expect

from tests.support.answers import Answer, linked, page

MARKUP = '<img src="x" onerror="alert(1)"><b>Bold</b>'


def test_from_signing_in_to_signing_out(cluster, web, tab):
    for replica in cluster.start(wait=False):
        replica.wait_until_ready()
    site = web.site(linked("/a", "/b", "/marked", "/denied") | {"/marked": page(MARKUP), "/denied": 403})
    paths = [f"/{n}" for n in range(2000)]
    slow = web.site({"/": page("Slow", *paths), "*": lambda request: Answer(page(request.path), delay=1)})
    token, asked = cluster.variables["TOKEN"], []
    tab.on("request", lambda request: asked.append(request.url))
    state = tab.get_by_role("status").locator(".badge")

    def follow(name):
        tab.get_by_role("link", name=name).first.click()

    tab.goto(cluster.gateway)
    tab.get_by_label("Token").fill("wrong")
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("alert")).to_contain_text("not this gateway's token")
    tab.get_by_label("Token").fill(token)
    tab.keyboard.press("Enter")
    expect(tab.get_by_text("No jobs yet")).to_be_visible()

    follow("New crawl")
    tab.get_by_label("Start URL").fill(site.url())
    tab.get_by_label("Name", exact=True).fill("docs")
    tab.get_by_label("Max pages").fill("50")
    tab.keyboard.press("Enter")
    expect(state).to_have_text("Published")

    follow("See why")
    expect(tab.get_by_role("heading", name="1 URL answered 401 or 403")).to_be_visible()
    expect(tab.locator("tbody tr")).to_contain_text([site.url("/denied")])
    follow("Pages")
    follow(MARKUP)
    expect(tab.locator("h1")).to_have_text(MARKUP)
    assert tab.locator("#view img, #view b").count() == 0
    tab.go_back()
    follow("llms.txt")
    follow("a.md")
    expect(tab.locator("pre")).to_contain_text("All about Page 1.")

    site.routes |= {"/a": page("Page 1", text="Rewritten."), "/b": 404}
    follow("docs")
    follow("Crawl again")
    expect(tab.get_by_label("Max pages")).to_have_value("50")
    tab.get_by_role("button", name="Start crawl").click()
    follow("Browse pages")
    follow("Changes")
    expect(tab.locator("tbody .badge")).to_have_text(["Changed", "Removed"])
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Download", exact=True).click()
    with zipfile.ZipFile(download.value.path()) as archive:
        assert archive.read("docs/a.md") == cluster.artifacts("docs")["a.md"]

    job = cluster.submit(slow.url(), "slow")
    follow("Jobs")
    follow("slow")
    expect(tab.locator("h1")).to_have_text("slow")
    expect(tab.get_by_role("img", name=re.compile(r"the peak was [1-9]"))).to_be_visible()
    tab.get_by_role("button", name="Cancel").click()
    tab.get_by_role("button", name="Cancel the job").click()
    expect(state).to_have_text("Cancelled")
    assert cluster.job(job)["state"] == "cancelled"

    tab.get_by_role("button", name="Sign out").click()
    expect(tab.get_by_label("Token")).to_be_visible()
    assert tab.context.cookies() == []
    assert [url for url in asked if token in url or not url.startswith(cluster.gateway)] == []
