"""Routes that misbehave in each way that a limit is there for."""

import functools
import itertools
import random
import threading
import zlib

import brotli

from sitemill_shared.limits import MIB
from sitemill_shared.packing import zstd
from tests.support.answers import SITEMAP_NAMESPACE, Answer, Raw, Reset, linked, page, sitemap_index

SOUND = ("/one", "/two", "/three")
UNMEASURED = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n"


def beside_sound_pages(route, copies=1):
    """A site with the route at /bad/0 and so on."""
    bad = [f"/bad/{n}" for n in range(copies)]
    return linked(*bad, *SOUND) | dict.fromkeys(bad, route)


@functools.cache
def bomb(codings, mebibytes=1024, type="text/html"):
    chunks = itertools.repeat(b" " * MIB, mebibytes)
    for coding in codings.split(", "):
        if coding == "br":
            packer = brotli.Compressor(quality=3)
            chunks = [*map(packer.process, chunks), packer.finish()]
        else:
            packer = zlib.compressobj(1, wbits=31) if coding == "gzip" else zstd.ZstdCompressor()
            chunks = [*map(packer.compress, chunks), packer.flush()]
    return Answer(b"".join(chunks), type=type, headers={"Content-Encoding": codings})


def endless(request):
    return Answer(itertools.repeat(b"x" * MIB))


def dripping(gap):
    return lambda request: Answer(itertools.repeat(b"x"), gap=gap)


def dripping_headers(gap):
    return lambda request: Raw(itertools.chain([b"HTTP/1.1 200 OK\r\nX-Slow: "], itertools.repeat(b"x")), gap=gap)


def tiny_tags():
    return Answer(b"<h1>Tiny</h1>" + b"<b>x</b>" * (31 * MIB // 8))


def endless_indexes(fan_out):
    """For "*": every unknown path is an index of further ones."""
    return lambda request: sitemap_index(*(f"{request.path}.{n}" for n in range(fan_out)))


def entity_sitemap(request):
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    places = ("/one", "/two", "/three", "/part&e0;", "/laugh&e9;")
    entries = "".join(f"<url><loc>{request.site.url(place)}</loc></url>" for place in places)
    xml = f'<!DOCTYPE urlset [<!ENTITY e0 "ha">{laughs}]><urlset xmlns="{SITEMAP_NAMESPACE}">{entries}</urlset>'
    return Answer(xml, type="application/xml")


def flaky(pages, seed=0, share=0.2):
    """A tree of pages that each end in "The end", where a share of the answers fail in one way or another."""
    lock = threading.Lock()

    def route(number):
        children = (f"/p{child}" for child in range(10 * number + 1, min(10 * number + 11, pages)))
        whole = page(f"Page {number}", *children).replace("</main>", f"<p>The end of {number}</p></main>").encode()
        chance = random.Random(f"{seed}/{number}")

        def answer(request):
            with lock:
                cut = chance.randrange(20, whole.index(b"The end"))
                failures = [500, 429, Reset(), Answer(whole, cut_at=cut), Raw(UNMEASURED + whole[:cut])]
                return chance.choice(failures) if chance.random() < share else whole

        return answer

    return {f"/p{number}" if number else "/": route(number) for number in range(pages)}


def _calendar(request):
    year = int(request.path.partition("=")[2])
    return page(f"Year {year}", f"?y={year + 1}")


def _sessions(request):
    session = f"{random.getrandbits(128):032x}"
    return page(request.path, f"/t/a?PHPSESSID={session}", f"/t/b;jsessionid={session}")


TRAPS = {
    "more": ("/t/", lambda request: page(request.path, "more/")),
    "calendar": ("/cal?y=1", _calendar),
    "re-encoded": ("/t?n=%2F", lambda request: page(request.path, "?n=" + request.path.replace("%", "%25")[5:])),
    "growing": ("/t?a=1", lambda request: page(request.path, request.path + "&sort=up")),
    "branching": ("/t/", lambda request: page(request.path, "a/", "b/", "c/", "d/")),
    "same-menu": ("/t/", page("Anything", *(f"menu{n}/" for n in range(22)))),
    "sessions": ("/t/a", _sessions),
}


def trap(name):
    entrance, route = TRAPS[name]
    return linked(*SOUND) | {"/": page("Home", entrance, *SOUND), "*": route, "/robots.txt": 404, "/sitemap.xml": 404}
