"""Every content encoding that is asked for is undone, and a damaged body is never saved."""

import gzip
import sys
import zlib

import brotli
import pytest

from tests.support.answers import Answer, linked, page

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def zstd_stream(data):
    """A frame that does not state its content's size."""
    compressor = zstd.ZstdCompressor()
    return compressor.compress(data) + compressor.flush()


ENCODERS = {"gzip": gzip.compress, "deflate": zlib.compress, "br": brotli.compress, "zstd": zstd_stream}
LONG = page("Long", text=" ".join(f"word{n}" for n in range(3000))).encode()


def site_with(web, body, encoding):
    return web.site(linked("/a") | {"/a": Answer(body, headers={"Content-Encoding": encoding})})


@pytest.mark.parametrize("encoding", ENCODERS)
def test_a_compressed_page_is_decoded(web, crawl, encoding):
    body = ENCODERS[encoding](LONG)
    assert "word2999" in crawl(site_with(web, [body[:5], body[5:99], body[99:]], encoding)).text("/a")


@pytest.mark.parametrize("encoding", ["gzip", "zstd"])
def test_a_body_of_several_frames_is_read_to_its_end(web, crawl, encoding):
    body = ENCODERS[encoding](LONG[:500]) + ENCODERS[encoding](LONG[500:])
    assert "word2999" in crawl(site_with(web, body, encoding)).text("/a")


def test_only_what_can_be_decoded_is_asked_for(web, crawl):
    site = web.site(linked())
    crawl(site)
    asked = {name.strip() for name in site.asked("/")[0].headers["accept-encoding"].split(",")}
    assert {"gzip", "br", "zstd"} <= asked <= set(ENCODERS)


@pytest.mark.parametrize("encoding", ["gzip", "br", "zstd"])
def test_a_stream_that_is_cut_short_fails(web, crawl, encoding):
    body = ENCODERS[encoding](LONG)
    assert crawl(site_with(web, body[: len(body) // 2], encoding), retries=0).manifest["/a"]["status"] == "failed"


def test_an_unknown_encoding_fails(web, crawl):
    assert crawl(site_with(web, b"\x1f\x9d\x90<\xe0", "compress"), retries=0).outcome("/a") == ("failed", "bad-answer")


@pytest.mark.parametrize("encoding", ["gzip", "zstd"])
def test_a_page_that_inflates_past_the_limit_fails(web, crawl, encoding):
    body = ENCODERS[encoding](b" " * 33 * 2**20)
    assert crawl(site_with(web, body, encoding)).outcome("/a") == ("failed", "too-large")
