"""The library's keywords: the declared options, and those that only Python can give."""

import functools
import inspect
import logging
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ParamSpec, Protocol, TypeVar

from sitemill_shared.errors import OptionError
from sitemill_shared.hooks import NAMES, Hooks
from sitemill_shared.logs import Log
from sitemill_shared.options import Options
from sitemill_shared.progress import Progress
from sitemill_shared.store import is_bucket

P = ParamSpec("P")
R = TypeVar("R")


class Logger(Protocol):
    """A `logging` or structlog logger."""

    def log(self, level: int, message: str, /) -> object: ...


@dataclass(frozen=True, kw_only=True)
class Keywords(Hooks, Options):
    on_progress: Callable[[Progress], object] | None = None
    logger: Logger | None = None

    def __post_init__(self) -> None:
        Options.__post_init__(self)
        Hooks.__post_init__(self)
        if not is_bucket(self.output):
            # The report reads from the output later, when the caller may be in another folder.
            object.__setattr__(self, "output", os.path.abspath(os.path.expanduser(self.output)))
        if self.on_progress and (not callable(self.on_progress) or inspect.iscoroutinefunction(self.on_progress)):
            raise OptionError("on_progress", "expected a plain function that takes a sitemill.Progress")
        if self.logger is not None and not hasattr(self.logger, "log"):
            raise OptionError("logger", "expected a logger, such as logging.getLogger('sitemill')")

    @property
    def hooks(self) -> Hooks:
        return Hooks(**{name: getattr(self, name) for name in NAMES})

    @property
    def log(self) -> Log:
        return Log() if self.logger is None else Log(functools.partial(_pass_on, self.logger))


def _pass_on(logger: Logger, level: int, event: str, fields: Mapping[str, object]) -> None:
    if not isinstance(logger, logging.Logger) or logger.isEnabledFor(level):
        shown = {name: value if isinstance(value, int | float) else str(value) for name, value in fields.items()}
        logger.log(level, " ".join([event, *(f"{name}={value!r}" for name, value in shown.items())]))


def takes(declaration: Callable[P, Keywords]) -> Callable[[Callable[[Keywords], R]], Callable[P, R]]:
    """Gives a function of `Keywords` that class's own parameters, for callers, type checkers and `help()` alike."""
    signature = inspect.signature(declaration)

    def read(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Keywords:
        if len(args) + ("urls" in kwargs) > 1:
            raise OptionError("urls", "give several URLs as one list, and every other option as a keyword")
        return Keywords.from_mapping({"urls": args[0], **kwargs} if args else kwargs)

    def decorate(function: Callable[[Keywords], R]) -> Callable[P, R]:
        body: Any = function

        def call(*args: Any, **kwargs: Any) -> Any:
            return body(read(args, kwargs))

        async def acall(*args: Any, **kwargs: Any) -> Any:
            return await body(read(args, kwargs))

        public: Any = functools.wraps(function)(acall if inspect.iscoroutinefunction(body) else call)
        public.__signature__ = signature.replace(return_annotation=inspect.signature(function).return_annotation)
        return public  # type: ignore[no-any-return]

    return decorate
