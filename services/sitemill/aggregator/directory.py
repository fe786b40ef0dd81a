"""Finds the saved page that a link leads to."""

from collections.abc import Mapping, Sequence

from sitemill.aggregator.plan import PlannedPage
from sitemill_shared.urls import crawl_key, public_url, site_of, split_origin

_HOPS = 20


class Directory:
    """Gives a page as its position in `pages`. `aliases` says where redirects and duplicates lead."""

    def __init__(self, pages: Sequence[PlannedPage], aliases: Mapping[str, str], origin: str | None) -> None:
        self._positions = {page.url: position for position, page in enumerate(pages)}
        self._aliases = aliases
        self._origin = origin
        self._origins: dict[str, list[str]] = {}
        for own in sorted({split_origin(url)[0] for urls in (self._positions, aliases) for url in urls}):
            self._origins.setdefault(site_of(own), []).append(own)

    def find(self, key: str) -> int | None:
        """By a crawl key, or else by the spellings that servers take for the same page."""
        found = self._follow(key)
        if found is not None or not key.startswith("http"):
            return found
        path, mark, query = split_origin(key)[1].partition("?")
        stem = path.removesuffix("index.html").removesuffix(".html").rstrip("/")
        for spelling in (path, f"{stem}/", f"{stem}/index.html", stem, f"{stem}.html"):
            for origin in self._origins.get(site_of(key), ()):
                if (found := self._follow(origin + spelling + mark + query)) is not None:
                    return found
        return None

    def find_written(self, address: str, page_url: str) -> int | None:
        """By an address in a page's Markdown, where that page's own site stands at `--origin` or at the root."""
        own = split_origin(page_url)[0]
        public = public_url(f"{own}/", self._origin)
        if address == self._origin:
            address += "/"
        if address.startswith(public):
            address = f"{own}/{address[len(public) :]}"
        key = crawl_key(address, routes=True)
        return self.find(key) if key and key.count("/") > 2 else None

    def _follow(self, key: str) -> int | None:
        for _ in range(_HOPS):
            found = self._positions.get(key)
            if found is not None or key not in self._aliases:
                return found
            key = self._aliases[key]
        return None
