"""Sitemaps as sites really serve them."""

import gzip

import pytest

from sitemill.converter.sitemaps import read_sitemap
from sitemill_shared import limits
from sitemill_shared.messages import Result
from sitemill_shared.packing import unpack_links
from sitemill_shared.reasons import Reason

A = "https://site.test/a"
XML = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>{A}</loc></url></urlset>'.encode()


def read(body):
    return read_sitemap(body.encode() if isinstance(body, str) else body, "https://site.test/sitemap.xml")


@pytest.mark.parametrize(
    "body",
    [
        XML,
        pytest.param(gzip.compress(XML), id="gzip"),
        pytest.param(gzip.compress(XML) + b"<!-- c -->", id="gzip and junk"),
        pytest.param(gzip.compress(XML[:90]) + gzip.compress(XML[90:]), id="two members"),
        pytest.param(gzip.compress(f"{A}\n".encode()), id="gzipped text"),
        pytest.param(('<?xml version="1.0" encoding="UTF-16"?>' + XML.decode()).encode("utf-16"), id="utf-16"),
        f"\ufeff{A}\r\n\r\n# note\r\n",
        f'\ufeff\n<?xml version="1.0"?><urlset xmlns:i="urn:img"><url><i:image><i:loc>{A}.png</i:loc></i:image>'
        f"<loc><![CDATA[ {A} ]]></loc></url></urlset>",
        f"<rss><channel><link>{A}x</link><image><url>{A}.png</url></image><item><link>{A}</link></item></channel></rss>",
        '<feed xmlns="http://www.w3.org/2005/Atom"><entry><link rel="edit" href="/e"/><link href="/a"/></entry></feed>',
    ],
)
def test_every_form_gives_the_same_page(body):
    reply = read(body)
    assert (reply.result, unpack_links(reply.links), reply.sitemaps) == (Result.OK, [A], b"")


def test_an_index_gives_sitemaps():
    reply = read(f"<sitemapindex><sitemap><loc>{A}.xml</loc></sitemap></sitemapindex>")
    assert (reply.links, unpack_links(reply.sitemaps)) == (b"", [f"{A}.xml"])


def test_a_bare_ampersand_stays_in_its_url():
    reply = read(f"<urlset><url><loc>{A}?b=1&c=2</loc></url><url><loc>{A}?d=1&amp;e=2</loc></url></urlset>")
    assert unpack_links(reply.links) == [f"{A}?b=1&c=2", f"{A}?d=1&e=2"]


@pytest.mark.parametrize("entry", ["{}\n", "<url><loc>{}</loc></url>"])
def test_no_url_of_a_large_sitemap_is_split(entry):
    urls = [f"{A}/{number}?b=1&c=2" for number in range(20_000)]
    body = "".join(map(entry.format, urls))
    assert unpack_links(read(f"<urlset>{body}</urlset>" if "<" in entry else body).links) == urls


@pytest.mark.parametrize("body", ["<!doctype html><a href=/a>a</a>", "", "Not found", b"\x00\xff"])
def test_anything_else_is_not_a_sitemap(body):
    reply = read(body)
    assert (reply.result, reply.reason) == (Result.SKIPPED, Reason.BAD_ANSWER)


def test_gzip_that_is_cut_off_fails():
    assert read(gzip.compress(XML)[:-20]).result is Result.FAILED


def test_the_inflated_size_is_capped(monkeypatch):
    monkeypatch.setattr(limits, "SITEMAP_BYTES", limits.MIB)
    assert read(gzip.compress(b"<urlset>" + b" " * limits.MIB)).reason is Reason.TOO_LARGE


def test_entities_read_no_file(tmp_path):
    (tmp_path / "private").write_text("private-text")
    doctype = f'<!DOCTYPE urlset [<!ENTITY e SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    assert unpack_links(read(f"{doctype}<urlset><url><loc>{A}&e;</loc></url></urlset>").links) == []
