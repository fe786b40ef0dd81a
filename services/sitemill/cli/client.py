"""Speaks to the gateway that SITEMILL_GATEWAY names, and words all that can go wrong on the way."""

import asyncio
import hashlib
import os
import re
import time
import urllib.request
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from typing import Any, TypeVar

import aiohttp
import msgspec

from sitemill.cli.interrupts import run_until_interrupted
from sitemill.cli.parser import UsageError
from sitemill_shared import __version__
from sitemill_shared.api import Problem
from sitemill_shared.errors import OptionError, SitemillError
from sitemill_shared.logs import Log
from sitemill_shared.urls import authority_of, host_of, read_address

T = TypeVar("T")

_TIMEOUT = aiohttp.ClientTimeout(sock_connect=10, sock_read=60)
_RETRY_SECONDS = 0.5


class GatewayError(SitemillError):
    """The gateway refused a request, or did not answer it."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status

    @property
    def may_pass(self) -> bool:
        return self.status in (None, 429, 502, 503, 504)


def with_client(work: Callable[["Client"], Awaitable[T]]) -> T:
    """Runs a command's work. Raises `KeyboardInterrupt` after Ctrl-C or SIGTERM."""
    address = _address()
    headers = {"Authorization": f"Bearer {_token()}", "User-Agent": f"sitemill/{__version__}"}
    proxies = {} if urllib.request.proxy_bypass(host_of(f"{address}/")) else urllib.request.getproxies()
    proxy = proxies.get(address.partition(":")[0])  # aiohttp's `trust_env` would also send ~/.netrc's passwords

    async def connected() -> T:
        async with aiohttp.ClientSession(headers=headers, timeout=_TIMEOUT, proxy=proxy) as session:
            return await work(Client(session, address))

    return run_until_interrupted(connected())


def _address() -> str:
    given = os.environ.get("SITEMILL_GATEWAY", "").strip()
    if not given:
        raise UsageError("set SITEMILL_GATEWAY to the gateway's address, such as http://localhost:8080")
    try:
        address = read_address(given)
    except ValueError:
        address = ""
    if not address or "@" in authority_of(address) or re.search("[?#]", address):
        raise UsageError("SITEMILL_GATEWAY: expected an address such as http://localhost:8080, with no password")
    return address.rstrip("/")


def _token() -> str:
    token = os.environ.get("SITEMILL_TOKEN", "").strip()
    if not token or not token.isprintable():
        raise UsageError("set SITEMILL_TOKEN to the gateway's token, on one line")
    return token


class Client:
    def __init__(self, session: aiohttp.ClientSession, address: str) -> None:
        self.address = address
        self._session = session
        self._patience = 0.0
        self._log = Log()

    def be_patient(self, seconds: float, log: Log) -> None:
        """From now on, a read is tried again for this long while the gateway or its backends are away."""
        self._patience, self._log = seconds, log

    async def get(self, path: str, kind: type[T], **query: str | int | None) -> T:
        given = {name: value for name, value in query.items() if value is not None}
        return self._decode(await self._read(path, aiohttp.ClientResponse.read, params=given), kind)

    async def post(self, path: str, kind: type[T], body: object = None) -> T:
        """Is never repeated, since the first try may have been carried out."""
        try:
            data = None if body is None else msgspec.json.encode(body)
        except UnicodeEncodeError:
            raise UsageError("an argument is not valid UTF-8") from None
        headers = {"Content-Type": "application/json"}
        return self._decode(
            await self._ask("POST", path, aiohttp.ClientResponse.read, data=data, headers=headers), kind
        )

    async def download(self, path: str, destination: str) -> str:
        """Streams an answer into a file, and gives its SHA-256."""

        async def save(response: aiohttp.ClientResponse) -> str:
            digest = hashlib.sha256()
            with open(destination, "wb") as file:
                async for chunk in response.content.iter_any():
                    digest.update(chunk)
                    file.write(chunk)
            return digest.hexdigest()

        return await self._read(path, save)

    async def _read(self, path: str, take: Callable[[aiohttp.ClientResponse], Awaitable[T]], **more: Any) -> T:
        deadline = None
        while True:
            try:
                return await self._ask("GET", path, take, **more)
            except GatewayError as error:
                if not error.may_pass or not self._patience or (deadline and time.monotonic() > deadline):
                    raise
                if deadline is None:
                    deadline = time.monotonic() + self._patience
                    self._log.warning("waiting for the gateway", error=str(error))
            await asyncio.sleep(_RETRY_SECONDS)

    async def _ask(
        self, method: str, path: str, take: Callable[[aiohttp.ClientResponse], Awaitable[T]], **more: Any
    ) -> T:
        try:
            async with self._session.request(
                method, f"{self.address}/v1{path}", allow_redirects=False, **more
            ) as answer:
                if answer.status >= HTTPStatus.MULTIPLE_CHOICES:
                    raise self._refusal(answer.status, await answer.read())
                return await take(answer)
        except (aiohttp.ClientError, TimeoutError) as error:
            raise GatewayError(f"No answer from the gateway at {self.address}: {_cause(error)}.") from None

    def _refusal(self, status: int, body: bytes) -> SitemillError:
        if status == HTTPStatus.UNAUTHORIZED:
            return GatewayError(f"The gateway at {self.address} does not accept SITEMILL_TOKEN.", status)
        try:
            problem = msgspec.json.decode(body, type=Problem)
        except ValueError:
            return GatewayError(f"{self.address} answered HTTP {status}, and not as a gateway does.", status)
        if problem.field and problem.field != "body":
            return OptionError(problem.field, problem.error)
        return GatewayError(problem.error, status)

    def _decode(self, body: bytes, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(body, type=kind)
        except ValueError as error:
            hint = "check SITEMILL_GATEWAY, and that both run the same version"
            raise GatewayError(f"Cannot read the answer of {self.address} ({error}); {hint}.", HTTPStatus.OK) from None


def _cause(error: Exception) -> str:
    """Never the error's whole text, which may quote the request's headers."""
    match error:
        case TimeoutError():
            return "it timed out"
        case aiohttp.ClientConnectorCertificateError():
            return "its certificate is not trusted (see SSL_CERT_FILE)"
        case aiohttp.ClientSSLError():
            return "TLS failed; if it speaks plain HTTP, start SITEMILL_GATEWAY with http://"
        case aiohttp.ClientConnectorDNSError():
            return "its name was not found"
        case OSError(errno=int(number)):
            return os.strerror(number).lower()
    return "the connection broke"
