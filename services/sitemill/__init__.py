"""Turn websites into llms.txt, llms-full.txt and one Markdown file a page."""

import importlib
from typing import TYPE_CHECKING

from sitemill_shared import __version__
from sitemill_shared.errors import ConversionError, CrawlError, OptionError, OutputError, SitemillError

__all__ = [
    "ContentEvent",
    "ConversionError",
    "CrawlError",
    "DoneEvent",
    "HookError",
    "HtmlEvent",
    "Metadata",
    "OptionError",
    "OutputError",
    "PageEvent",
    "PageMetadata",
    "Phase",
    "Progress",
    "Reason",
    "Report",
    "Result",
    "SitemillError",
    "Status",
    "Stream",
    "Summary",
    "UrlEvent",
    "__version__",
    "acrawl",
    "convert",
    "crawl",
    "stream",
]

# The command and every worker process import this package, so the library itself is imported on first use.
_HOMES = {
    "ContentEvent": "sitemill_shared.hooks",
    "DoneEvent": "sitemill_shared.hooks",
    "HookError": "sitemill_shared.hooks",
    "HtmlEvent": "sitemill_shared.hooks",
    "Metadata": "sitemill_shared.results",
    "PageEvent": "sitemill_shared.hooks",
    "PageMetadata": "sitemill_shared.hooks",
    "Phase": "sitemill_shared.progress",
    "Progress": "sitemill_shared.progress",
    "Reason": "sitemill_shared.reasons",
    "Report": "sitemill.library.report",
    "Result": "sitemill_shared.results",
    "Status": "sitemill_shared.reasons",
    "Stream": "sitemill.library.streaming",
    "Summary": "sitemill_shared.summary",
    "UrlEvent": "sitemill_shared.hooks",
    "acrawl": "sitemill.library.crawling",
    "convert": "sitemill.library.converting",
    "crawl": "sitemill.library.crawling",
    "stream": "sitemill.library.streaming",
}

if TYPE_CHECKING:
    from sitemill.library.converting import convert
    from sitemill.library.crawling import acrawl, crawl
    from sitemill.library.report import Report
    from sitemill.library.streaming import Stream, stream
    from sitemill_shared.hooks import ContentEvent, DoneEvent, HookError, HtmlEvent, PageEvent, PageMetadata, UrlEvent
    from sitemill_shared.progress import Phase, Progress
    from sitemill_shared.reasons import Reason, Status
    from sitemill_shared.results import Metadata, Result
    from sitemill_shared.summary import Summary
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'sitemill' has no attribute {name!r}")
        return getattr(importlib.import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return __all__
