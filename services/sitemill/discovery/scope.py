"""Which URLs belong to a crawl, and under which origin each is fetched."""

from dataclasses import dataclass

from sitemill.discovery.globs import PathGlobs, folder_of, is_glob
from sitemill_shared.options import Options
from sitemill_shared.reasons import Reason
from sitemill_shared.urls import (
    FOLDER_ORIGIN,
    crawl_key,
    document_of,
    host_of,
    resolve,
    share_domain,
    site_of,
    split_origin,
)


@dataclass(frozen=True)
class Seed:
    """A URL at depth 0."""

    url: str
    glob: str = ""
    """The glob for whose sake it is read. Such a seed is a guess, so it need not exist."""


class Scope:
    """A site is a host with its `www.` twin, over either scheme; all its URLs are spelled with one origin."""

    def __init__(self, options: Options) -> None:
        self.is_folder = options.starts[0].startswith(FOLDER_ORIGIN)
        self.renders = options.driver != "http" and not self.is_folder
        """Whether a browser may be used, which makes pages of hash routes."""
        self.seeds = list(dict.fromkeys(seed for start in options.starts for seed in _seeds(start, self.renders)))
        self._subdomains = options.allow_subdomains
        self._origins: dict[str, str] = {}
        self._globs: dict[str, set[str]] = {}
        self._known: dict[str, tuple[str, PathGlobs | None, PathGlobs | None] | Reason] = {}
        self._excludes = [_exclusion(pattern) for pattern in options.exclude]
        self._plain_text_sites = {site_of(seed.url) for seed in self.seeds if seed.url.startswith("http://")}
        self._named_sites = {site_of(seed.url) for seed in self.seeds}
        self._start_hosts = tuple(dict.fromkeys(host_of(seed.url) for seed in self.seeds))
        self.named_hosts = {*self._start_hosts, *(host_of(url) for url in options.sitemap if "://" in url)}
        for seed in self.seeds:
            self.add_landing(seed, seed.url)

    @property
    def host_folders(self) -> bool:
        """Whether pages may come from several hosts, so that their paths must say which."""
        return self._subdomains or len(self._named_sites) > 1

    def add_landing(self, seed: Seed, url: str) -> None:
        """Takes in the site where a seed ended up, and spells that site's URLs as `url` does."""
        self._origins[site_of(url)] = split_origin(url)[0]
        self._globs.setdefault(site_of(url), set()).add(seed.glob)
        self._known.clear()

    def place(self, url: str) -> tuple[str, Reason | None]:
        """The URL as its site spells it, and why it is out of scope, if it is."""
        origin, path = split_origin(url)
        known = self._known.get(origin)
        if known is None:
            known = self._known[origin] = self._judge(origin)
        if isinstance(known, Reason):
            return url, known
        own, wanted, excluded = known
        if own != origin:
            url = own + path
        if excluded is not None and (path in excluded or ("#" in path and document_of(path) in excluded)):
            return url, Reason.EXCLUDED
        if wanted is not None and path not in wanted:
            return url, Reason.OUTSIDE_GLOB
        return url, None

    def takes_credentials(self, url: str) -> bool:
        """Only the hosts that the user named do, and over plain http only if that is how they were named."""
        return site_of(url) in (self._plain_text_sites if url.startswith("http://") else self._named_sites)

    def named_for(self, origin: str, starting: bool) -> tuple[str, ...]:
        """The hosts whose naming by the user covers an origin. While `starting`, any origin may yet join the scope."""
        if host_of(origin) in self.named_hosts:
            return (host_of(origin),)
        return () if isinstance(self._judge(origin), Reason) and not starting else self._start_hosts

    def _judge(self, origin: str) -> tuple[str, PathGlobs | None, PathGlobs | None] | Reason:
        site = site_of(origin)
        globs = self._globs.get(site)
        if globs is None:
            host = host_of(origin)
            relatives = [
                self._globs[known]
                for known, other in self._origins.items()
                if host != host_of(other) and share_domain(host, host_of(other))
            ]
            if not relatives:
                return Reason.OTHER_SITE
            if not self._subdomains:
                return Reason.SUBDOMAIN
            globs = set().union(*relatives)
        excludes = [glob for only_on, glob in self._excludes if only_on in ("", site)]
        return (
            self._origins.get(site, origin),
            None if "" in globs else PathGlobs(globs),
            PathGlobs(excludes) if excludes else None,
        )


def _seeds(start: str, routes: bool) -> list[Seed]:
    if start.startswith(FOLDER_ORIGIN):
        return [Seed(f"{FOLDER_ORIGIN}/", "/**")]
    url = crawl_key(start, routes) or start
    origin, path = split_origin(url)
    if not is_glob(path):
        return [Seed(url)]
    folder = origin + folder_of(path)
    return [Seed(f"{origin}/", path), Seed(crawl_key(folder, routes) or folder, path)]


def _exclusion(pattern: str) -> tuple[str, str]:
    """An `--exclude` as the site that it is limited to, if any, and a glob over paths."""
    first, slash, _ = pattern.partition("/")
    if slash and "*" not in first and ("." in first or ":" in first):
        url = resolve("https://site.invalid/", pattern if "://" in pattern else f"//{pattern}")
        if url and crawl_key(url):
            site = site_of(url)
            return "" if "*" in site else site, split_origin(url)[1]
    return "", pattern
