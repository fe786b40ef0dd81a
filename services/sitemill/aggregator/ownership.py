"""Knows which files of an output sitemill wrote, and refuses a run that would destroy anything else."""

from collections.abc import Iterable

from sitemill.aggregator.index import INTRODUCTION
from sitemill.aggregator.intent import left_behind
from sitemill.aggregator.inventory import Claim, EarlierPage, Inventory, earlier_pages, read_claim, sha256_of
from sitemill.aggregator.manifest import read_manifest
from sitemill.aggregator.names import BUNDLE, INDEX, is_artifact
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
from sitemill_shared.summary import Change, Summary
from sitemill_shared.urls import public_url

_GUARDED_PAGES = 10
"""From this size on, an output does not lose over half of its pages unasked."""


def check_output(site: Site, options: Options) -> None:
    """Raises `OutputError` for what can be refused before any request."""
    if options.replace:
        return
    output = site.output
    claim = read_claim(output)
    if claim and set(claim.urls) != set(start_names(options)):
        raise _other_site(output, claim)
    for name in (SUMMARY, MANIFEST, *(name for name in (INDEX, BUNDLE) if name in options.artifacts)):
        if not _could_be_ours(output, name, claim):
            raise _in_the_way(output, [name])


def _could_be_ours(output: Store, name: str, claim: Claim | None) -> bool:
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


def reconcile(
    output: Store, plan: Plan, pages: list[PlannedPage], shelf: Shelf, replace: bool, planned_for: Summary | None
) -> None:
    """Fits a plan to what the output holds now, or raises `OutputError`. It changes nothing there.

    `planned_for` is the summary of the publication that had the same plan, if one had.
    """
    inventory = Inventory(output)
    if not inventory.sizes:
        return
    claim = read_claim(output)
    earlier = earlier_pages(output) if MANIFEST in inventory.sizes else {}
    paths = [page.path for page in pages] if "markdown" in plan.artifacts else []
    owned = {found: page.sha256 for page in earlier.values() if page.path and (found := inventory.find(page.path))}

    count = len(earlier)
    for page in pages:
        if before := earlier.pop(public_url(page.url, plan.origin), None):
            page.earlier, page.tokens = before.sha256, before.tokens
            if before.path == page.path:
                page.stored_size = inventory.intact_size(page.path, before.sha256)
            elif before.path and paths:
                page.moved = True
    same_site = set(claim.urls) == set(plan.urls) if claim else not count or len(earlier) < count
    if not same_site and not replace:
        raise _other_site(output, claim)
    plan.removed = [_removal(url, page) for url, page in earlier.items()]

    taken = set(map(inventory.find, paths))
    stale = [path for path in owned if path not in taken]
    wanted = set(paths) if earlier else set()
    gone = sum(page.path not in wanted for page in earlier.values()) if paths or not owned else len(stale)
    if count >= _GUARDED_PAGES and 2 * gone > count and not replace:
        raise _refusal(f"This run would remove {gone:,} of the {count:,} pages in {output.location}")

    names = set(plan.files)
    written_to = set(map(inventory.find, names))
    unfinished = set(left_behind(output, inventory))
    plan.deletes += sorted(unfinished - taken - written_to)
    for name, sha256 in claim.files.items() if claim else ():
        if not (is_artifact(name) and (found := inventory.find(name))):
            continue
        if name in names:
            owned[found] = b""
            if (size := inventory.intact_size(name, _from_hex(sha256))) >= 0:
                plan.stored[name] = StoredFile(sha256, size)
        elif found in written_to:  # only the case of its folder has changed
            owned[found] = b""
        elif found in unfinished:
            continue
        elif sha256_of(output, found).hex() == sha256:
            plan.deletes.append(found)
        else:
            plan.spared.append(f"{one_line(name)} is no longer written, but was left because it has been edited.")
    for path in (path for path in stale if path not in unfinished):
        if sha256_of(output, path) == owned[path]:
            plan.deletes.append(path)
        else:
            plan.spared.append(f"{one_line(path)} is no longer a page, but was left because it has been edited.")

    _refuse_folders(output, inventory, {*paths, *names, MANIFEST, SUMMARY})
    plan.obstacles = sorted(folder for folder in _folders([*paths, *names]) if folder in inventory.sizes)
    unclaimed = (*paths, *(name for name in names if name not in plan.stored))
    foreign = {path for path in unclaimed if (found := inventory.find(path)) and found not in owned}
    foreign = {path for path in foreign if inventory.find(path) not in unfinished}
    foreign -= _already_right(output, foreign, plan, pages, shelf)
    foreign.update(name for name in (MANIFEST, SUMMARY) if not _could_be_ours(output, name, claim))
    if (foreign or plan.obstacles) and not replace:
        raise _in_the_way(output, [*sorted(foreign), *plan.obstacles])
    if planned_for and inventory.times == planned_for.times:
        sizes = [page.stored_size for page in pages if paths] + [file.size for file in plan.stored.values()]
        complete = names == plan.stored.keys() and all(page.earlier for page in pages) and -1 not in sizes
        # After a power cut, a file can be empty without having been touched.
        if complete and sum(sizes) == sum(size.bytes for size in planned_for.sizes.values()):
            plan.standing = planned_for.sizes


def recheck(output: Store, plan: Plan, pages: list[PlannedPage]) -> None:
    """Makes a plan that has waited since a crash forget the files that have changed meanwhile."""
    inventory = Inventory(output)
    plan.standing = None
    plan.stored = {
        name: file
        for name, file in plan.stored.items()
        if inventory.intact_size(name, _from_hex(file.sha256)) == file.size
    }
    for page in pages:
        page.in_place = False
        if page.stored_size >= 0:
            page.stored_size = inventory.intact_size(page.path, page.earlier)


def _from_hex(sha256: str) -> bytes:
    try:
        return bytes.fromhex(sha256)
    except ValueError:
        return b"?"


def _removal(url: str, page: EarlierPage) -> ManifestLine:
    return ManifestLine(
        url=url, status=Status.SKIPPED, detail="no longer reached", depth=page.depth, change=Change.REMOVED
    )


def _folders(paths: Iterable[str]) -> set[str]:
    folders = set()
    for path in paths:
        while (path := path.rpartition("/")[0]) and path not in folders:
            folders.add(path)
    return folders


def _refuse_folders(output: Store, inventory: Inventory, paths: set[str]) -> None:
    """Even --replace deletes no folder of someone else's files."""
    if clashes := _folders(inventory.sizes) & paths:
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
        if sha256_of(output, name).hex() == written.sha256:
            plan.stored[name] = written
            right.add(name)
    return right


def _other_site(output: Store, claim: Claim | None) -> OutputError:
    owner = one_line(", ".join(claim.urls)) if claim else "another site"
    return _refusal(f"{output.location} holds the output of {owner}")


def _in_the_way(output: Store, paths: list[str]) -> OutputError:
    others = f" and {len(paths) - 1:,} more" if len(paths) > 1 else ""
    return _refusal(f"This run would overwrite {output.location}/{paths[0]}{others}, which sitemill did not write")


def _refusal(cause: str) -> OutputError:
    return OutputError(f"{cause}; choose another output with -o, or allow it with --replace.")
