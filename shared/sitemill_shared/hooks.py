"""The five hooks, the events that they are given, and how a module of them is found."""

import importlib
import importlib.machinery
import importlib.util
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import ClassVar, Final

from sitemill_shared import values
from sitemill_shared.errors import OptionError, SitemillError
from sitemill_shared.results import Result
from sitemill_shared.urls import FOLDER_ORIGIN, public_url


class HookError(SitemillError):
    """A hook has stopped the crawl. If it did so by raising, that exception is the `__cause__`."""


class _Event:
    """Refuses a wrong assignment at once, so that the traceback ends at the hook's own line."""

    __slots__ = ()
    _changeable: ClassVar[dict[str, type | tuple[type, ...]]]

    def __setattr__(self, name: str, value: object) -> None:
        if kinds := self._changeable.get(name):
            if not isinstance(value, kinds):
                expected = (kinds[0] if isinstance(kinds, tuple) else kinds).__name__
                raise TypeError(f"{type(self).__name__}.{name} must be a {expected}, not {type(value).__name__}")
        elif hasattr(self, name) or name not in self.__slots__:
            raise AttributeError(f"{type(self).__name__}.{name} cannot be set; only {', '.join(self._changeable)} can")
        object.__setattr__(self, name, value)


@dataclass(slots=True)
class UrlEvent(_Event):
    """For `on_url`, before a page is fetched."""

    _changeable: ClassVar = {"skip": bool}
    url: Final[str]
    skip: bool = False


@dataclass(slots=True)
class HtmlEvent(_Event):
    """For `on_html`, before a page is converted."""

    _changeable: ClassVar = {"html": str}
    url: Final[str]
    origin: Final[str]
    html: str


@dataclass(slots=True)
class PageMetadata(_Event):
    _changeable: ClassVar = {
        **dict.fromkeys(("title", "description", "author"), str),
        **dict.fromkeys(("keywords", "links"), (list, tuple)),
    }
    title: str = ""
    description: str = ""
    keywords: list[str] = field(default_factory=list)
    author: str = ""
    links: list[str] = field(default_factory=list)
    """What the crawl may follow from this page."""


@dataclass(slots=True)
class PageEvent(_Event):
    """For `on_page`, after a page is converted."""

    _changeable: ClassVar = {"title": str, "metadata": PageMetadata}
    url: Final[str]
    origin: Final[str]
    html: Final[str]
    """As `on_html` left it; empty for a Markdown answer."""
    title: str
    metadata: PageMetadata


@dataclass(slots=True)
class DoneEvent(_Event):
    """For `on_done`, after the last page."""

    _changeable: ClassVar = {"results": (list, tuple)}
    results: list[Result]
    """The pages to publish, in the order of llms.txt."""


@dataclass(slots=True)
class ContentEvent(_Event):
    """For `on_content`, before a page is written."""

    _changeable: ClassVar = {"content": str, "path": str}
    url: Final[str]
    title: Final[str]
    content: str
    """The finished Markdown, without front matter."""
    path: str
    """The page's file within the output."""


@dataclass(frozen=True, kw_only=True)
class Hooks:
    """Each is a plain or an async function. What it returns is ignored."""

    on_url: Callable[[UrlEvent], object] | None = None
    on_html: Callable[[HtmlEvent], object] | None = None
    on_page: Callable[[PageEvent], object] | None = None
    on_done: Callable[[DoneEvent], object] | None = None
    on_content: Callable[[ContentEvent], object] | None = None

    def __post_init__(self) -> None:
        for name in NAMES:
            hook = getattr(self, name)
            lazy = inspect.isgeneratorfunction(hook) or inspect.isasyncgenfunction(hook)
            if hook is not None and (lazy or not callable(hook)):
                found = "generator" if lazy else type(hook).__name__
                raise OptionError(name, f"expected a plain or async function that takes the event, got a {found}")

    def __bool__(self) -> bool:
        return any(getattr(self, name) is not None for name in NAMES)


NAMES = tuple(each.name for each in fields(Hooks))
NO_HOOKS = Hooks()


def hook_url(key: str, origin: str | None) -> str:
    """The `url` of the three events around a fetch: the address that is asked, or a folder's page's public one."""
    return public_url(key, origin) if key.startswith(f"{FOLDER_ORIGIN}/") else key


def load_hooks(module: str, folder: str | None = None) -> Hooks:
    """The functions of a module that lies in `folder` or is installed. Raises `OptionError` or `HookError`."""
    name = module.removesuffix(".py")
    if not all(part.isidentifier() for part in name.split(".")):
        raise OptionError("hooks", f"expected a module's name, such as 'my_hooks' for my_hooks.py, got {module!r}")
    importlib.invalidate_caches()
    if folder and importlib.machinery.PathFinder.find_spec(name.partition(".")[0], [folder]):
        sys.path.append(folder)  # last, so that no file in it can stand in for a library; the module's siblings load
    try:
        members = vars(_import(name, folder))
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
            place = f"in {folder} or " if folder else ""
            raise OptionError("hooks", f"there is no module {name!r} {place}among the installed ones") from None
        raise HookError(f"The hooks in {name} could not be loaded: {type(error).__name__}: {error}") from error
    for member, value in members.items():
        spelt_alike = member.lower().replace("_", "") in {hook.replace("_", "") for hook in NAMES}
        if member not in NAMES and callable(value) and (member.startswith("on_") or spelt_alike):
            raise OptionError("hooks", f"{name}.{member} is no hook; did you mean {values.nearest(member, NAMES)!r}?")
    if not (hooks := Hooks(**{hook: members.get(hook) for hook in NAMES})):
        raise OptionError("hooks", f"{name} has none of the functions {', '.join(NAMES)}")
    return hooks


def _import(name: str, folder: str | None) -> object:
    """A file in the folder comes before an installed module of the same name."""
    spec = importlib.machinery.PathFinder.find_spec(name, [folder]) if folder and "." not in name else None
    if not (spec and spec.loader and spec.origin):
        return importlib.import_module(name)
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(name, module)
    spec.loader.exec_module(module)
    return module
