"""Looks names up on threads that nobody waits for, so that a silent name server cannot hold up Ctrl-C."""

import asyncio
import socket
import threading
from concurrent.futures import Future
from typing import Any

from aiohttp.abc import AbstractResolver, ResolveResult

_AT_ONCE = 8  # each thread's stack counts against a limit on address space


class Resolver(AbstractResolver):
    """The system's resolver. The event loop's own way to it joins its threads on closing."""

    def __init__(self) -> None:
        self._turns = asyncio.Semaphore(_AT_ONCE)

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        found: Future[list[Any]] = Future()
        found.set_running_or_notify_cancel()

        def ask() -> None:
            try:
                found.set_result(socket.getaddrinfo(host, port, family, socket.SOCK_STREAM))
            except Exception as error:
                found.set_exception(error)

        async with self._turns:
            threading.Thread(target=ask, daemon=True).start()
            entries = await asyncio.wrap_future(found)
        numeric = socket.AI_NUMERICHOST | socket.AI_NUMERICSERV
        return [
            ResolveResult(hostname=host, host=address[0], port=port, family=kind, proto=protocol, flags=numeric)
            for kind, _, protocol, _, address in entries
        ]

    async def close(self) -> None:
        pass
