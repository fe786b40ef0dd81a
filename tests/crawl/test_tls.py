"""Certificates are verified unless the user says otherwise."""

import pytest

from sitemill_shared.errors import CrawlError
from tests.support.answers import linked


def test_an_unknown_authority_is_refused_without_retries_and_the_remedy_is_named(web, crawl):
    site = web.site(linked(), tls=True)
    run = crawl.command(site)
    assert run.code == 1
    assert "certificate" in run.stderr
    assert "--ca-bundle" in run.stderr
    assert (site.connections, site.requests) == (1, [])


def test_ca_bundle_is_trusted(web, crawl):
    assert crawl(web.site(linked("/a"), tls=True), ca_bundle=web.ca_bundle).saved == {"/", "/a"}


def test_ssl_cert_file_is_trusted(web, crawl):
    assert crawl.command(web.site(linked(), tls=True), env={"SSL_CERT_FILE": web.ca_bundle}).saved == {"/"}


def test_a_certificate_for_another_host_is_refused(web, crawl):
    with pytest.raises(CrawlError, match="certificate"):
        crawl(web.site(linked(), tls=True, certified_for="other.test"), ca_bundle=web.ca_bundle)


def test_insecure_accepts_any_certificate(web, crawl):
    assert crawl(web.site(linked(), tls=True, certified_for="other.test"), insecure=True).saved == {"/"}


def test_no_scheme_means_https(web, crawl):
    web.named("https://site.test", linked())
    assert crawl("site.test").saved == {"https://site.test/"}


def test_https_never_falls_back_to_http(web, crawl):
    clear = web.named("http://site.test", linked())
    with pytest.raises(CrawlError):
        crawl("site.test", retries=0)
    assert not clear.requests


def test_a_bundle_without_certificates_is_refused_before_any_request(web, crawl, tmp_path):
    (tmp_path / "empty.pem").write_text("no certificate here")
    site = web.site(linked(), tls=True)
    run = crawl.command(site, "--ca-bundle", "empty.pem")
    assert (run.code, site.connections) == (1, 0)
    assert "--ca-bundle" in run.stderr
