"""Why a URL was not saved: each reason with its meaning and what the user can do about it."""

from enum import StrEnum
from typing import Self

from sitemill_shared.errors import OutputError, SitemillError, StoreError


class Status(StrEnum):
    """How a URL ended, as the manifest says it."""

    SAVED = "saved"
    KEPT = "kept"
    REDIRECT = "redirect"
    DUPLICATE = "duplicate"
    SKIPPED = "skipped"
    MISSING = "missing"
    FAILED = "failed"


class Ending(StrEnum):
    """How a job ended."""

    PUBLISHED = "published"
    FAILED = "failed"
    """The site gave nothing to save."""
    REFUSED = "refused"
    """The output must not be written."""
    UNWRITABLE = "unwritable"
    """The store failed, as a full disk does. A local run can go on once that is mended."""
    CANCELLED = "cancelled"

    @classmethod
    def of(cls, error: SitemillError) -> "Ending":
        if isinstance(error, OutputError):
            return cls.UNWRITABLE if isinstance(error, StoreError) else cls.REFUSED
        return cls.FAILED


class Reason(StrEnum):
    """The manifest's `reason`. `meaning` follows a count ("3 beyond the depth limit"); `remedy` names the flag."""

    meaning: str
    remedy: str

    def __new__(cls, value: str, meaning: str = "", remedy: str = "") -> Self:
        member = str.__new__(cls, value)
        member._value_, member.meaning, member.remedy = value, meaning, remedy
        return member

    # Out of scope: counted in the summary, with no line in the manifest.
    EXCLUDED = "excluded", "excluded", "drop the --exclude"
    OUTSIDE_GLOB = "outside-glob", "outside the glob", "widen the glob in --url"
    SUBDOMAIN = "subdomain", "on other subdomains", "--allow-subdomains"
    OTHER_SITE = "other-site", "on other sites", "add the site with --url"

    # In scope, and left out.
    DEPTH = "depth", "beyond the depth limit", "--depth unlimited"
    MAX_PAGES = "max-pages", "over the page cap", "raise --max-pages"
    ROBOTS = "robots", "forbidden by robots.txt", "--ignore-robots"
    NOT_IN_SITEMAP = "not-in-sitemap", "linked, but not in the sitemap", "--follow-links"
    HOOK = "hook", "left out by a hook"
    NOT_A_PAGE = "not-a-page", "not HTML or Markdown"
    EMPTY = "empty", "without any content", "--keep-boilerplate"
    REDIRECT_OUT_OF_SCOPE = "redirect-out-of-scope", "redirected out of scope", "add the target with --url"
    SAME_CONTENT = "same-content", "the same as another page"
    NOT_FOUND = "not-found", "answered 404 or 410"
    SOFT_404 = "soft-404", "saying that the page does not exist", "--keep-boilerplate"
    SEARCH_FORM = "search-form", "holding only a search form", "--keep-boilerplate"

    # Failures.
    DENIED = "denied", "answered 401 or 403", "--auth or --header"
    CHALLENGE = "challenge", "answered with a check for bots", "ask the site's owner to allow the crawler"
    NEEDS_SCRIPTS = "needs-scripts", "empty until scripts have run", "--driver auto"
    NOT_RENDERED = "not-rendered", "without content even in a browser"
    NO_BROWSER = "no-browser", "in need of a browser that could not be started"
    BROWSER_CRASH = "browser-crash", "lost when the browser crashed", "try again"
    PRIVATE_ADDRESS = (
        "private-address",
        "at a private address",
        "name the host with --url, or set SITEMILL_ALLOW_NETWORKS on a cluster",
    )
    HTTP_ERROR = "http-error", "answered with an error status", "raise --retries or --crawl-delay"
    NETWORK = "network", "lost to a network error", "raise --retries"
    TIMEOUT = "timeout", "timed out", "raise --timeout"
    TLS = "tls", "with a certificate that is not trusted", "--ca-bundle or --insecure"
    BAD_ANSWER = "bad-answer", "with an answer that could not be read"
    TOO_MANY_REDIRECTS = "too-many-redirects", "redirected in a loop or too often", "raise --max-redirects"
    ROBOTS_UNREACHABLE = "robots-unreachable", "on a host whose robots.txt could not be read", "--ignore-robots"
    HOST_GIVEN_UP = "host-given-up", "on a host that stopped answering", "try again later"
    WAIT_TOO_LONG = "wait-too-long", "on a host that asks for a wait of over 10 minutes", "try again later"
    TOO_LARGE = "too-large", "over the size limit"
    TRAP = "trap", "in an endless pattern of links", "--exclude it, or list its real pages in a sitemap"
    URL_TOO_LONG = "url-too-long", "with a URL over 4,096 characters"
    TOO_MANY_URLS = "too-many-urls", "past 5 million URLs", "split the crawl with globs in --url"
    SITEMAP_TOO_DEEP = "sitemap-too-deep", "nested over 5 sitemap indexes deep", "--sitemap"
    TOO_MANY_SITEMAPS = "too-many-sitemaps", "past the limit on sitemap files", "--sitemap or --skip-sitemap"
    CONVERSION_TIMEOUT = "conversion-timeout", "not converted within 10 seconds"
    CONVERSION_ERROR = "conversion-error", "that could not be converted"
    UNANSWERED = "unanswered", "never answered by a fetcher or converter", "try again"
    RECORD_LOST = "record-lost", "converted, but lost before publishing", "try again"
