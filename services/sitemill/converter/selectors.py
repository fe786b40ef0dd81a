"""Refuses a user's CSS selector that does not parse, before any page is read."""

from typing import TYPE_CHECKING

from sitemill_shared.errors import OptionError
from sitemill_shared.messages import ContentSettings

if TYPE_CHECKING:  # the workers do without
    from sitemill_shared.options import Options


def check_selectors(options: "Options | ContentSettings") -> None:
    """Raises `OptionError`. The parser is imported only if a selector is set."""
    for name in ("content_selector", "remove_selector"):
        if (selector := getattr(options, name)) is not None:
            from turbohtml import Element

            try:
                Element("body").select(selector)
            except ValueError as error:
                raise OptionError(name, str(error)) from None
