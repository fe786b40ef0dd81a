"""A page's links lead where the URL parser says, whatever has been remembered from other pages."""

import random

from sitemill.converter.links import Links
from sitemill_shared.urls import crawl_key, resolve

PAGES = ["https://site.test/", "https://site.test/a/b.html", "https://site.test/a/c?x=/y/", "http://site.test/a/d/"]
PIECES = [
    "/", "/", "/", "//", "..", ".", "a", "B.html", "-", "é", "%7e", "%2e", "%", "?", "#", " ", "\t", "\\", "@", ":",
    "https:", "http://", "mailto:", "file://", "Other.test", "utm_a=1",
]  # fmt: skip


def test_any_reference_has_the_key_that_resolving_it_whole_gives():
    chance = random.Random(1)
    for _ in range(20_000):
        page = chance.choice(PAGES)
        reference = "".join(chance.choices(PIECES, k=chance.randrange(6)))
        key = crawl_key(resolve(page, reference.partition("#")[0]) or "")
        assert Links(page, None, None).keys([reference]) == ([key] if key else []), (page, reference)


def test_files_of_one_folder_are_written_under_the_origin():
    links = Links("https://site.test/a/b.html", None, "https://public.test")
    written = [links.written(reference) for reference in ("../x y/c.html#d", "../x y/e.html", "f", "//other.test/g")]
    assert written == [
        "https://public.test/x%20y/c.html#d",
        "https://public.test/x%20y/e.html",
        "https://public.test/a/f",
        "https://other.test/g",
    ]
