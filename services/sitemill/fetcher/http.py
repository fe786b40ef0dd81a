"""Fetches over HTTP, on kept-alive connections."""

import asyncio
import functools
import os
import socket
import ssl
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager
from typing import NamedTuple

import aiohttp
from multidict import CIMultiDict, CIMultiDictProxy
from yarl import URL

from sitemill.fetcher.addresses import ANYWHERE, Permit
from sitemill.fetcher.answers import SIZE_LIMITS, conditions, read_content_type, too_large, unsuccessful, validators_in
from sitemill.fetcher.bodies import Arriving, Bodies, NoRoomError
from sitemill.fetcher.endings import Endings
from sitemill.fetcher.guard import AddressRefused, guarded_socket
from sitemill.fetcher.inflate import ACCEPT_ENCODING, BrokenBodyError, inflate
from sitemill.fetcher.lookup import Resolver
from sitemill.fetcher.network import Network
from sitemill.fetcher.sockets import open_file_limit
from sitemill_shared import limits
from sitemill_shared.credentials import Headers, SealError
from sitemill_shared.messages import Answered, Fetch, Fetched, FetchSettings, Kind, Media, Result, Validators
from sitemill_shared.reasons import Reason
from sitemill_shared.urls import host_of

_ACCEPT = "text/html,application/xhtml+xml,text/markdown;q=0.9,*/*;q=0.8"
_HEADER_BYTES = 256 * 1024
_FAILURES = (aiohttp.ClientError, OSError, BrokenBodyError, NoRoomError, ValueError)


class Relayed(NamedTuple):
    status: int
    headers: CIMultiDictProxy[str]
    body: bytes
    """With its content encoding undone."""


class HttpDriver:
    """Follows no redirect and keeps no cookie, so that one answer never depends on another, or on another job."""

    def __init__(self, network: Network, unseal: Callable[[bytes], Headers], backlog: Callable[[], int] = int) -> None:
        """`backlog` gives the bytes that wait for a converter in this process."""
        self._bodies = Bodies(backlog)
        self._endings = Endings()
        self._network = network
        self._unseal = unseal
        self._usual_headers = functools.lru_cache(maxsize=1024)(self._headers_for)
        self._sessions: dict[Permit, aiohttp.ClientSession] = {}

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()

    async def fetch(self, request: Fetch, cookies: list[str] | None = None) -> Fetched | Answered:
        """What the answer would set is added to `cookies`."""
        patience = limits.timeout_for(request.settings.timeout, request.attempt)
        try:
            with self._bodies.arriving() as arriving:
                started = time.monotonic()
                response = await self._download(request, patience, arriving, started)
                if isinstance(response, Answered):
                    return response
                latency = time.monotonic() - started
                if cookies is not None:
                    cookies += response.headers.getall("Set-Cookie", ())
                await self._bodies.room()
                return self._unpack(request, response, arriving, latency)
        except _FAILURES as error:
            return _failure(error, request, patience)

    async def relay(self, request: Fetch, method: str, headers: Mapping[str, str], body: bytes) -> Relayed | Answered:
        """Makes a request that a page's script asked for. Any status is an answer."""
        patience = limits.timeout_for(request.settings.timeout, request.attempt)
        sent = CIMultiDict(headers)
        sent.update(self._usual_headers(request.settings))
        sent["Accept"] = CIMultiDict(headers).get("Accept", "*/*")
        try:
            with self._bodies.arriving() as arriving:
                ask = await self._asker(request, patience)
                async with ask(method, headers=sent, data=body or None) as response:
                    while arriving.size <= limits.PAGE_BYTES and (chunk := await response.content.readany()):
                        arriving.add(chunk)
                if arriving.size > limits.PAGE_BYTES:
                    return too_large(request, response.status)
                content = inflate(arriving.take(), response.headers.get("Content-Encoding", ""), limits.PAGE_BYTES)
        except _FAILURES as error:
            return _failure(error, request, patience)
        if len(content) > limits.PAGE_BYTES:
            return too_large(request, response.status)
        return Relayed(response.status, response.headers, content)

    async def _asker(
        self, request: Fetch, patience: float
    ) -> Callable[..., AbstractAsyncContextManager[aiohttp.ClientResponse]]:
        """The one way out to the network. It takes a method, headers and data."""
        proxy = self._network.proxy_for(request.url)
        session = await self._session_for(request, proxied=bool(proxy))
        return functools.partial(
            session.request,
            url=URL(request.url, encoded=True),
            allow_redirects=False,
            proxy=proxy,
            ssl=False if request.settings.insecure else self._network.tls or True,
            timeout=_timeouts(patience),
            middlewares=(_ask_once,) if request.delay or request.kind is Kind.ROBOTS else None,
        )

    async def _download(
        self, request: Fetch, patience: float, arriving: Arriving, started: float
    ) -> aiohttp.ClientResponse | Answered:
        """The response whose body is now in `arriving`, or the outcome if no body is wanted."""
        headers = self._headers(request.settings, request.validators)
        ask = await self._asker(request, patience)
        async with asyncio.timeout(3 * patience) as deadline, ask("GET", headers=headers) as response:
            if not response.content.is_eof():
                deadline.reschedule(asyncio.get_running_loop().time() + 3 * patience)
            return await _read(request, response, arriving, started) or response

    def _unpack(
        self, request: Fetch, response: aiohttp.ClientResponse, arriving: Arriving, latency: float
    ) -> Fetched | Answered:
        status, headers, limit = response.status, response.headers, SIZE_LIMITS[request.kind]
        body = inflate(arriving.take(), headers.get("Content-Encoding", ""), limit)
        if request.kind is Kind.ROBOTS:
            whole_lines = body if len(body) <= limit else body[: body.rfind(b"\n", 0, limit) + 1]
            return request.answer(Result.OK, robots=whole_lines, http_status=status)
        if len(body) > limit:
            return too_large(request, status)
        bare_type, media, charset = read_content_type(request.url, headers.get("Content-Type", ""))
        if request.kind is Kind.PAGE and not bare_type and media is Media.HTML and b"<" not in body[:64].lstrip()[:4]:
            detail = "no Content-Type"
            return request.answer(Result.SKIPPED, reason=Reason.NOT_A_PAGE, detail=detail, http_status=status)
        unproven = _ends_with_connection(response) and "Content-Encoding" not in headers
        if unproven and media is not Media.MARKDOWN and self._endings.is_cut_off(request.url, body):
            raise aiohttp.ClientPayloadError
        self._bodies.handed_on(len(body))
        validators = validators_in(headers)
        return Fetched(request.job, request, body, media or Media.HTML, charset, status, latency, validators)

    async def _session_for(self, request: Fetch, proxied: bool) -> aiohttp.ClientSession:
        """Each permit has connections of its own, so that none is reused by a request that could not have made it."""
        guard, host = self._network.guard, host_of(request.url)
        permit = await guard.permit(host, request.settings.named_by_user)
        if proxied:
            await guard.check(host, permit)
            permit = ANYWHERE  # the connection goes to the proxy, which is exempt
        if permit not in self._sessions:
            self._sessions[permit] = _new_session(permit)
        return self._sessions[permit]

    def _headers(self, settings: FetchSettings, validators: Validators | None) -> CIMultiDict[str]:
        headers = self._usual_headers(settings)
        if validators:
            headers = headers.copy()
            headers.update(conditions(validators))
        return headers

    def _headers_for(self, settings: FetchSettings) -> CIMultiDict[str]:
        headers = CIMultiDict(
            {"User-Agent": settings.user_agent, "Accept": _ACCEPT, "Accept-Encoding": ACCEPT_ENCODING}
        )
        if settings.credentials:
            headers.update(self._unseal(settings.credentials))
        return headers


def _new_session(permit: Permit) -> aiohttp.ClientSession:
    connector = aiohttp.TCPConnector(
        limit=0,
        keepalive_timeout=min(15, open_file_limit() / 2000),  # idle sockets to ended sites count too
        resolver=Resolver(),
        ttl_dns_cache=60,
        socket_factory=functools.partial(guarded_socket, permit),
    )
    return aiohttp.ClientSession(
        connector=connector,
        cookie_jar=aiohttp.DummyCookieJar(),
        auto_decompress=False,
        read_bufsize=limits.MIB,
        max_line_size=_HEADER_BYTES,
        max_field_size=_HEADER_BYTES,
        max_headers=1024,
    )


async def _ask_once(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """aiohttp repeats a dropped request at once, which mends a stale connection but would break a Crawl-delay."""
    try:
        return await send(request)
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        if isinstance(error, aiohttp.ClientConnectorError):
            raise
        raise aiohttp.ClientConnectionError from error


@functools.lru_cache(maxsize=256)
def _timeouts(patience: float) -> aiohttp.ClientTimeout:
    return aiohttp.ClientTimeout(connect=patience, sock_read=patience)


async def _read(request: Fetch, response: aiohttp.ClientResponse, body: Arriving, started: float) -> Answered | None:
    """Fills `body`, unless the answer shows its outcome sooner."""
    status, headers = response.status, response.headers
    if not 200 <= status < 300:
        return unsuccessful(request, status, headers, time.monotonic() - started)
    bare_type, media, _ = read_content_type(request.url, headers.get("Content-Type", ""))
    if request.kind is Kind.PAGE and media is None:
        return request.answer(Result.SKIPPED, reason=Reason.NOT_A_PAGE, detail=bare_type, http_status=status)
    if status == 206:
        raise BrokenBodyError("only a part of the body (HTTP 206)")
    limit, is_robots = SIZE_LIMITS[request.kind], request.kind is Kind.ROBOTS
    if not is_robots and (response.content_length or 0) > limit:
        return too_large(request, status)
    protocol = response.connection.protocol if response.connection else None
    while body.size <= limit and (chunk := await response.content.readany()):
        body.add(chunk)
    if body.size > limit:
        return None if is_robots else too_large(request, status)
    # aiohttp ends such a body quietly even when the connection was reset.
    if _ends_with_connection(response) and protocol is not None and isinstance(protocol.exception(), OSError):
        raise aiohttp.ClientPayloadError
    return None


def _ends_with_connection(response: aiohttp.ClientResponse) -> bool:
    headers = response.headers
    return "Content-Length" not in headers and "Transfer-Encoding" not in headers and response.status != 204


def _failure(error: Exception, request: Fetch, patience: float) -> Answered:
    result, reason, detail = _diagnose(error, request, patience)
    return request.answer(result, reason=reason, detail=detail.encode(errors="replace").decode())


def _diagnose(error: Exception, request: Fetch, patience: float) -> tuple[Result, Reason, str]:
    """Names the cause in words of our own: the library's may quote a proxy's password."""
    match error:
        case (AddressRefused() as refused) | aiohttp.ClientConnectorError(os_error=AddressRefused() as refused):
            return Result.FAILED, Reason.PRIVATE_ADDRESS, refused.detail
        case NoRoomError():
            return Result.RETRY, Reason.NETWORK, str(error)
        case SealError():
            return Result.FAILED, Reason.NETWORK, str(error)
        case aiohttp.ConnectionTimeoutError():
            return Result.RETRY, Reason.TIMEOUT, f"no connection within {patience:g} s"
        case aiohttp.ServerTimeoutError():
            return Result.RETRY, Reason.TIMEOUT, f"no data for {patience:g} s"
        case TimeoutError():
            return Result.FAILED, Reason.TIMEOUT, f"the answer was not complete within the limit of {3 * patience:g} s"
        case aiohttp.ClientConnectorCertificateError(certificate_error=ssl.SSLCertVerificationError() as cause):
            return Result.FAILED, Reason.TLS, f"its TLS certificate is not trusted: {cause.verify_message.rstrip('.')}"
        case aiohttp.ClientSSLError() if "WRONG_VERSION_NUMBER" in str(error) or "RECORD_LAYER" in str(error):
            return Result.FAILED, Reason.NETWORK, "the server does not speak TLS, so the URL may need http://"
        case aiohttp.ClientSSLError():
            return Result.RETRY, Reason.NETWORK, "the TLS handshake failed"
        case aiohttp.ClientConnectorDNSError():
            typo = error.os_error.errno == socket.EAI_NONAME and request.kind is Kind.ROBOTS
            return Result.FAILED if typo else Result.RETRY, Reason.NETWORK, f"the name {error.host} was not found"
        case aiohttp.ClientConnectorError():
            cause_text = os.strerror(error.errno).lower() if error.errno else "connection failed"
            through = " by the proxy" if isinstance(error, aiohttp.ClientProxyConnectionError) else ""
            return Result.RETRY, Reason.NETWORK, cause_text + through
        case aiohttp.ClientHttpProxyError():
            result = Result.RETRY if error.status >= 500 else Result.FAILED
            return result, Reason.NETWORK, f"the proxy answered HTTP {error.status}"
        case aiohttp.ClientResponseError():
            return Result.RETRY, Reason.BAD_ANSWER, "an answer that is not valid HTTP"
        case aiohttp.ClientPayloadError():
            return Result.RETRY, Reason.NETWORK, "a body that was cut off"
        case BrokenBodyError():
            return Result.RETRY, Reason.BAD_ANSWER, str(error)
        case aiohttp.InvalidURL():
            return Result.FAILED, Reason.NETWORK, "a URL that cannot be requested"
        case ValueError():
            return Result.FAILED, Reason.NETWORK, f"the request could not be made: {error}"
    return Result.RETRY, Reason.NETWORK, "the connection was lost"
