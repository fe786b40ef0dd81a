"""A converter's workers, with each body timed."""

import time
from collections.abc import Callable

from sitemill.converter.pool import WorkerPool
from sitemill.converter.wire import Reply, Task


class MeasuredPool(WorkerPool):
    def __init__(self, size: int, observe: Callable[[float], None]) -> None:
        super().__init__(size)
        self._observe = observe

    def submit(self, task: Task, body: bytes, on_reply: Callable[[Reply], None]) -> None:
        queued = time.monotonic()

        def timed(reply: Reply) -> None:
            self._observe(time.monotonic() - queued)
            on_reply(reply)

        super().submit(task, body, timed)
