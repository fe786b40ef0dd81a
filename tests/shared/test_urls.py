"""Seeded properties of crawl keys."""

import random

import pytest

from sitemill_shared.urls import crawl_key, domain_of, resolve, split_origin

PIECES = [
    *"/ // ./ ../ ? & = # @ : \\ % %2f %7e %2E %25 %zz a B é 東 utm_source=x [ ] http: https:// www.".split(),  # noqa: SIM905
    *(" ", "\n", "\t", "\x00", "mailto:", "user:pass@site.test"),
]


def keys(seed):
    chance = random.Random(seed)
    references = ("".join(chance.choices(PIECES, k=chance.randint(0, 8))) for _ in range(500))
    resolved = (resolve("https://site.test/a/b?c", reference) for reference in references)
    return [key for url in resolved if url and (key := crawl_key(url))]


@pytest.mark.parametrize("seed", range(10))
def test_a_key_is_printable_ascii_without_fragment_or_credentials(seed):
    found = keys(seed)
    assert len(found) > 300
    for key in found:
        assert key.isascii() and key.isprintable() and " " not in key and "#" not in key
        assert "@" not in split_origin(key)[0]


@pytest.mark.parametrize("seed", range(10))
def test_a_key_is_its_own_key(seed):
    assert all(crawl_key(resolve(key, key)) == key for key in keys(seed))


def test_spellings_of_one_page_share_a_key():
    spellings = ["/~a", "/%7ea#top", "/~a?", "/~a?utm_source=x&gclid=1", "//u:p@SITE.test:443/x/../~a"]
    assert {crawl_key(resolve("https://site.test/", spelling)) for spelling in spellings} == {"https://site.test/~a"}


def test_addresses_and_bare_names_are_domains_of_their_own():
    hosts = ["127.0.0.1", "10.0.0.1", "localhost", "::1"]
    assert [domain_of(host) for host in [*hosts, "a.b.example.co.uk"]] == [*hosts, "example.co.uk"]
