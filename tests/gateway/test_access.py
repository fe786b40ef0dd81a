import re
from pathlib import Path

import pytest

from sitemill.gateway import access
from tests.support import gateway as support
from tests.support.gateway import TOKEN, LoneGateway

DASHBOARD = Path(access.__file__).with_name("dashboard")
OWN = {"X-Sitemill-Dashboard": "1"}


def sign_in(gateway):
    return gateway.ask("POST", "/v1/session").headers["Set-Cookie"].partition(";")[0]


def status(gateway, cookie, method="GET", path="/v1/jobs", headers=None):
    body = {"urls": "site.test"} if method == "POST" else None
    return gateway.ask(method, path, body, token=None, headers={"Cookie": cookie, **(headers or {})}).status


def test_without_the_token_only_the_sign_in_page_and_what_it_names_are_served(gateway):
    page = gateway.ask("GET", "/", token=None)
    files = [path.relative_to(DASHBOARD).as_posix() for path in DASHBOARD.rglob("*.*")]
    statuses = {file: gateway.ask("GET", f"/{file}", token=None).status for file in files}
    named = set(re.findall(r'(?:src|href)="([^"]*)"', page.body.decode()))
    assert page.body == (DASHBOARD / "public/sign-in.html").read_bytes()
    assert statuses == {file: 200 if file in named else 401 for file in files}
    assert gateway.ask("GET", "/public/../app/main.js", token=None).status == 401


@pytest.mark.parametrize("token", [None, TOKEN])
def test_a_page_has_a_strict_policy(gateway, token):
    policy = gateway.ask("GET", "/", token=token).headers["Content-Security-Policy"]
    rules = dict(rule.split(" ", 1) for rule in policy.split("; "))
    assert (rules["default-src"], rules["script-src"], rules["frame-ancestors"]) == ("'none'", "'self'", "'none'")
    assert set(rules.values()) == {"'none'", "'self'", "'script'"}


def test_the_cookie_hides_the_token_and_is_secure_behind_tls(gateway):
    plain = gateway.ask("POST", "/v1/session").headers["Set-Cookie"]
    secure = gateway.ask("POST", "/v1/session", headers={"Origin": "https://gateway.test"}).headers["Set-Cookie"]
    assert TOKEN not in plain
    assert {"HttpOnly", "SameSite=Lax"} <= set(plain.split("; "))
    assert ("Secure" in plain, "Secure" in secure) == (False, True)


def test_a_session_holds_on_any_replica_with_the_same_token(gateway, monkeypatch):
    cookie = sign_in(gateway)
    with LoneGateway.over(gateway.store) as replica:
        assert status(replica, cookie) == 200
    monkeypatch.setattr(support, "TOKEN", "a-new-token")
    with LoneGateway.over(gateway.store) as replica:
        assert status(replica, cookie) == 401


def test_a_session_expires_and_cannot_be_prolonged(gateway, monkeypatch):
    cookie = sign_in(gateway)
    assert status(gateway, cookie, "POST", "/v1/session", OWN) == 401
    assert status(gateway, cookie.replace("=", "=9")) == 401
    monkeypatch.setattr(access, "SESSION_SECONDS", -1)
    assert status(gateway, sign_in(gateway)) == 401


@pytest.mark.parametrize(
    ("method", "headers", "expected"),
    [
        ("POST", OWN, 202),
        ("POST", {}, 403),
        ("POST", OWN | {"Sec-Fetch-Site": "same-site"}, 403),
        ("GET", {"Sec-Fetch-Site": "cross-site"}, 403),
        ("GET", {"Sec-Fetch-Site": "same-origin"}, 200),
        ("OPTIONS", {"Origin": "http://other.test"}, 403),
    ],
)
def test_the_cookie_counts_only_for_the_dashboards_own_requests(gateway, method, headers, expected):
    assert status(gateway, sign_in(gateway), method, headers=headers) == expected
    assert len(gateway.outbox.sent) == (expected == 202)
