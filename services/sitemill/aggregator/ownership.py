"""Knows which files of an output sitemill wrote, and refuses a run that would destroy anything else."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from sitemill.aggregator.index import INTRODUCTION
from sitemill.aggregator.manifest import read_manifest
from sitemill.aggregator.names import BUNDLE, INDEX, fold, is_artifact
from sitemill.aggregator.plan import Plan, PlannedPage, StoredFile
from sitemill.aggregator.prose import one_line
from sitemill.aggregator.rendering import Artifact, later_files, render
from sitemill.aggregator.selection import start_names
from sitemill.aggregator.spool import Shelf
from sitemill_shared.errors import OutputError
from sitemill_shared.manifest import MANIFEST, SUMMARY, ManifestLine
from sitemill_shared.options import Options
from sitemill_shared.reasons import Status
from sitemill_shared.store import KeyAbsent, Site, Store
from sitemill_shared.summary import Change
from sitemill_shared.urls import public_url

_GUARDED_PAGES = 10
"""From this size on, an output does not lose over half of its pages unasked."""


class _Claim(msgspec.Struct):
    """What every format of summary.json says about whose the output is."""

    format: int
    version: str
    urls: tuple[str, ...]
    statuses: dict[str, int]
    files: dict[str, str] = {}


class _EarlierPage(NamedTuple):
    path: str | None
    sha256: bytes
    depth: int


def check_output(site: Site, options: Options) -> None:
    """Raises `OutputError` for what can be refused before any request."""
    if options.replace:
        return
    output = site.output
    claim = _read_claim(output)
    if claim and set(claim.urls) != set(start_names(options)):
        raise _other_site(output, claim)
    for name in (SUMMARY, MANIFEST, *(name for name in (INDEX, BUNDLE) if name in options.artifacts)):
        if not _could_be_ours(output, name, claim):
            raise _in_the_way(output, [name])


def _read_claim(output: Store) -> _Claim | None:
    try:
        claim = msgspec.json.decode((output.read(SUMMARY) or b"").decode("utf-8-sig"), type=_Claim)
    except ValueError:
        return None
    if claim.format > 1:
        raise OutputError(f"{output.location} was written by a newer sitemill; upgrade, or choose another -o.")
    return claim


def _could_be_ours(output: Store, name: str, claim: _Claim | None) -> bool:
    """Whether a file at the top is absent, vouched for by the summary, or at least in sitemill's own form."""
    if claim and name in (SUMMARY, MANIFEST, *claim.files):
        return True
    try:
        with output.open(name) as file:
            opening = file.read(65_536)
    except KeyAbsent:
        return True
    if name == MANIFEST:
        return next(read_manifest(output), None) is not None
    return name != SUMMARY and INTRODUCTION.encode() in opening


class _Listing:
    """The output's files. Only these are ever deleted, and as a listing follows no link, they lie inside it."""

    def __init__(self, output: Store) -> None:
        self._output = output
        self.sizes = {key: size for key, size in output.sizes() if not key.startswith(".sitemill/")}
        self._spellings = {folded: key for key in self.sizes if (folded := fold(key)) != key}

    def find(self, path: str) -> str | None:
        """The file that a path leads to, which has another spelling where the file system ignores case."""
        if path in self.sizes:
            return path
        folded = fold(path)
        twin = self._spellings.get(folded, folded)
        return twin if twin in self.sizes and self._output.read(path) is not None else None


def reconcile(output: Store, plan: Plan, pages: list[PlannedPage], shelf: Shelf, replace: bool) -> None:
    """Fits a plan to what the output holds now, or raises `OutputError`. It changes nothing there."""
    listing = _Listing(output)
    if not listing.sizes:
        return
    claim = _read_claim(output)
    earlier = _earlier_pages(output) if MANIFEST in listing.sizes else {}
    paths = [page.path for page in pages] if "markdown" in plan.artifacts else []
    owned = {found: page.sha256 for page in earlier.values() if page.path and (found := listing.find(page.path))}

    count = len(earlier)
    for page in pages:
        if before := earlier.pop(public_url(page.url, plan.origin), None):
            page.earlier = before.sha256
            if before.path == page.path and (found := listing.find(page.path)):
                page.stored_size = listing.sizes[found]
    same_site = set(claim.urls) == set(plan.urls) if claim else not count or len(earlier) < count
    if not same_site and not replace:
        raise _other_site(output, claim)
    if same_site:
        plan.removed = [_removal(url, page) for url, page in earlier.items()]

    taken = set(map(listing.find, paths))
    stale = [path for path in owned if path not in taken]
    wanted = set(paths) if earlier else set()
    gone = sum(page.path not in wanted for page in earlier.values()) if paths or not owned else len(stale)
    if count >= _GUARDED_PAGES and 2 * gone > count and not replace:
        raise _refusal(f"This run would remove {gone:,} of the {count:,} pages in {output.location}")

    names = set(plan.files)
    written_to = set(map(listing.find, names))
    for name, sha256 in claim.files.items() if claim else ():
        if not (is_artifact(name) and (found := listing.find(name))):
            continue
        if name in names:
            plan.stored[name] = StoredFile(sha256, listing.sizes[found])
        elif found in written_to:  # only the case of its folder has changed
            owned[found] = b""
        elif _sha256(output, found).hex() == sha256:
            plan.deletes.append(found)
        else:
            plan.warnings.append(f"{one_line(name)} is no longer written, but was left because it has been edited.")
    for path in stale:
        if _sha256(output, path) == owned[path]:
            plan.deletes.append(path)
        else:
            plan.warnings.append(f"{one_line(path)} is no longer a page, but was left because it has been edited.")

    _refuse_folders(output, listing, {*paths, *names, MANIFEST, SUMMARY})
    plan.obstacles = sorted(folder for folder in _folders([*paths, *names]) if folder in listing.sizes)
    unclaimed = (*paths, *(name for name in names if name not in plan.stored))
    foreign = {path for path in unclaimed if (found := listing.find(path)) and found not in owned}
    foreign -= _already_right(output, foreign, plan, pages, shelf)
    foreign.update(name for name in (MANIFEST, SUMMARY) if not _could_be_ours(output, name, claim))
    if (foreign or plan.obstacles) and not replace:
        raise _in_the_way(output, [*sorted(foreign), *plan.obstacles])


def _earlier_pages(output: Store) -> dict[str, _EarlierPage]:
    pages = {}
    for line in read_manifest(output):
        if line.status in (Status.SAVED, Status.KEPT) and line.sha256:
            path = line.path if line.path and line.path.endswith(".md") else None
            try:
                pages[line.url] = _EarlierPage(path, bytes.fromhex(line.sha256), line.depth)
            except ValueError:
                continue
    return pages


def _removal(url: str, page: _EarlierPage) -> ManifestLine:
    return ManifestLine(
        url=url, status=Status.SKIPPED, detail="no longer reached", depth=page.depth, change=Change.REMOVED
    )


def _folders(paths: Iterable[str]) -> set[str]:
    folders = set()
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in folders:
            folders.add(path)
    return folders


def _refuse_folders(output: Store, listing: _Listing, paths: set[str]) -> None:
    """Even --replace deletes no folder of someone else's files."""
    if clashes := _folders(listing.sizes) & paths:
        raise OutputError(
            f"{output.location}/{min(clashes)} is a folder where a file must go, which --replace does not delete; "
            "move it, or choose another output with -o."
        )


def _already_right(output: Store, paths: set[str], plan: Plan, pages: list[PlannedPage], shelf: Shelf) -> set[str]:
    """Those of the paths that hold exactly what would be written. The plan is told to leave them."""
    if not paths:
        return set()
    right = set()
    artifacts = {BUNDLE: Artifact()} if BUNDLE in paths else {}
    needed = pages if artifacts or plan.local_links else [page for page in pages if page.path in paths]
    for planned, page in render(plan, needed, shelf, artifacts.get(BUNDLE)):
        if planned.path in paths and output.read(planned.path) == page.file():
            planned.in_place = True
            right.add(planned.path)
    for name, fill in later_files(plan, pages, shelf):
        if name in paths:
            fill(artifacts.setdefault(name, Artifact()))
            artifacts[name].end()
    for name, artifact in artifacts.items():
        written = artifact.end()
        if _sha256(output, name).hex() == written.sha256:
            plan.stored[name] = written
            right.add(name)
    return right


def _sha256(output: Store, key: str) -> bytes:
    """Empty for what is not there, such as the target of a broken link."""
    digest = hashlib.sha256()
    try:
        with output.open(key) as file:
            while chunk := file.read(1 << 20):
                digest.update(chunk)
    except KeyAbsent:
        return b""
    return digest.digest()


def _other_site(output: Store, claim: _Claim | None) -> OutputError:
    owner = one_line(", ".join(claim.urls)) if claim else "another site"
    return _refusal(f"{output.location} holds the output of {owner}")


def _in_the_way(output: Store, paths: list[str]) -> OutputError:
    others = f" and {len(paths) - 1:,} more" if len(paths) > 1 else ""
    return _refusal(f"This run would overwrite {output.location}/{paths[0]}{others}, which sitemill did not write")


def _refusal(cause: str) -> OutputError:
    return OutputError(f"{cause}; choose another output with -o, or allow it with --replace.")
