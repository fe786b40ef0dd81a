"""`sitemill.convert`: one page through the crawl's own converter."""

import inspect
from collections.abc import Callable
from typing import Any, ParamSpec, Protocol

from sitemill.converter.custom_renderer import rendering_with
from sitemill.converter.document import convert_document
from sitemill_shared import values
from sitemill_shared.errors import OptionError
from sitemill_shared.messages import ContentSettings
from sitemill_shared.options import DECLARED, Options

P = ParamSpec("P")


class _Keywords(ContentSettings, frozen=True):
    renderer: str | type = "turbohtml"  # type: ignore[assignment]


class Convert(Protocol[P]):
    def __call__(self, html: bytes | str, url: str | None = None, *args: P.args, **options: P.kwargs) -> str: ...


def convert_with(html: bytes | str, url: str | None, options: Options) -> str:
    if not isinstance(html, bytes | str):
        raise OptionError("html", f"expected the page as text or bytes, got {type(html).__name__}")
    try:
        address = None if url is None else values.web_address(url)
    except ValueError as error:
        raise OptionError("url", str(error)) from None
    with rendering_with(options.renderer_class):
        return convert_document(html, address, ContentSettings.of(options))


def _convert_taking(settings: Callable[P, ContentSettings]) -> Convert[P]:
    """Makes `convert`, with the fields of the settings as its keywords."""
    keywords = {name: each for name, each in inspect.signature(settings).parameters.items() if name in DECLARED}

    def convert(html: bytes | str, url: str | None = None, **options: Any) -> str:
        """Returns one page's Markdown. `url` is the page's address, which makes its relative links absolute.

        Bytes are decoded as a browser would. Raises `OptionError` or `ConversionError`.
        """
        for name in options.keys() - keywords.keys():
            raise OptionError(name, f"unknown option; did you mean {values.nearest(name, ['url', *keywords])!r}?")
        return convert_with(html, url, Options(**options))

    own = inspect.signature(convert)
    options = [keyword.replace(kind=keyword.KEYWORD_ONLY) for keyword in keywords.values()]
    public: Any = convert
    public.__signature__ = own.replace(parameters=[own.parameters["html"], own.parameters["url"], *options])
    public.__qualname__ = "convert"
    return public  # type: ignore[no-any-return]


convert = _convert_taking(_Keywords)
