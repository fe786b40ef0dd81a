"""File names, as examples and as properties of seeded sets of awkward URLs."""

import random
import re
import unicodedata
from pathlib import PurePosixPath

import pytest

from sitemill.aggregator.names import assign_paths
from sitemill_shared.urls import crawl_key, resolve

ORIGINS = ["https://example.com", "http://example.com", "https://example.com:8443", "http://[::1]:81", "https://a.md"]
WORDS = [
    *["a", "A", "a.html", "a.HTM", "a.md", "a.MD", "a.md_", "a.", "a%20", "index", "index.html", "Index", "", "-rf"],
    *["con", "NUL.txt", "com1", "LPT²", "aux.html", "CONIN$", "a:b", "a*b", "a|b", "%22", "%3Cb%3E", "a%3Fb"],
    *["..%2F..", "%5C..%5C", "%2Fetc", "...", ".sitemill", ".git", "~", "%00", "%0A", "%FF", "%252e%252e"],
    *["llms.txt", "LLMS-FULL.TXT", "manifest.jsonl", "summary.json", "\u017fummary.json"],
    *["caf\u00e9", "cafe\u0301", "CAF\u00c9", "straße", "STRASSE", "\u0131", "i", "\u212a", "k", "😀", "\u202e"],
    *["x" * 141, "x" * 300, "x" * 299 + "y", "語" * 90],
]
QUERIES = ["", "", "", "?", "?a=1", "?A=1", "?a=/../b", "?" + "q" * 400]
OWN_NAMES = {"llms.txt", "llms-full.txt", "manifest.jsonl", "summary.json", ".sitemill"}
DEVICES = {"con", "prn", "aux", "nul", *(port + digit for port in ("com", "lpt") for digit in "0123456789¹²³")}


def awkward_urls(rng):
    words = rng.sample(WORDS, 10)  # few, so that many URLs want one name
    urls = set()
    for _ in range(200):
        path = "/".join(rng.choices(words, k=rng.choice([1, 1, 2, 2, 3, 12])))
        urls.add(crawl_key(resolve(ORIGINS[0], f"{rng.choice(ORIGINS)}/{path}{rng.choice(QUERIES)}")))
    return sorted(urls)


@pytest.fixture(scope="module", params=[False, True], ids=["one-host", "host-folders"])
def host_folders(request):
    return request.param


@pytest.fixture(scope="module")
def sites(host_folders):
    """For each seed, its URLs and their paths."""
    samples = [awkward_urls(random.Random(seed)) for seed in range(40)]
    return [dict(zip(urls, assign_paths(urls, host_folders), strict=True)) for urls in samples]


@pytest.fixture(scope="module")
def paths(sites):
    return {path for site in sites for path in site.values()}


def as_windows_sees(path):
    return path.upper()


def as_macos_sees(path):
    return unicodedata.normalize("NFD", path).casefold()


def test_a_path_stays_inside_the_output_and_off_its_own_files(paths):
    for path in paths:
        parts = path.split("/")
        assert path.endswith(".md")
        assert not {"", ".", ".."} & set(parts), path
        assert parts[0].casefold() not in OWN_NAMES, path


@pytest.mark.parametrize("seen", [as_windows_sees, as_macos_sees])
def test_no_name_is_used_twice_as_a_file_or_as_a_file_and_a_folder(sites, seen):
    for site in sites:
        files = {seen(path) for path in site.values()}
        assert len(files) == len(site)
        assert not files & {str(folder) for path in files for folder in PurePosixPath(path).parents}


def test_names_are_legal_on_windows(paths):
    for name in {name for path in paths for name in path.split("/")}:
        assert not re.search(r'[<>:"\\|?*\x00-\x1f]|[. ]$', name), name
        assert name.partition(".")[0].lower() not in DEVICES, name
        assert len(name.encode()) <= 255


def test_a_path_is_a_safe_s3_key_with_room_for_a_prefix(paths):
    for path in paths:
        assert len(path.encode()) <= 1024 - 200
        assert path.isprintable()
        assert not re.search(r"[\s&$@=;,{}^%`\[\]~#()']|(?:^|/)[.-]", path), path


def test_the_order_of_urls_changes_no_name(sites, host_folders):
    for seed, site in enumerate(sites):
        urls = random.Random(seed).sample(list(site), len(site))
        assert assign_paths(urls, host_folders) == [site[url] for url in urls]


@pytest.mark.parametrize("rival", ["/Start", "/start.html", "/start.md"])
def test_the_plainest_url_keeps_a_contested_name(rival):
    marked, plain = assign_paths([f"https://example.com{rival}", "https://example.com/start"])
    assert plain == "start.md"
    assert re.fullmatch(r"[Ss]tart-[0-9a-f]{8}\.md", marked)


def test_a_marked_name_gives_way_to_a_page_that_has_it_by_nature():
    urls = ["https://example.com/a", "https://example.com/a.html"]
    marked = assign_paths(urls)[1]
    paths = assign_paths([*urls, f"https://example.com/{marked}"])
    assert paths[2] == marked
    assert len(set(paths)) == 3
