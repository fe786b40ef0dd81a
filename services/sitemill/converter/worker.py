"""A worker process: reads bodies from standard input and answers each in turn, until the pipe closes."""

import contextlib
import gc
import signal
import sys
from collections.abc import Callable

if __name__ == "__main__":
    gc.disable()  # the imports leave no garbage

from sitemill.converter.custom_renderer import install_renderer
from sitemill.converter.document import Redirect, read_page
from sitemill.converter.draft import one_line
from sitemill.converter.wire import RENDERER_SIZE, REPLY_SIZE, TASK_SIZES, Reply, Task, decode_task, encode
from sitemill_shared.errors import ConversionError
from sitemill_shared.limits import CONVERSION_BYTES, MIB
from sitemill_shared.messages import Kind, Result
from sitemill_shared.pages import Page, encode_page
from sitemill_shared.reasons import Reason

_DETAIL_LENGTH = 400
_PR_SET_PDEATHSIG = 1


def answer(task: Task, body: bytes) -> Reply:
    if task.kind is Kind.SITEMAP:
        from sitemill.converter.sitemaps import read_sitemap  # many crawls never need lxml

        return read_sitemap(body, task.url, task.settings.routes)
    reading = read_page(body, task.url, task.settings, task.media, task.charset)
    if isinstance(reading, Page):
        digest, record = encode_page(reading)
        return Reply(Result.OK, digest=digest, links=reading.links, record=record)
    if isinstance(reading, Redirect):
        return Reply(Result.REDIRECT, location=reading.location)
    return Reply(reading.result, reading.reason, reading.detail, links=reading.links)


def serve(answer: Callable[[Task, bytes], Reply]) -> None:
    tasks, replies = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr  # a stray print must not land among the replies
    if sys.platform != "win32":
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
    _die_with_parent()
    gc.freeze()
    gc.enable()
    gc.set_threshold(20_000)  # a page makes many short-lived objects, and no cycles
    size = tasks.read(RENDERER_SIZE.size)
    if len(size) < RENDERER_SIZE.size:
        return
    renderer = tasks.read(RENDERER_SIZE.unpack(size)[0])
    frame = b""
    bounded = not renderer  # there is no telling what a user's class needs
    allowed = 0
    while True:
        replies.write(REPLY_SIZE.pack(len(frame)) + frame)
        replies.flush()
        sizes = tasks.read(TASK_SIZES.size)
        if len(sizes) < TASK_SIZES.size:
            return
        task_size, body_size = TASK_SIZES.unpack(sizes)
        task = decode_task(tasks.read(task_size))
        _die_after(task.seconds)
        body = tasks.read(body_size)
        if bounded and allowed != (allowed := _memory_for(body_size)):
            _limit_memory(allowed)
        try:
            if renderer:  # with a page at hand, so that a failure has a reply to travel in
                install_renderer(renderer)
                renderer = b""
            frame = encode(answer(task, body))
        except MemoryError:
            frame = b""  # nothing can be made until the traceback has let go of the page
        except Exception as error:
            detail = one_line(str(error)) if isinstance(error, ConversionError) else ascii(error)
            frame = encode(Reply(Result.FAILED, Reason.CONVERSION_ERROR, detail[:_DETAIL_LENGTH]))
        del body
        if exhausted := not frame:
            detail = f"converting it takes more memory than there is; the limit is {_memory_for(body_size) // MIB} MiB"
            frame = encode(Reply(Result.FAILED, Reason.TOO_LARGE, detail))
        if exhausted or body_size > 2 * MIB:
            _release_memory()


def _die_after(seconds: float) -> None:
    """Has the system end this process after so much more processor time, even in the middle of a C call."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)


def _die_with_parent() -> None:
    """Elsewhere, a worker notices the closed pipe once its page is done or out of time."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL), 0, 0, 0)


def _memory_for(body_size: int) -> int:
    return min(CONVERSION_BYTES, (256 + 64 * (body_size // MIB)) * MIB)


def _limit_memory(size: int) -> None:
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError):  # the user's own limit is lower still
            resource.setrlimit(resource.RLIMIT_DATA, (size, resource.getrlimit(resource.RLIMIT_DATA)[1]))


def _release_memory() -> None:
    """Hands back what a large page left behind, which glibc would keep."""
    if sys.platform == "linux":
        import ctypes

        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)


if __name__ == "__main__":
    serve(answer)
