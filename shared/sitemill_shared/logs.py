"""Structured log events, bound to a job, host or URL and handed to whoever runs the services."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

Sink = Callable[[int, str, Mapping[str, object]], None]
"""Takes a `logging` level, an event and its fields."""


def _discard(level: int, event: str, fields: Mapping[str, object]) -> None:
    pass


@dataclass(frozen=True)
class Log:
    """Passes events to a sink, so that services need no logging library and a quiet run imports none."""

    sink: Sink = _discard
    fields: Mapping[str, object] = field(default_factory=dict)

    def bind(self, **fields: object) -> "Log":
        return Log(self.sink, {**self.fields, **fields})

    def debug(self, event: str, **fields: object) -> None:
        """For `--verbose`: each retry and failure."""
        self.sink(logging.DEBUG, event, {**self.fields, **fields})

    def info(self, event: str, **fields: object) -> None:
        self.sink(logging.INFO, event, {**self.fields, **fields})

    def warning(self, event: str, **fields: object) -> None:
        self.sink(logging.WARNING, event, {**self.fields, **fields})

    def error(self, event: str, **fields: object) -> None:
        self.sink(logging.ERROR, event, {**self.fields, **fields})
