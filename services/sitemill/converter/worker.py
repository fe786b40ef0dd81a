"""A worker process: reads bodies from standard input and answers each in turn, until the pipe closes."""

import gc
import signal
import sys
from collections.abc import Callable

from sitemill.converter.custom_renderer import install_renderer
from sitemill.converter.document import Redirect, read_page
from sitemill.converter.draft import one_line
from sitemill.converter.wire import RENDERER_SIZE, REPLY_SIZE, TASK_SIZES, Reply, Task, decode_task, encode
from sitemill_shared.errors import ConversionError
from sitemill_shared.limits import MIB
from sitemill_shared.messages import Kind, Result
from sitemill_shared.pages import Page, encode_page
from sitemill_shared.reasons import Reason

_DETAIL_LENGTH = 400


def answer(task: Task, body: bytes) -> Reply:
    if task.kind is Kind.SITEMAP:
        from sitemill.converter.sitemaps import read_sitemap  # many crawls never need lxml

        return read_sitemap(body, task.url)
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
    gc.freeze()
    gc.set_threshold(20_000)  # a page makes many short-lived objects, and no cycles
    size = tasks.read(RENDERER_SIZE.size)
    if len(size) < RENDERER_SIZE.size:
        return
    renderer = tasks.read(RENDERER_SIZE.unpack(size)[0])
    frame = b""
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
        try:
            if renderer:  # with a page at hand, so that a failure has a reply to travel in
                install_renderer(renderer)
                renderer = b""
            frame = encode(answer(task, body))
        except Exception as error:
            detail = one_line(str(error)) if isinstance(error, ConversionError) else ascii(error)
            frame = encode(Reply(Result.FAILED, Reason.CONVERSION_ERROR, detail[:_DETAIL_LENGTH]))
        del body
        if body_size > MIB:
            _release_memory()


def _die_after(seconds: float) -> None:
    """Has the system end this process after so much more processor time, even in the middle of a C call."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)


def _release_memory() -> None:
    """Hands back what a large page left behind, which glibc would keep."""
    if sys.platform == "linux":
        import ctypes

        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)


if __name__ == "__main__":
    serve(answer)
