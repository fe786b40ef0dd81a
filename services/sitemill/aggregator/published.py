"""Reads a published job back, whichever artifacts it wrote."""

from collections.abc import Callable
from dataclasses import dataclass

from sitemill.aggregator.descriptions import description_of
from sitemill.aggregator.local_links import LocalLinks, local_links
from sitemill.aggregator.manifest import read_manifest
from sitemill.aggregator.plan import Plan, PlannedPage, read_plan
from sitemill.aggregator.rendering import finish_page
from sitemill.aggregator.spool import Finder
from sitemill_shared.manifest import ManifestLine
from sitemill_shared.messages import Job
from sitemill_shared.packing import unpack_links
from sitemill_shared.pages import Page
from sitemill_shared.reasons import Status
from sitemill_shared.results import Result
from sitemill_shared.store import Site
from sitemill_shared.urls import public_links, public_url


@dataclass(frozen=True, slots=True)
class PublishedPage:
    """One saved page. Its properties read the site's state on each access, and nothing that they read is held."""

    _planned: PlannedPage
    _plan: Plan
    _read: Callable[[bytes], Page]
    _links: LocalLinks | None = None
    _owner: object = None
    """Keeps the state, which may be a temporary folder, for as long as the page lives."""

    def result(self, timestamp: float) -> Result:
        page, plan = self._planned, self._plan
        path = page.path if "markdown" in plan.artifacts else None
        return Result(public_url(page.url, plan.origin), page.title, path, page.depth, timestamp, _page=self)

    @property
    def content(self) -> str:
        """The final Markdown, without front matter."""
        page = finish_page(self._page(), self._planned, self._plan.repeats, self._plan.origin)
        page.localise(self._planned, self._links)
        return page.text.decode()

    @property
    def description(self) -> str:
        return description_of(self._page(), self._planned)

    @property
    def keywords(self) -> tuple[str, ...]:
        return self._page().keywords

    @property
    def author(self) -> str:
        return self._page().author

    @property
    def links(self) -> tuple[str, ...]:
        """Every http(s) link on the whole page; those to its own host are written as its `url` is."""
        return public_links(unpack_links(self._page().links), self._planned.url, self._plan.origin)

    def _page(self) -> Page:
        return self._read(self._planned.digest)


def read_published(site: Site, job: Job, timestamp: float, owner: object) -> list[Result]:
    """The pages of the site's latest published job, in the order of llms.txt."""
    plan, pages = read_plan(site.state, job)
    read, links = Finder(site.state).page, local_links(plan, pages)
    return [PublishedPage(page, plan, read, links, owner).result(timestamp) for page in pages]


def read_failures(site: Site) -> list[ManifestLine]:
    """The manifest's lines for URLs that failed, those whose earlier copy was kept included."""
    return [line for line in read_manifest(site.output) if line.status in (Status.FAILED, Status.KEPT)]
