"""Client-rendered sites come out whole."""

from tests.support.answers import Answer, in_turn, page, redirect, sitemap
from tests.support.apps import app, browser_processes, data, home, script, scripted

LINKS = {"/": ["/a", "/guide/b"], "/a": ["/", "/guide/c"], "/guide/b": [], "/guide/c": []}


def test_the_command_crawls_history_routes(web, crawl):
    site = web.site(app(LINKS))
    run = crawl.command(site, "--driver", "playwright")
    assert run.code == 0, run
    assert run.saved == set(LINKS)
    assert run.text("/guide/c") == "# Page /guide/c\n\nAll about Page /guide/c.\n"
    assert len(site.asked("/app.js")) == len(site.asked("/a")) == 1


def test_hash_routes_are_pages_with_readable_names(web, crawl):
    routes = app(LINKS, "#")
    routes["/data/a.json"] = data({"title": "<a href='#/guide/c#part'>C</a> and A", "links": ["/guide/c", "top"]})
    run = crawl(web.site(routes), driver="playwright", links="local")
    assert {url: line["path"] for url, line in run.manifest.items()} == {
        "/": "index.md",
        "/#/a": "a.md",
        "/#/guide/b": "guide/b.md",
        "/#/guide/c": "guide/c.md",
    }
    assert "All about Page /guide/b." in run.text("/#/guide/b")
    assert "[C](guide/c.md#part)" in run.text("/#/a")


def test_auto_takes_hash_routes_from_start_urls_and_sitemaps(web, crawl):
    site = web.site(app(LINKS, "#!") | {"/sitemap.xml": sitemap("/#!/guide/b", "/#!/guide/c", "/#top")})
    run = crawl(site.url("/#!/a"), driver="auto", exclude=["*/c"])
    assert run.saved == {"/", "/#!/a", "/#!/guide/b"}


def test_auto_renders_only_the_pages_that_need_it_also_on_a_recrawl(web, crawl):
    static = Answer(page("Static", head="<script src=/static.js></script>"), etag='"1"')
    shell = Answer(scripted("show(await (await fetch('/text')).text())"), etag='"2"')
    site = web.site(home(static=static, shell=shell) | {"/text": in_turn("First words.", "Second words.")})
    assert "First words." in crawl(site, driver="auto").text("/shell")
    assert site.page_paths == ["/", "/shell", "/shell", "/static", "/text"]
    assert "Second words." in crawl(site, driver="auto").text("/shell")
    assert site.asked("/static")[1].headers["if-none-match"] == '"1"'
    assert not any("if-none-match" in request.headers for request in site.asked("/shell"))
    assert not browser_processes()


def test_late_restless_and_hidden_content_is_read(web, crawl):
    component = """customElements.define('x-note', class extends HTMLElement { connectedCallback() {
        this.attachShadow({mode: 'closed'}).innerHTML = 'Before <b><slot></slot></b> after.' } });
        show('<x-note>slotted</x-note>')"""
    pages = home(
        timer=scripted("show('An early part.'); setTimeout(() => show('The late part.'), 800)"),
        slow=scripted("show('A first part.'); show(await (await fetch('/slow.txt')).text())"),
        chunk=scripted("show((await import('/chunk.js')).text)"),
        clock=scripted("show('A clock: <span id=t></span>'); setInterval(() => t.textContent = Date.now(), 20)"),
        poll=scripted("show('It polls.'); setInterval(() => fetch('/tick'), 30)"),
        dialog=scripted("alert(1); show(confirm('?') ? 'Agreed.' : 'Dismissed.')"),
        shadow=scripted(component),
        latin=Answer(scripted("show('Café.')").encode("latin-1"), type="text/html; charset=iso-8859-1"),
        post=scripted("show(await (await fetch('/echo', {method: 'POST'})).text())"),
        worker=scripted("new Worker('/worker.js').onmessage = (event) => show(event.data)"),
    )
    parts = {
        "/slow.txt": Answer("A slow answer.", delay=0.8),
        "/chunk.js": redirect("/moved.js"),
        "/moved.js": script("export const text = 'From a module.'"),
        "/tick": "tock",
        "/echo": lambda request: f"Asked by {request.method}.",
        "/worker.js": script("fetch('/slow.txt').then((answer) => answer.text()).then(postMessage)"),
    }
    run = crawl(web.site(pages | parts), driver="playwright")
    expected = {
        "/timer": "The late part.",
        "/slow": "A slow answer.",
        "/chunk": "From a module.",
        "/clock": "A clock:",
        "/poll": "It polls.",
        "/dialog": "Dismissed.",
        "/shadow": "Before **slotted** after.",
        "/latin": "Café.",
        "/post": "Asked by POST.",
        "/worker": "A slow answer.",
    }
    for path, text in expected.items():
        assert text in run.text(path)


def test_answers_and_navigations_mean_what_they_do_over_http(web, crawl):
    other = web.site({"/": page("Other")})
    pages = home(
        missing=404,
        denied=403,
        flaky=in_turn(503, page("Flaky")),
        binary=Answer(b"%PDF", type="application/pdf"),
        notes=Answer("# Notes\n\nIn Markdown.\n", type="text/markdown"),
        moved=redirect("/target"),
        leaves=scripted("location.href = '/second'"),
        swaps=scripted("history.replaceState(null, '', '/third'); show('Swapped.')"),
        abroad=scripted(f"location.replace('{other.url()}')"),
        cookie=lambda request: (
            page("Let in") if "cookie" in request.headers else scripted("document.cookie = 'a=1'; location.reload()")
        ),
    )
    targets = {path: page(path) for path in ("/target", "/second", "/third")}
    run = crawl(web.site(pages | targets), driver="playwright")
    assert run.saved == {"/", "/flaky", "/notes", "/cookie", *targets}
    assert run.outcome("/missing") == ("missing", "not-found")
    assert run.outcome("/denied") == ("failed", "denied")
    assert run.outcome("/binary") == ("skipped", "not-a-page")
    assert run.outcome("/abroad") == ("skipped", "redirect-out-of-scope")
    assert {run.outcome(path)[0] for path in ("/moved", "/leaves", "/swaps")} == {"redirect"}
    assert not other.requests


def test_a_page_that_does_not_come_out_is_a_failure_and_never_half_a_page(web, crawl):
    ask = "const a = await fetch('%s'); show(a.ok ? await a.text() : 'Something went wrong.')"
    pages = home(
        empty=scripted(""),
        huge=scripted("document.body.hidden = true; show('x'.repeat(33 * 2 ** 20))"),
        down=scripted(ask % "/down.txt"),
        mended=scripted(ask % "/mended.txt"),
    )
    site = web.site(pages | {"/down.txt": 500, "/mended.txt": in_turn(503, "Mended.")})
    run = crawl(site, driver="playwright", timeout=60, retries=1)
    assert run.saved == {"/", "/mended"}
    assert "Mended." in run.text("/mended")
    assert run.outcome("/empty") == ("failed", "not-rendered")
    assert run.outcome("/huge") == ("failed", "too-large")
    assert f"it needs {site.url('/down.txt')}: HTTP 500" in str(run.manifest["/down"])


def test_a_script_that_never_ends_times_out(web, crawl):
    run = crawl(web.site(home(endless=scripted("while (true);"))), driver="auto", timeout=3, retries=0)
    assert (run.saved, run.outcome("/endless")) == ({"/"}, ("failed", "timeout"))


def test_a_page_that_never_settles_is_read_when_its_time_is_up(web, crawl):
    pages = home(
        restless=scripted("show('It never rests.'); setInterval(() => setTimeout(() => {}, 1000), 100)"),
        listening=scripted("show('It awaits news.'); fetch('/news')"),
    )
    site = web.site(pages | {"/news": Answer(delay=600)})
    run = crawl(site, driver="auto", timeout=2)
    assert "It never rests." in run.text("/restless")
    assert "It awaits news." in run.text("/listening")
