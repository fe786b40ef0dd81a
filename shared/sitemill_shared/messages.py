"""What the services say to each other. Every message is frozen, names its job, and knows its topic and key."""

from enum import StrEnum
from typing import TYPE_CHECKING, Any, ClassVar

import msgspec

from sitemill_shared.reasons import Ending, Reason

if TYPE_CHECKING:  # the workers do without
    from sitemill_shared.options import Options


class Topic(StrEnum):
    FRONTIER = "frontier"
    FETCH = "fetch"
    FETCHED = "fetched"
    PAGES = "pages"


class Record(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """The base of everything that is sent or stored."""


class Job(Record, frozen=True):
    """Which crawl a message belongs to. Ids sort by age."""

    id: str
    name: str


class ContentSettings(Record, frozen=True):
    """The options that the converter needs; each field but the last is named after an option that `converts`."""

    origin: str | None = None
    keep_boilerplate: bool = False
    content_selector: str | None = None
    remove_selector: str | None = None
    links: str = "absolute"
    images: str = "link"
    renderer: str = "turbohtml"
    routes: bool = False
    """Hash routes are pages, as they are wherever a browser may be used."""

    @classmethod
    def of(cls, options: "Options", routes: bool = False) -> "ContentSettings":
        return cls(**{name: getattr(options, name) for name in cls.__struct_fields__[:-1]}, routes=routes)


class FetchSettings(Record, frozen=True):
    """How one host is asked."""

    domain: str
    user_agent: str
    timeout: float
    concurrency: int
    insecure: bool = False
    credentials: bytes = b""
    """The job's sealed headers, present only where this host may have them."""
    named_by_user: tuple[str, ...] = ()
    """For the address guard: this host if the user named it, or else the start hosts if it is in their scope."""
    named_hosts: tuple[str, ...] = ()
    """For a rendered page's own requests: all hosts that the user named."""
    ignore_robots: bool = False
    """For those requests too. Discovery has judged the page itself."""


class Kind(StrEnum):
    PAGE = "page"
    ROBOTS = "robots"
    SITEMAP = "sitemap"


class Result(StrEnum):
    """What came of one request."""

    OK = "ok"
    UNCHANGED = "unchanged"
    """The earlier outcome still holds."""
    REDIRECT = "redirect"
    MISSING = "missing"
    SKIPPED = "skipped"
    FAILED = "failed"
    RETRY = "retry"
    """A failure that another try may mend."""
    DEFERRED = "deferred"
    """The request was not sent, because its host was not ready for it."""


UNSETTLED = (Result.RETRY, Result.DEFERRED)


class Validators(Record, frozen=True, array_like=True):
    """What lets a server say that a page has not changed (RFC 9110, 8.8)."""

    etag: str = ""
    last_modified: str = ""


class Failure(Record, frozen=True):
    reason: Reason
    detail: str
    http_status: int | None


class Outcome(Record, frozen=True):
    """What became of one URL."""

    url: str
    result: Result
    kind: Kind = Kind.PAGE
    reason: Reason | None = None
    detail: str = ""
    """The cause in a few words, such as "HTTP 503"."""
    http_status: int | None = None
    location: str = ""
    """A redirect's resolved target."""
    digest: bytes = b""
    """Names the page's record."""
    links: bytes = b""
    """The crawl keys of a page's links or a sitemap's pages, packed."""
    sitemaps: bytes = b""
    """The sitemaps that a sitemap index lists, packed."""
    robots: bytes = b""
    """The body of robots.txt."""
    validators: Validators | None = None
    failure: Failure | None = None
    """The URL has failed in this way, and all the rest is its earlier outcome, which stands in."""

    @property
    def failed(self) -> bool:
        return self.result is Result.FAILED or self.failure is not None


class Message(Record, frozen=True, tag=True):
    topic: ClassVar[Topic]
    job: Job

    @property
    def key(self) -> str:
        """Messages with one key reach one consumer, in order."""
        return self.job.name


class JobSubmitted(Message, frozen=True):
    topic = Topic.FRONTIER
    options: dict[str, Any]
    """As `Options.public` gives them."""
    credentials: bytes = b""
    custom: bool = False
    """The caller's own code sees or shapes its pages, so no earlier answer can replace one."""


class JobCancelled(Message, frozen=True):
    topic = Topic.FRONTIER


class Answered(Message, frozen=True):
    topic = Topic.FRONTIER
    outcome: Outcome
    attempt: int
    wait: float = 0.0
    """Seconds for which the host should be left alone."""
    latency: float = 0.0


class JobEnded(Message, frozen=True):
    """The aggregator has stored the job's result, and wants nothing more."""

    topic = Topic.FRONTIER
    published: bool = False
    error: str = ""
    """Why the job failed, if the store would not take even its result."""


class Fetch(Message, frozen=True):
    topic = Topic.FETCH
    url: str
    kind: Kind
    attempt: int
    """How many tries have failed so far."""
    delay: float
    settings: FetchSettings
    content: ContentSettings
    validators: Validators | None = None
    render: bool = False
    """The page is wanted as a browser shows it."""

    @property
    def key(self) -> str:
        return self.settings.domain

    def answer(self, result: Result, *, wait: float = 0.0, latency: float = 0.0, **outcome: Any) -> Answered:
        """This request's outcome, addressed to discovery."""
        return Answered(self.job, Outcome(self.url, result, self.kind, **outcome), self.attempt, wait, latency)


class Media(StrEnum):
    HTML = "html"
    MARKDOWN = "markdown"


class Fetched(Message, frozen=True):
    """A page's or sitemap's whole body, with its content encoding undone."""

    topic = Topic.FETCHED
    request: Fetch
    body: bytes
    media: Media = Media.HTML
    charset: str | None = None
    """The label in the Content-Type header, as the server wrote it."""
    http_status: int | None = None
    latency: float = 0.0
    validators: Validators | None = None

    @property
    def key(self) -> str:
        return self.request.url

    def answer(self, result: Result, **outcome: Any) -> Answered:
        """The outcome of reading this body, addressed to discovery."""
        if self.request.render and outcome.get("reason") is Reason.NEEDS_SCRIPTS:  # they have run
            outcome["reason"] = Reason.NOT_RENDERED
        return self.request.answer(
            result, latency=self.latency, http_status=self.http_status, validators=self.validators, **outcome
        )


class PageConverted(Message, frozen=True):
    topic = Topic.PAGES
    digest: bytes
    record: bytes
    """An encoded `Page`."""


class CrawlFinished(Message, frozen=True):
    """No URL is open, and the ledger is in the store."""

    topic = Topic.PAGES
    options: dict[str, Any]


class CrawlCancelled(Message, frozen=True):
    """The job ends without publishing: on request, or because of `error`."""

    topic = Topic.PAGES
    error: str = ""
    ending: Ending = Ending.CANCELLED


AnyMessage = (
    JobSubmitted | JobCancelled | Answered | JobEnded | Fetch | Fetched | PageConverted | CrawlFinished | CrawlCancelled
)
