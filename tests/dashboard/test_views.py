import re
from concurrent.futures import ThreadPoolExecutor

from msgspec.structs import replace
from playwright.sync_api import expect

from sitemill_shared.reasons import Ending
from sitemill_shared.summary import JobResult
from tests.support.answers import linked, page


def publish(gateway, site):
    """In a thread, as Playwright's event loop has this one."""
    with ThreadPoolExecutor() as thread:
        return thread.submit(gateway.publish, site).result()


def test_an_error_stands_beside_its_field_even_in_the_folded_part(visit, tab, gateway):
    visit("#/new")
    tab.keyboard.press("Enter")
    expect(tab.get_by_label("Start URL")).to_have_accessible_description(re.compile("^Give at least one URL"))
    tab.keyboard.type("site.test")
    tab.get_by_text("More options").click()
    tab.get_by_label("Retries").fill("-1")
    tab.get_by_label("Ignore robots").check()
    tab.get_by_text("More options").click()
    tab.get_by_role("button", name="Start crawl").click()
    expect(tab.get_by_label("Retries")).to_be_focused()
    expect(tab.get_by_label("Retries")).to_have_accessible_description(re.compile("got -1"))
    tab.get_by_label("Retries").fill("0")
    tab.keyboard.press("Enter")
    expect(tab.locator(".badge")).to_have_text("Queued")
    (sent,) = gateway.outbox.sent
    assert sent.options == {"urls": ("https://site.test/",), "retries": 0, "ignore_robots": True}


def test_only_web_addresses_and_the_sites_files_become_links(visit, tab, gateway):
    targets = ["javascript:alert`1`", "JavaScript:x.md", "data:text/html,x", "//other.test/x.md", "%zz.md"]
    links = " ".join(f"[link]({target})" for target in [*targets, "https://other.test/", "../up%20there.md#top"])
    text = f'---\ntitle: "Links"\nurl: "javascript:alert(1)"\ndescription: ""\n---\n\n<script>x</script> {links}\n'
    gateway.store.write("sites/docs/a/b.md", text.encode())
    visit("#/sites/docs/files/a/b.md")
    assert tab.locator("pre").text_content() == text
    assert tab.locator(".below a, pre a").evaluate_all("links => links.map(link => link.getAttribute('href'))") == [
        "https://other.test/",
        "#/sites/docs/files/up%20there.md",
    ]


def test_jobs_are_paged_filtered_and_found_by_name(visit, tab, gateway):
    jobs = [gateway.submit(f"site-{n:02}") for n in range(30)]
    gateway.board.post_result(JobResult(jobs[0], Ending.FAILED, "Nothing to save."))
    rows = tab.locator("tbody tr")
    visit()
    expect(rows).to_have_count(25)
    tab.get_by_role("link", name="Next").click()
    expect(rows).to_have_count(5)
    tab.reload()
    expect(rows).to_have_count(5)
    tab.get_by_role("link", name="Failed").click()
    expect(rows).to_have_text([re.compile("site-00.*Nothing to save.")])
    tab.get_by_role("link", name="Sites").click()
    tab.get_by_role("searchbox").fill("Site-1")
    expect(rows).to_have_count(10)
    assert tab.url.endswith("#/sites?search=Site-1")


def test_a_live_list_keeps_the_focus_and_outlasts_a_lost_gateway(visit, tab, gateway):
    job = gateway.submit("first")
    visit()
    tab.get_by_role("link", name="first").focus()
    gateway.stop()
    expect(tab.get_by_role("alert")).to_contain_text("cannot be reached")
    gateway.start()
    gateway.submit("second")
    gateway.report(job, done=1200, total=3000)
    expect(tab.locator("tbody tr")).to_contain_text(["second", "1,200 of 3,000"])
    expect(tab.get_by_role("alert", include_hidden=True)).to_be_empty()
    expect(tab.get_by_role("link", name="first")).to_be_focused()


def test_the_rate_is_pages_over_the_time_between_reports(visit, tab, gateway):
    job = gateway.submit()
    gateway.report(job, age=40, done=100, total=900)
    visit(f"#/jobs/{job.id}")
    first = gateway.board.report(job.id)
    gateway.board.post_report(
        job, replace(first, updated=first.updated + 10, progress=replace(first.progress, done=225))
    )
    expect(tab.locator(".figures dd").first).to_have_text("12.5")


def test_pages_are_searched_and_extended(visit, tab, gateway, web):
    publish(gateway, web.site(linked(*(f"/{n}" for n in range(104)))))
    visit("#/sites/docs")
    tab.get_by_role("button", name="Show more").click()
    expect(tab.locator("tbody tr")).to_have_count(105)
    tab.get_by_role("searchbox").fill("page 77")
    expect(tab.locator("tbody a")).to_have_text(["Page 77"])
    tab.reload()
    expect(tab.locator("tbody a")).to_have_text(["Page 77"])


def test_every_view_fits_a_phone(visit, tab, gateway, web):
    long = "/" + "long" * 40
    job = publish(gateway, web.site(linked("/a", f"{long}/denied") | {"/a": page(long), f"{long}/denied": 403}))
    tab.set_viewport_size({"width": 320, "height": 640})
    visit("#/nowhere")
    site = [f"sites/docs{end}" for end in ("/failures", "/changes", "/llms.txt", "/downloads", "/jobs", "/files/a.md")]
    for address in ["jobs", f"jobs/{job.id}", "new", "sites", "sites/docs", *site]:
        tab.evaluate("to => { document.querySelector('#view').replaceChildren(); location.hash = to }", f"/{address}")
        tab.locator("h1").wait_for()
        assert tab.locator(".empty").count() == 0, address
        assert tab.evaluate("() => document.documentElement.scrollWidth") <= 320, address


def test_the_theme_follows_the_system_until_one_is_chosen(visit, tab):
    def background():
        return tab.evaluate("() => getComputedStyle(document.body).backgroundColor")

    visit()
    light = background()
    tab.emulate_media(color_scheme="dark")
    assert background() != light
    tab.get_by_role("button", name="Switch between light and dark").click()
    tab.reload()
    assert background() == light


def test_a_lapsed_session_asks_for_the_token_at_the_same_address(visit, tab):
    visit()
    tab.context.clear_cookies()
    tab.get_by_role("link", name="Sites").click()
    expect(tab.get_by_label("Token")).to_be_visible()
    assert tab.url.endswith("#/sites")


def test_another_origin_cannot_act_with_the_cookie(visit, tab, gateway, web):
    job = gateway.submit()
    visit()
    cancel = f"http://127.0.0.1:{gateway.port}/v1/jobs/{job.id}/cancel"
    tab.goto(web.site({"/": f'<form method="post" action="{cancel}"><button>Go</button></form>'}).url())
    with tab.expect_response(cancel) as answer:
        tab.get_by_role("button").click()
    assert (answer.value.status, len(gateway.outbox.sent)) == (403, 1)
