"""Runs the user's hooks on the event loop."""

import asyncio
import inspect
import time

from sitemill_shared.hooks import HookError, Hooks
from sitemill_shared.logs import Log

_SLOW_SECONDS = 0.005


class HookCaller:
    """With `halting`, no hook is called again once one has failed: each call then raises that same `failure`."""

    def __init__(self, hooks: Hooks, log: Log, *, halting: bool = False) -> None:
        self.hooks = hooks
        self.failure: HookError | None = None
        self._log = log
        self._halting = halting
        self._turn = asyncio.Lock()

    async def call(self, name: str, event: object, url: str = "") -> None:
        """Raises `HookError`. Async hooks run side by side, and slow plain ones let the loop work in between."""
        try:
            async with self._turn:
                if self.failure:
                    raise self.failure
                started = time.monotonic()
                outcome = getattr(self.hooks, name)(event)
                if not inspect.isawaitable(outcome):
                    if time.monotonic() - started > _SLOW_SECONDS:
                        await asyncio.sleep(0)
                    return
            await outcome
        except BaseException as error:
            task = asyncio.current_task()
            stopped = isinstance(error, asyncio.CancelledError) and task and task.cancelling()
            if stopped or error is self.failure or isinstance(error, KeyboardInterrupt | GeneratorExit):
                raise
            if not self._halting:  # only the job's result goes on, and that has no traceback
                self._log.error("hook failed", hook=name, url=url, exc_info=error)
            said = ": ".join(filter(None, (type(error).__name__, str(error))))
            raise self.fault(name, url, f"raised {said}") from error

    def fault(self, name: str, url: str, problem: str) -> HookError:
        """The error to raise for what a hook has done."""
        error = HookError(f"The hook {name}{url and f', called for {url},'} {problem}")
        if self._halting:
            self.failure = self.failure or error
        return error
