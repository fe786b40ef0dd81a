"""What a finished crawl has to tell the user beyond its entries."""

from sitemill.discovery.frontier import Frontier
from sitemill.discovery.scope import Scope
from sitemill.discovery.sitemaps import Sitemaps
from sitemill_shared.ledger import Findings
from sitemill_shared.reasons import Reason, Status
from sitemill_shared.urls import public_url, split_origin


def findings_of(scope: Scope, frontier: Frontier, sitemaps: Sitemaps, started: float) -> Findings:
    folders = {seed.glob: seed for seed in scope.seeds if seed.glob}  # of a glob's two seeds, its folder is the later
    starts = [seed for seed in scope.seeds if not seed.glob or folders[seed.glob] is seed]
    return Findings(
        starts={seed.url: frontier.landings[seed].url for seed in starts},
        home=next((entry.digest for entry in frontier.landings.values() if entry.digest), b""),
        host_folders=scope.host_folders,
        out_of_scope=dict(sorted(frontier.out_of_scope.items())),
        sitemaps_read=0 if scope.is_folder else len(sitemaps.read),
        sitemap_failures=tuple(failure for _, failure in sorted(sitemaps.failures.items())),
        traps=dict(frontier.traps.cut),
        narrower_glob=_narrower_glob(frontier),
        warnings=tuple(sorted(sitemaps.warnings)),
        started=started,
    )


def _narrower_glob(frontier: Frontier) -> str:
    (seed, landing), *others = frontier.landings.items()
    if others or seed.glob or split_origin(seed.url)[1] == "/":
        return ""
    saved = [url for url, entry in frontier.entries.items() if entry.digest]
    page = landing.url.partition("?")[0]
    folder = f"{page}/" if any(url.startswith(f"{page}/") for url in saved) else page[: page.rfind("/") + 1]
    inside = sum(url.startswith(folder) or url == page for url in saved)
    return f"{folder}**" if split_origin(folder)[1] != "/" and 2 * inside < len(saved) else ""


def why_nothing_is_saved(scope: Scope, frontier: Frontier) -> str:
    """One sentence with the cause, or an empty string if there is a page to publish."""
    if any(entry.status is Status.SAVED for entry in frontier.entries.values()):
        return ""
    if scope.is_folder and not frontier.entries:
        return "The folder holds no HTML file that is in scope."
    landings = [
        entry for seed, entry in frontier.landings.items() if not (seed.glob and entry.status is Status.MISSING)
    ]
    entry = next((entry for entry in (*landings, *frontier.entries.values()) if entry.reason), None)
    if entry is None or (entry.url not in frontier.entries and any(each.status is Status.SAVED for each in landings)):
        return "No page was found that the start URLs and globs cover and that is not excluded."
    url, reason = public_url(entry.url, None), entry.reason or Reason.BAD_ANSWER
    cause = entry.detail if entry.detail and entry.status is not Status.SKIPPED else f"it is {reason.meaning}"
    if entry.detail and entry.status is Status.SKIPPED:
        cause += f" ({entry.detail})"
    return f"Nothing could be saved from {url}: {cause}" + (
        f" (see {reason.remedy})." if reason.remedy.startswith("--") else "."
    )
