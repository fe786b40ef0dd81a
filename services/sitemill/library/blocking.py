"""Runs a coroutine to its end from plain code, also where an event loop already runs, as in a notebook."""

import asyncio
import concurrent.futures
from collections.abc import Coroutine
from typing import Any, TypeVar

from sitemill.runtime.loop import run

T = TypeVar("T")

_POLL_SECONDS = 0.05


def run_blocking(work: Coroutine[Any, Any, T]) -> T:
    """On Ctrl-C the coroutine is cancelled, and has cleaned up by the time the caller hears of it."""
    return _run_in_thread(work) if _loop_is_running() else run(work)


def _loop_is_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _run_in_thread(work: Coroutine[Any, Any, T]) -> T:
    stop: concurrent.futures.Future[None] = concurrent.futures.Future()

    async def until_stopped() -> T:
        task = asyncio.ensure_future(work)
        asyncio.wrap_future(stop).add_done_callback(lambda _: task.cancel())
        return await task

    caller = asyncio.current_task()
    cancellations = caller.cancelling() if caller else 0
    with concurrent.futures.ThreadPoolExecutor(1, "sitemill") as thread:
        try:
            outcome = thread.submit(run, until_stopped())
            while not concurrent.futures.wait([outcome], _POLL_SECONDS).done:
                # Under asyncio.run, Ctrl-C raises nothing here: it only marks the calling task as cancelled.
                if caller and caller.cancelling() > cancellations:
                    raise asyncio.CancelledError
        finally:
            stop.cancel()
    return outcome.result()
