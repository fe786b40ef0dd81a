"""The errors that a caller can meet, each with a message fit to show to a user."""


class SitemillError(Exception):
    """The root of every error that sitemill raises on purpose."""


class OptionError(SitemillError, ValueError):
    """The caller's mistake: an unknown option, or a value that cannot be used."""

    def __init__(self, option: str, problem: str) -> None:
        super().__init__(option, problem)
        self.option = option
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.option}: {self.problem}"


class CrawlError(SitemillError):
    """The site's failure: it gave no page to save."""


class ConversionError(SitemillError):
    """One document could not be turned into Markdown."""


class OutputError(SitemillError):
    """The output cannot be written, or writing it would destroy something."""


class StoreError(OutputError):
    """The disk or the bucket failed."""
