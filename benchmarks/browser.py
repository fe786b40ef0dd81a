"""Pages a second on client-rendered sites: `python -m benchmarks.browser [PAGES:SCRIPT_KB ...]`."""

import resource
import sys
import tempfile
import time

import sitemill
from tests.support.apps import app, script
from tests.support.site import Site


def site_of(pages: int, script_kb: int) -> Site:
    """Each page links to ten more, and is filled from one JSON request by a script of about that size."""
    paths = ["/", *(f"/page/{number}" for number in range(1, pages))]
    routes = app({path: paths[10 * number + 1 : 10 * number + 11] for number, path in enumerate(paths)})
    padding = "".join(f"function f{n:07}(a) {{ return [a, {n:7}].join('-'); }}\n" for n in range(script_kb * 18))
    routes["/app.js"] = script(padding + routes["/app.js"].body)
    return Site(routes)


def processor_seconds() -> float:
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def main() -> None:
    for shape in sys.argv[1:] or ["20:1", "200:1000"]:
        pages, script_kb = map(int, shape.split(":"))
        site = site_of(pages, script_kb)
        with tempfile.TemporaryDirectory() as output:
            started, spent = time.monotonic(), processor_seconds()
            sitemill.crawl(site.url(), output=output, driver="playwright", depth="unlimited")
            seconds, spent = time.monotonic() - started, processor_seconds() - spent
        site.close()
        rendered = len({path for path in site.paths if path.startswith("/data/")})
        print(
            f"{rendered} pages, {script_kb} KB of script: {seconds:.1f} s, {rendered / seconds:.1f} pages a second, "
            f"{1000 * spent / rendered:.0f} ms of processor time a page"
        )


if __name__ == "__main__":
    main()
