"""Shares bodies out among worker processes, so that a slow or fatal page costs only itself."""

import asyncio
import signal
import sys
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from operator import attrgetter

from sitemill.converter.custom_renderer import pack_renderer
from sitemill.converter.process import PIPE_BYTES, WORKER_MODULE, WorkerProcess
from sitemill.converter.wire import RENDERER_SIZE, TASK_SIZES, Reply, Task, encode
from sitemill_shared.errors import ConversionError
from sitemill_shared.messages import Result
from sitemill_shared.reasons import Reason

_TICK = 0.05
_SLOW_SECONDS = 0.2
_PAGE_WEIGHT = 8192  # what a page costs besides its bytes
_FAILED_STARTS = 3
_HEAVY = 2 * PIPE_BYTES
_HEAVY_TOGETHER = 8 * PIPE_BYTES
"""A tree takes many times its page's size, so heavy pages are converted side by side only up to this sum."""

# A worker ends itself once a page has used its processor time, which a busy or frozen machine does not use up.
# The pool's own clock is for a worker that hangs, and for Windows, which has no such timer.
if sys.platform == "win32":
    _OUT_OF_TIME, _PATIENCE = None, 2
else:
    _OUT_OF_TIME, _PATIENCE = -signal.SIGPROF, 6


@dataclass(slots=True, eq=False)
class _Order:
    """A body on its way to an answer. It may be with two workers at once; the first reply counts."""

    task: Task
    body: bytes
    weight: int
    on_reply: Callable[[Reply], None] | None
    crashed: bool = False

    def settle(self, reply: Reply) -> None:
        on_reply, self.on_reply, self.body = self.on_reply, None, b""
        if on_reply:
            on_reply(reply)


@dataclass(slots=True, eq=False)
class _Worker:
    process: WorkerProcess
    orders: deque[_Order] = field(default_factory=deque)
    """Sent and unanswered. The first is the one at work."""
    load: int = 0
    seconds: float = 0.0
    """Spent on the first order. It is counted in ticks, so it stands still while this process does."""
    relieved: bool = False
    """The orders behind the first have been offered to other workers."""
    overdue: bool = False


class WorkerPool:
    """A fixed number of workers, each kept a batch ahead and replaced when it dies."""

    def __init__(self, size: int, module: str = WORKER_MODULE, *, renderer: type | None = None) -> None:
        """`renderer` is a `MarkdownConverter` subclass, for the tasks that ask for markdownify."""
        self._renderer = pack_renderer(renderer) if renderer else b""
        self._size = size
        self._module = module
        self._workers: list[_Worker] = []
        self._waiting: deque[_Order] = deque()
        self._exited: deque[_Worker] = deque()
        self._changed = asyncio.Event()
        self._failed_starts = 0
        self._backlog = 0

    def backlog(self) -> int:
        """The bytes of the bodies that have no reply yet."""
        return self._backlog

    @property
    def pids(self) -> list[int]:
        return [worker.process.pid for worker in self._workers]

    def start(self) -> None:
        """Starts the processes and returns at once. It needs no event loop."""
        while len(self._workers) < self._size:
            self._workers.append(_Worker(WorkerProcess(self._module)))

    def close(self) -> None:
        """Ends the processes. Bodies still unanswered stay so."""
        workers, self._workers = self._workers, []
        for worker in workers:
            worker.process.kill()
        for worker in workers:
            worker.process.end()

    def submit(self, task: Task, body: bytes, on_reply: Callable[[Reply], None]) -> None:
        """Queues a body. `on_reply` is called exactly once, on the loop that runs `serve`."""
        size = len(body)

        def settled(reply: Reply) -> None:
            self._backlog -= size
            on_reply(reply)

        self._backlog += size
        self._waiting.append(_Order(task, body, size + _PAGE_WEIGHT, settled))
        self._changed.set()

    async def serve(self) -> None:
        """Feeds the workers until it is cancelled. Raises `ConversionError` if they cannot start."""
        self.start()
        self._tick_later()
        try:
            for worker in self._workers:
                await self._connect(worker)
            while True:
                await self._changed.wait()
                self._changed.clear()
                while self._exited:
                    await self._replace(self._exited.popleft())
                self._feed()
        finally:
            self._timer.cancel()
            for worker in self._workers:
                worker.process.disconnect()

    async def _connect(self, worker: _Worker) -> None:
        await worker.process.connect(partial(self._on_replies, worker), partial(self._on_exit, worker))
        worker.process.send([RENDERER_SIZE.pack(len(self._renderer)) + self._renderer])

    def _feed(self) -> None:
        """Tops up the workers whose pipes are half empty, least loaded first, with one write each."""
        batches: dict[_Worker, list[bytes]] = {
            worker: []
            for worker in self._workers
            if worker.process.ready and worker.load < PIPE_BYTES // 2 and worker.seconds < _SLOW_SECONDS
        }
        passed_over = []
        while batches and self._waiting:
            worker = min(batches, key=attrgetter("load"))
            if worker.load >= PIPE_BYTES:
                break
            order = self._waiting.popleft()
            if order.on_reply and order.weight > _HEAVY and not self._can_bear(order):
                passed_over.append(order)
            elif order.on_reply:
                head = encode(order.task)
                batches[worker] += (TASK_SIZES.pack(len(head), len(order.body)) + head, order.body)
                worker.orders.append(order)
                worker.load += order.weight
        self._waiting.extendleft(reversed(passed_over))
        for worker, batch in batches.items():
            if batch:
                worker.process.send(batch)

    def _can_bear(self, heavy: _Order) -> bool:
        others = sum(order.weight for worker in self._workers for order in worker.orders if order.weight > _HEAVY)
        return not others or others + heavy.weight <= _HEAVY_TOGETHER

    def _on_replies(self, worker: _Worker, replies: list[Reply]) -> None:
        self._failed_starts = 0
        worker.seconds, worker.relieved, worker.overdue = 0.0, False, False
        for reply in replies:
            order = worker.orders.popleft()
            worker.load -= order.weight
            order.settle(reply)
        if self._waiting and worker.load < PIPE_BYTES // 2:
            self._changed.set()

    def _on_exit(self, worker: _Worker) -> None:
        self._exited.append(worker)
        self._changed.set()

    async def _replace(self, worker: _Worker) -> None:
        if worker not in self._workers:
            return
        worker.process.disconnect()
        code = worker.process.end()
        if not worker.process.ready:
            self._failed_starts += 1
            if self._failed_starts >= _FAILED_STARTS * self._size:
                raise ConversionError(
                    f"the converter's workers cannot start (exit code {code}); "
                    f"`{sys.executable} -m {self._module}` shows why"
                )
        if worker.orders:
            self._blame(worker.orders[0], code, worker.overdue)
        self._waiting.extendleft(reversed(worker.orders))
        fresh = self._workers[self._workers.index(worker)] = _Worker(WorkerProcess(self._module))
        await self._connect(fresh)

    def _blame(self, order: _Order, code: int, overdue: bool) -> None:
        """Fails the page that was at work. One crash may have come from outside, so that takes two."""
        if overdue or code == _OUT_OF_TIME:
            order.settle(Reply(Result.FAILED, Reason.CONVERSION_TIMEOUT, f"took over {order.task.seconds:g} s"))
        elif order.crashed:
            order.settle(Reply(Result.FAILED, Reason.CONVERSION_ERROR, f"its worker died twice (exit code {code})"))
        order.crashed = True

    def _tick_later(self) -> None:
        self._timer = asyncio.get_running_loop().call_later(_TICK, self._tick)

    def _tick(self) -> None:
        self._tick_later()
        someone_is_free = any(worker.process.ready and not worker.orders for worker in self._workers)
        for worker in self._workers:
            if not worker.orders:
                continue
            worker.seconds += _TICK
            if worker.seconds >= worker.orders[0].task.seconds * _PATIENCE:
                worker.overdue = True
                worker.process.kill()
            elif worker.seconds >= _SLOW_SECONDS and someone_is_free and not worker.relieved:
                worker.relieved = True
                self._waiting.extend(islice(worker.orders, 1, None))
                self._changed.set()
