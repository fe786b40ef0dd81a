"""Keeps a public site from steering the crawler to the addresses behind it."""

import asyncio
import errno
import socket
import time
from collections.abc import Sequence
from ipaddress import ip_address
from typing import Any

from sitemill.fetcher.addresses import ANYWHERE, Permit, Range, cluster_permit, scope_permit
from sitemill.fetcher.lookup import Resolver

_LOOKUP_SECONDS = 5
_MEMORY_SECONDS = 60


class AddressRefused(OSError):
    """An `OSError`, so that a connector goes on to the host's next address."""

    def __init__(self, detail: str) -> None:
        # One text for all: of several failed connections, aiohttp keeps the error only if they read alike.
        super().__init__(errno.EACCES, "the address is refused")
        self.detail = detail


class Guard:
    """A driver asks for a request's permit, and then connects with `guarded_socket`, or calls `check` if a proxy will.

    A connection that was made under one permit must never serve a request under another.
    """

    def __init__(self, allowed_networks: Sequence[Range] | None) -> None:
        self._cluster = None if allowed_networks is None else cluster_permit(allowed_networks)
        self._lookups: dict[str, asyncio.Task[list[str]]] = {}
        self._resolver = Resolver()
        self._forget_at = 0.0
        self._inherited: dict[tuple[str, tuple[str, ...]], Permit] = {}

    async def permit(self, host: str, named_by_user: tuple[str, ...]) -> Permit:
        if self._cluster:
            return self._cluster
        if host in named_by_user:
            return ANYWHERE
        if permit := self._inherited.get((host, named_by_user)):
            return permit
        found = dict(zip(named_by_user, await asyncio.gather(*map(self._addresses, named_by_user)), strict=True))
        return self._inherited.setdefault((host, named_by_user), scope_permit(host, found))

    async def check(self, host: str, permit: Permit) -> None:
        """Raises `AddressRefused` for any address of a host, as a proxy may pick any. A name unknown here passes."""
        if permit is not ANYWHERE:
            for address in await self._addresses(host):
                _require(permit, address)

    async def _addresses(self, host: str) -> list[str]:
        if (now := time.monotonic()) > self._forget_at:
            self._lookups, self._forget_at = {}, now + _MEMORY_SECONDS
        if host not in self._lookups:
            self._lookups[host] = asyncio.create_task(_look_up(host, self._resolver))
        return await asyncio.shield(self._lookups[host])


def guarded_socket(permit: Permit, address_info: tuple[Any, ...]) -> socket.socket:
    """A socket for one entry of `getaddrinfo`. The address judged is the one connected to, whatever DNS says later."""
    family, kind, protocol, _, address = address_info
    _require(permit, address[0])
    return socket.socket(family, kind, protocol)


def _require(permit: Permit, address: str) -> None:
    if refusal := permit.refusal(address):
        raise AddressRefused(refusal)


async def _look_up(host: str, resolver: Resolver) -> list[str]:
    if f".{host}".rstrip(".").endswith(".localhost"):  # RFC 6761: loopback, even where this machine does not know it
        return ["127.0.0.1"]
    try:
        return [str(ip_address(host))]
    except ValueError:
        pass
    try:
        async with asyncio.timeout(_LOOKUP_SECONDS):
            entries = await resolver.resolve(host)
    except (OSError, UnicodeError):
        return []
    return [entry["host"] for entry in entries]
