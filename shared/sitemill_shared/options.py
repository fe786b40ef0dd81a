"""Every option, declared once: flags, library keywords and the reference page all derive from here."""

import dataclasses
import os
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, Self, cast
from urllib.parse import unquote

from sitemill_shared import __version__, limits, values
from sitemill_shared.errors import OptionError

ARTIFACTS = ("llms.txt", "llms-full.txt", "markdown")

Group = Literal["Sources", "Scope", "Requests", "Content", "Output"]
StrPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Declaration:
    """What is known about one option besides its name, type and default."""

    read: values.Reader[Any]
    group: Group
    help: str
    metavar: str = ""
    """What stands for the value in help text; empty for an on/off flag."""
    short: str = ""
    flag: str = ""
    """The long flag, where it is not the name with hyphens."""
    repeatable: bool = False
    local: bool = False
    """It names something on this machine, so a cluster does not take it."""
    secret: bool = False
    """It is never logged or stored."""
    converts: bool = False
    """It changes how a single page is converted, so `sitemill convert` takes it too."""


def option(default: object, read: values.Reader[Any], group: Group, help: str, metavar: str = "", **more: Any) -> Any:
    declared = Declaration(read, group, help, metavar, **more)
    return dataclasses.field(default=default, repr=not declared.secret, metadata={"declared": declared})


# fmt: off
@dataclass(frozen=True)
class Options:
    """A crawl's settings, checked and normalised on construction."""

    urls: StrPath | Sequence[StrPath] = option(
        (), values.each(values.start), "Sources",
        "Start URL or glob. No scheme means https. An absolute path, or one that starts with '.', is a folder of "
        "built HTML.", "URL", short="-u", flag="--url", repeatable=True)
    _: KW_ONLY
    sites: StrPath | None = option(
        None, values.path, "Sources",
        "Many sites: one URL a line, or a CSV with a 'url' column and perhaps a 'name'. Each is a crawl of its own, "
        "under its name or host.", "FILE", local=True)
    sitemap: Sequence[str] = option(
        (), values.each(values.sitemap), "Sources",
        "Load this sitemap instead of looking for one.", "URL", repeatable=True)
    skip_sitemap: bool = option(
        False, values.switch, "Sources", "Follow links only; beats --sitemap.")
    follow_links: bool = option(
        False, values.switch, "Sources", "Follow links even where a sitemap gave URLs.")

    depth: int | Literal["unlimited"] = option(
        3, values.depth, "Scope",
        "Link hops by the shortest path, or 'unlimited'. 0 is only the given URLs, with no sitemap.", "N", short="-d")
    single_page: bool = option(
        False, values.switch, "Scope", "Depth 0; beats --depth.")
    max_pages: int | None = option(
        None, values.whole(1), "Scope", "Fetch at most this many pages, shallowest first.", "N")
    exclude: Sequence[str] = option(
        (), values.each(values.text), "Scope",
        "Leave out matching URLs: '/admin/*', '*/admin/*', '*.pdf' or a full URL.", "GLOB", repeatable=True)
    allow_subdomains: bool = option(
        False, values.switch, "Scope", "Crawl the whole registrable domain.")
    ignore_robots: bool = option(
        False, values.switch, "Scope", "Do not read or obey robots.txt.")

    crawl_delay: float | None = option(
        None, values.number("0 to 600 seconds", lambda n: 0 <= n <= limits.WAIT_SECONDS), "Requests",
        "Least gap between requests to a host. The longer of this and robots.txt's applies.", "SECONDS")
    concurrency: int = option(
        20, values.whole(1), "Requests",
        "Ceiling of requests in flight per host; the real number adapts to the host's answers.", "N")
    timeout: float = option(
        10, values.number("seconds above 0", lambda n: n > 0), "Requests",
        "Seconds to connect, or between reads; it grows with each retry. A whole body gets three times that.",
        "SECONDS")
    retries: int = option(
        5, values.whole(0), "Requests", "Further tries after a network error, 408, 429 or 5xx.", "N")
    max_redirects: int = option(
        10, values.whole(0), "Requests", "Redirects followed from one URL.", "N")
    header: Sequence[str] | Mapping[str, str] = option(
        (), values.headers, "Requests",
        "Extra header, sent only to the start hosts.", "'NAME: VALUE'", repeatable=True, secret=True)
    auth: str | tuple[str, str] | None = option(
        None, values.user_and_password, "Requests",
        "Basic authentication, sent only to the start hosts.", "USER:PASS", secret=True)
    user_agent: str = option(
        f"sitemill/{__version__}", values.header_value, "Requests",
        "User-Agent header. Its first word is the name looked up in robots.txt.", "TEXT")
    proxy: str | None = option(
        None, values.proxy, "Requests",
        "HTTP proxy. Without it, HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and NO_PROXY apply.", "URL",
        local=True, secret=True)
    ca_bundle: StrPath | None = option(
        None, values.existing_file, "Requests",
        "Trust the certificates in this PEM file. Without it, SSL_CERT_FILE applies.", "FILE", local=True)
    insecure: bool = option(
        False, values.switch, "Requests", "Do not verify TLS certificates.")
    driver: Literal["http", "playwright", "auto"] = option(
        "http", values.choice("http", "playwright", "auto"), "Requests",
        "'http' runs no scripts, 'playwright' renders every page in a browser, and 'auto' only those that need it.",
        "NAME")
    use_chrome: bool | None = option(
        None, values.switch, "Requests",
        "Render with the system's Chrome or Chromium, not Playwright's own. Default: on when one is found.",
        local=True)

    origin: str | None = option(
        None, values.origin, "Content",
        "Origin written into the pages' links; paths stay. For a folder, the site's public address.", "URL",
        converts=True)
    keep_boilerplate: bool = option(
        False, values.switch, "Content",
        "Keep the whole body: no choice of main content, no removal of repeated blocks.", converts=True)
    boilerplate_threshold: float = option(
        0.5, values.number("a share above 0 and at most 1", lambda n: 0 < n <= 1), "Content",
        "Share of pages on which a block must repeat to be removed.", "SHARE")
    content_selector: str | None = option(
        None, values.text, "Content",
        "Take what this CSS selector matches as a page's content.", "CSS", converts=True)
    remove_selector: str | None = option(
        None, values.text, "Content", "Remove what this CSS selector matches.", "CSS", converts=True)
    links: Literal["absolute", "local", "text"] = option(
        "absolute", values.choice("absolute", "local", "text"), "Content",
        "How links are written: 'absolute', 'local' for those to saved pages, or 'text' without targets.", "STYLE",
        converts=True)
    images: Literal["link", "alt", "none"] = option(
        "link", values.choice("link", "alt", "none"), "Content",
        "How images are written: 'link', 'alt' for their text alone, or 'none'.", "STYLE", converts=True)
    renderer: Literal["turbohtml", "markdownify"] | type = option(
        "turbohtml", values.renderer, "Content",
        "What writes the cleaned tree as Markdown: 'turbohtml' or 'markdownify'.", "NAME", converts=True)

    output: StrPath = option(
        "output", values.path, "Output", "Folder to write to, or s3://bucket/prefix.", "DIR", short="-o", local=True)
    replace: bool = option(
        False, values.switch, "Output",
        "Allow replacing another site's output, overwriting other files, or removing over half of the pages.")
    fresh: bool = option(
        False, values.switch, "Output", "Neither resume an interrupted run nor ask whether pages have changed.")
    artifacts: Sequence[str] = option(
        ARTIFACTS, values.comma_list(*ARTIFACTS), "Output",
        "Comma list of what to write: llms.txt, llms-full.txt, markdown.", "LIST")
    site_name: str | None = option(
        None, values.text, "Output", "The title of llms.txt, in place of the start page's.", "TEXT")
    description: str | None = option(
        None, values.text, "Output", "The summary in llms.txt, in place of the start page's.", "TEXT")
    base_url: str | None = option(
        None, values.origin, "Output", "Where the artifacts will be hosted; makes the links in llms.txt absolute.",
        "URL")
    max_index_tokens: int = option(
        20_000, values.whole(1), "Output", "Above this size, llms.txt links to one llms.txt for each section.", "N")
    max_bundle_tokens: int | None = option(
        None, values.whole(1), "Output", "Also write llms-full.txt in parts of this size, cut between pages.", "N")
    # fmt: on

    def __post_init__(self) -> None:
        # A class is kept apart from the declared options, which are stored and sent.
        object.__setattr__(self, "_renderer_class", self.renderer if isinstance(self.renderer, type) else None)
        for name, declared in DECLARED.items():
            value = getattr(self, name)
            if value is None and DEFAULTS[name] is None:
                continue
            try:
                object.__setattr__(self, name, declared.read(value))
            except ValueError as error:
                raise OptionError(name, str(error)) from None
        if len(self.starts) > 1 and any(map(os.path.isabs, self.starts)):
            raise OptionError("urls", "a folder is crawled by itself, not together with other folders or URLs")
        if self.sites and (self.starts or self.origin or any("://" in sitemap for sitemap in self.sitemap)):
            raise OptionError("sites", "a list of sites takes no start URL, origin or full sitemap URL beside it")
        self._move_credentials()

    def _move_credentials(self) -> None:
        """Takes `user:pass@` out of the URLs and treats it as `auth`."""
        for name in ("urls", "sitemap"):
            cleaned = []
            for url in getattr(self, name):
                if not os.path.isabs(url) and values.has_password(url):
                    scheme, _, rest = url.partition("://")
                    userinfo, _, rest = rest.partition("@")
                    user, _, password = userinfo.partition(":")
                    auth = f"{unquote(user)}:{unquote(password)}"
                    if self.auth not in (None, auth):
                        raise OptionError(name, "one crawl takes one user and password, and several were given")
                    object.__setattr__(self, "auth", auth)
                    url = f"{scheme}://{rest}"
                cleaned.append(url)
            object.__setattr__(self, name, tuple(cleaned))

    @classmethod
    def from_mapping(cls, given: Mapping[str, Any]) -> Self:
        """Builds options from keys that may be misspelled."""
        known = [field.name for field in dataclasses.fields(cls)]
        for name in given:
            if name not in known:
                raise OptionError(name, f"unknown option; did you mean {values.nearest(name, known)!r}?")
        return cls(**given)

    def public(self) -> dict[str, Any]:
        """The options that differ from their defaults and may be stored."""
        return {
            name: getattr(self, name)
            for name, declared in DECLARED.items()
            if not declared.secret and getattr(self, name) != DEFAULTS[name]
        }

    @property
    def renderer_class(self) -> type | None:
        """The `MarkdownConverter` subclass that was given as `renderer`, which then reads "markdownify"."""
        return cast(type | None, vars(self)["_renderer_class"])

    @property
    def starts(self) -> tuple[str, ...]:
        """The start URLs and globs, or the one folder."""
        return values.each(str)(self.urls)

    @property
    def folder(self) -> str | None:
        """The folder of built HTML, if that is the source."""
        return next(filter(os.path.isabs, self.starts), None)

    @property
    def max_depth(self) -> int | None:
        """The depth that applies, or None if there is no limit."""
        if self.single_page:
            return 0
        return None if self.depth == "unlimited" else self.depth


DECLARED: dict[str, Declaration] = {field.name: field.metadata["declared"] for field in dataclasses.fields(Options)}
DEFAULTS: dict[str, Any] = {field.name: field.default for field in dataclasses.fields(Options)}


def flag_of(name: str) -> str:
    """The long flag for an option's name."""
    return (DECLARED[name].flag if name in DECLARED else "") or "--" + name.replace("_", "-")
