"""Reads a published job back, whichever artifacts it wrote."""

from collections.abc import Sequence
from dataclasses import dataclass, field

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
from sitemill_shared.store import Site
from sitemill_shared.urls import authority_of, public_url


@dataclass(frozen=True, slots=True)
class PublishedPage:
    """One saved page. Its properties read the site's state on each access, and nothing that they read is held."""

    url: str
    title: str
    path: str | None
    """Within the output; None without the `markdown` artifact."""
    depth: int
    _planned: PlannedPage = field(repr=False, compare=False)
    _plan: Plan = field(repr=False, compare=False)
    _finder: Finder = field(repr=False, compare=False)
    _links: LocalLinks | None = field(repr=False, compare=False)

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
        own = authority_of(self._planned.url)
        links = unpack_links(self._page().links)
        return tuple(public_url(link, self._plan.origin) if authority_of(link) == own else link for link in links)

    def _page(self) -> Page:
        return self._finder.page(self._planned.digest)


def read_published(site: Site, job: Job) -> Sequence[PublishedPage]:
    """The pages of the site's latest published job, in the order of llms.txt."""
    plan, pages = read_plan(site.state, job)
    finder = Finder(site.state)
    links = local_links(plan, pages)
    with_files = "markdown" in plan.artifacts
    return [
        PublishedPage(
            public_url(page.url, plan.origin),
            page.title,
            page.path if with_files else None,
            page.depth,
            page,
            plan,
            finder,
            links,
        )
        for page in pages
    ]


def read_failures(site: Site) -> list[ManifestLine]:
    """The manifest's lines for URLs that failed, those whose earlier copy was kept included."""
    return [line for line in read_manifest(site.output) if line.status in (Status.FAILED, Status.KEPT)]
