"""Renders log events as plain structlog lines; structlog is imported only when the first line is due."""

import functools
import logging
import time
from collections.abc import Callable, Mapping
from typing import Any

from sitemill.cli.terminal import printable
from sitemill_shared.logs import Log


def log_line(level: int, event: str, fields: Mapping[str, object]) -> str:
    entry: dict[str, object] = {
        "timestamp": time.strftime("%H:%M:%S"),
        "level": logging.getLevelName(level).lower(),
        "event": printable(event),
    }
    for name, value in fields.items():
        entry.setdefault(name, value if isinstance(value, int | float) else printable(value))
    return _renderer()(None, "", entry)


@functools.cache
def _renderer() -> Callable[[Any, str, dict[str, object]], str]:
    from structlog.dev import ConsoleRenderer

    return ConsoleRenderer(colors=False, sort_keys=False, pad_event_to=0, pad_level=False)


class LibraryLogs(logging.Handler):
    """Shows what asyncio and aiohttp log as one verbose line each; left alone, they print tracebacks."""

    def __init__(self, log: Log) -> None:
        super().__init__()
        self._log = log

    def emit(self, record: logging.LogRecord) -> None:
        cause = {"error": record.exc_info[1]} if record.exc_info else {}
        self._log.debug(record.getMessage().partition("\n")[0], logger=record.name, **cause)
