"""Decides who is let in: whoever sends the token, or a cookie that was signed with it. Nothing is remembered."""

import hashlib
import hmac
import re
import time
from http import HTTPStatus

from aiohttp import web

from sitemill.gateway.refusal import Refusal
from sitemill_shared.errors import SitemillError

COOKIE = "sitemill-session"
OWN_REQUEST = "X-Sitemill-Dashboard"
"""A page of another origin cannot send this header without the gateway's consent, which is never given."""
SESSION_SECONDS = 12 * 3600

_SESSION = re.compile(r"([0-9]{1,12})\.([0-9a-f]{64})")


class Access:
    def __init__(self, token: str) -> None:
        if not token.strip():
            raise SitemillError("The gateway does not start without SITEMILL_TOKEN.")
        self._token = _digest(token)

    def knows(self, request: web.Request) -> bool:
        return self._has_token(request) or self._has_session(request)

    def admit(self, request: web.Request) -> None:
        """A browser adds the cookie whichever page asks, so it counts only for the dashboard's own requests."""
        if self._has_token(request):
            return
        if not self._has_session(request):
            raise _no_token()
        foreign = request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none")
        if foreign or (request.method not in ("GET", "HEAD") and OWN_REQUEST not in request.headers):
            raise Refusal(HTTPStatus.FORBIDDEN, "A session counts only for requests that the dashboard makes.")

    def open_session(self, request: web.Request) -> web.Response:
        """Only the token opens one, so a session cannot prolong itself."""
        if not self._has_token(request):
            raise _no_token()
        expiry = str(int(time.time()) + SESSION_SECONDS)
        return _setting_cookie(request, f"{expiry}.{self._signature(expiry)}", SESSION_SECONDS)

    def close_session(self, request: web.Request) -> web.Response:
        return _setting_cookie(request, "", 0)

    def _has_token(self, request: web.Request) -> bool:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        return hmac.compare_digest(_digest(token), self._token) and scheme.lower() == "bearer"

    def _has_session(self, request: web.Request) -> bool:
        if not (session := _SESSION.fullmatch(request.cookies.get(COOKIE, ""))):
            return False
        return hmac.compare_digest(session[2], self._signature(session[1])) and time.time() < int(session[1])

    def _signature(self, expiry: str) -> str:
        return hmac.new(self._token, f"session until {expiry}".encode(), "sha256").hexdigest()


def _setting_cookie(request: web.Request, value: str, seconds: int) -> web.Response:
    response = web.Response(status=HTTPStatus.NO_CONTENT)
    secure = request.headers.get("Origin", "").startswith("https:")  # TLS ends in front of the gateway
    response.set_cookie(COOKIE, value, max_age=seconds, httponly=True, samesite="Lax", secure=secure)
    return response


def _no_token() -> Refusal:
    return Refusal(HTTPStatus.UNAUTHORIZED, "Send the gateway's token as 'Authorization: Bearer TOKEN'.")


def _digest(token: str) -> bytes:
    """Of one length for every token, so that comparing them tells nothing of the real one's."""
    return hashlib.sha256(token.strip().encode(errors="surrogateescape")).digest()
