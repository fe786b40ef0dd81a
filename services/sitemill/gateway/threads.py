"""Runs the store's blocking calls beside the event loop."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
R = TypeVar("R")

_AT_ONCE = 8  # for one request, so that a long list leaves threads for others
_threads = ThreadPoolExecutor(4 * _AT_ONCE, "sitemill-gateway")


async def blocking(call: Callable[P, R], *arguments: P.args, **keywords: P.kwargs) -> R:
    return await asyncio.wrap_future(_threads.submit(call, *arguments, **keywords))


async def for_each(work: Callable[[T], Awaitable[R]], items: Iterable[T]) -> list[R]:
    """The results in order. After an error nothing more is begun, and it is raised once nothing is under way."""
    waiting = enumerate(items)
    results: dict[int, R] = {}
    errors: list[Exception] = []

    async def take_turns() -> None:
        while not errors and (turn := next(waiting, None)):
            try:
                results[turn[0]] = await work(turn[1])
            except Exception as error:
                errors.append(error)

    await asyncio.gather(*(take_turns() for _ in range(_AT_ONCE)))
    if errors:
        raise errors[0]
    return [results[position] for position in range(len(results))]
