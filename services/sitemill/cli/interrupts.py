"""Lets SIGTERM end a command's coroutine as Ctrl-C does: by cancelling it, so that it cleans up."""

import asyncio
import signal
from collections.abc import Awaitable
from typing import TypeVar

from sitemill.runtime.loop import run

T = TypeVar("T")


def run_until_interrupted(work: Awaitable[T]) -> T:
    """Raises `KeyboardInterrupt` after either signal."""

    async def guarded() -> T:
        loop, task = asyncio.get_running_loop(), asyncio.ensure_future(work)
        earlier = signal.signal(signal.SIGTERM, lambda *_: loop.call_soon_threadsafe(task.cancel))
        try:
            return await task
        finally:
            signal.signal(signal.SIGTERM, earlier)

    try:
        return run(guarded())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None
