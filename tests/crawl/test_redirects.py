"""Redirects, by status or by meta refresh, are followed hop by hop within the scope."""

import pytest

from tests.support.answers import Answer, linked, page, redirect


def test_every_redirect_status_is_followed(web, crawl):
    codes = [301, 302, 303, 307, 308]
    routes = {f"/{code}": redirect(f"/to/{code}", code) for code in codes}
    run = crawl(web.site(routes | {"/": page("Home", *routes)} | {f"/to/{code}": page(str(code)) for code in codes}))
    assert run.saved == {"/", *(f"/to/{code}" for code in codes)}


def test_a_redirect_has_a_line_and_no_file(web, crawl):
    line = crawl(web.site({"/": page("Home", "/old"), "/old": redirect("/new", 301), "/new": page("New")})).manifest
    assert (line["/old"]["status"], line["/old"]["http_status"], line["/old"]["path"]) == ("redirect", 301, None)


def test_a_target_that_is_also_linked_is_fetched_once(web, crawl):
    site = web.site(linked("/old", "/new") | {"/old": redirect("/new#part")})
    crawl(site)
    assert site.page_paths == ["/", "/new", "/old"]


def test_a_redirect_that_adds_a_slash_is_no_loop(web, crawl):
    site = web.site({"/": page("Home", "/docs"), "/docs": redirect("/docs/"), "/docs/": page("Docs")})
    assert crawl(site).saved == {"/", "/docs/"}


def test_a_location_with_spaces_and_raw_utf8_is_followed(web, crawl):
    site = web.site({"/": page("Home", "/old"), "/old": redirect("/café menu"), "/caf%C3%A9%20menu": page("Menu")})
    assert crawl(site).saved == {"/", "/caf%C3%A9%20menu"}


def test_the_origin_that_the_start_url_leads_to_joins_the_scope(web, crawl):
    start = web.named("http://site.test", {"/": redirect("https://www.site.test/")})
    web.named("https://www.site.test", linked("/a"))
    assert crawl(start).saved == {"https://www.site.test/", "https://www.site.test/a"}


def test_a_start_url_may_lead_to_another_site(web, crawl):
    moved = web.site(linked("/a"), host="127.0.0.2")
    assert crawl(web.site({"/": redirect(moved.url())})).saved == {moved.url(), moved.url("/a")}


def test_the_summary_names_where_the_start_url_led(web, crawl):
    def by_language(request):
        return redirect("/de/" if request.headers.get("accept-language") == "de" else "/en/")

    site = web.site({"/": by_language, "/de/": page("Deutsch"), "/en/": page("English")})
    run = crawl.command(site, "--header", "Accept-Language: de")
    assert run.summary["start_redirects"] == {site.url(): site.url("/de/")}
    assert site.url("/de/") in run.stderr


def test_a_redirect_out_of_scope_is_reported_and_not_followed(web, crawl):
    other = web.named("https://other.test", {"/": page("Other")})
    site = web.named("https://site.test", {"/": page("Home", "/out"), "/out": redirect(other.url())})
    assert crawl(site).manifest["/out"]["reason"] == "redirect-out-of-scope"
    assert not other.requests


def test_a_redirect_into_an_excluded_path_is_not_followed(web, crawl):
    site = web.site({"/": page("Home", "/go"), "/go": redirect("/admin/x"), "/admin/x": page("Admin")})
    crawl(site, exclude="/admin/*")
    assert site.page_paths == ["/", "/go"]


@pytest.mark.parametrize("target", ["/a", "/b"], ids=["to itself", "through another"])
def test_a_loop_is_a_failure(web, crawl, target):
    run = crawl(web.site({"/": page("Home", "/a"), "/a": redirect(target), "/b": redirect("/a")}))
    assert run.summary["reasons"]["too-many-redirects"] >= 1
    assert run.summary["statuses"]["failed"] >= 1


@pytest.mark.parametrize(("allowed", "saved"), [(3, {"/", "/r3"}), (2, {"/"})])
def test_max_redirects_is_exact(web, crawl, allowed, saved):
    chain = {f"/r{n}": redirect(f"/r{n + 1}") for n in range(3)}
    assert crawl(web.site(chain | {"/": page("Home", "/r0"), "/r3": page("End")}), max_redirects=allowed).saved == saved


def test_a_redirect_that_leads_nowhere_costs_only_that_url(web, crawl):
    routes = {"/none": Answer(status=302), "/bad": redirect("http://[oops"), "/mail": redirect("mailto:a@site.test")}
    run = crawl(web.site(linked(*routes, "/ok") | routes), retries=0)
    assert run.saved == {"/", "/ok"}
    assert all(run.manifest[path]["reason"] for path in routes)


@pytest.mark.parametrize("content", ["0; URL=stable/", "0;url='stable/'"])
def test_a_meta_refresh_is_a_redirect(web, crawl, content):
    stub = f'<meta http-equiv=REFRESH content="{content}">Redirecting'
    run = crawl(web.site({"/": stub, "/stable/": page("Stable")}))
    assert run.manifest["/"]["status"] == "redirect"
    assert run.page_files == {"stable/index.md"}


def test_a_page_that_reloads_itself_is_saved(web, crawl):
    assert crawl(web.site({"/": page("Status", head='<meta http-equiv="refresh" content="30">')})).saved == {"/"}


def test_a_refresh_for_browsers_without_scripts_does_not_cost_a_full_page(web, crawl):
    head = '<noscript><meta http-equiv="refresh" content="0; url=/enable-scripts"></noscript>'
    site = web.site({"/": page("Guide", text="Real words. " * 100, head=head), "/enable-scripts": page("Sorry")})
    assert "/" in crawl(site).saved
