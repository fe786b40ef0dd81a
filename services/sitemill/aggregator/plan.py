"""The stored plan: all that was decided about a job's output, from which any process can write it."""

import msgspec
from msgspec.structs import replace

from sitemill.aggregator.names import BUNDLE, part_name
from sitemill_shared.errors import OutputError
from sitemill_shared.ledger import Entry, run_key
from sitemill_shared.manifest import ManifestLine
from sitemill_shared.messages import Job
from sitemill_shared.packing import read_records, write_records, zstd
from sitemill_shared.store import Store
from sitemill_shared.summary import Size

_FORMAT = 3
_PENDING = "pending"
"""Names the job whose plan is stored and not yet carried out."""
_PLAN = "plan"
_PAGES = "plan-pages"


class PlannedPage(msgspec.Struct, array_like=True, gc=False):
    """One page to publish. Planning fills it in step by step."""

    url: str
    """Its crawl key."""
    digest: bytes
    depth: int
    salvaged: bool = False
    """Its record was made from the earlier output, so its title and description are final."""
    title: str = ""
    path: str = ""
    heading: str = ""
    """Its title without the site's name, if the record's has that."""
    description: str | None = None
    """Set only if the record has none that will do."""
    shared_description: bool = False
    """Other pages have the same meta description, so it says nothing about this one."""
    shared_trail: bool = False
    """Other pages have the same place in a menu, so that is a tab or a switch, such as a wiki's "Read"."""
    earlier: bytes = b""
    """The SHA-256 of its file in the earlier output."""
    moved: bool = False
    """That file had another path."""
    stored_size: int = -1
    """The size of that file, if it stands at `path` and has not been edited."""
    tokens: int = 0
    """The estimate for that file."""
    in_place: bool = False
    """The file at `path` is known to have the right bytes."""


class StoredFile(msgspec.Struct, frozen=True):
    sha256: str
    size: int


class IndexLink(msgspec.Struct, frozen=True):
    """A line of an index that leads to another index, or to a part of the bundle."""

    title: str
    path: str
    description: str


class IndexSection(msgspec.Struct, frozen=True):
    name: str
    items: list[IndexLink | tuple[int, int]]
    """A pair is a slice of the plan's pages."""


class IndexFile(msgspec.Struct, frozen=True):
    path: str
    title: str
    description: str
    sections: list[IndexSection]


class Plan(msgspec.Struct, kw_only=True):
    format: int = _FORMAT
    job: Job
    basis: bytes = b""
    """A hash of all that went into the planning."""
    urls: tuple[str, ...]
    artifacts: tuple[str, ...]
    origin: str | None
    base_url: str | None
    local_links: bool
    site_name: str
    description: str
    repeats: frozenset[bytes]
    duplicates: dict[str, str]
    """Each merged URL, and the one saved in its place."""
    redirects: dict[str, str] = {}
    """Kept for local links only."""
    parts: list[tuple[int, int]] = []
    """The slice of the pages in each part of the bundle."""
    indexes: list[IndexFile] = []
    """Each after those that it links to, so llms.txt is last."""
    warnings: list[str] = []

    # The rest belongs to one run, and to the output as that run found it.
    amended: dict[str, Entry] = {}
    """Entries that replace the ledger's, or add to them."""
    stored: dict[str, StoredFile] = {}
    """The artifacts other than pages that stand unedited in the output."""
    standing: dict[str, Size] | None = None
    """The sizes of the artifacts, if every one of them is already right."""
    removed: list[ManifestLine] = []
    """The earlier output's pages that are no longer published."""
    obstacles: list[str] = []
    """Deleted before the writes, which need their names."""
    deletes: list[str] = []
    spared: list[str] = []
    """A warning for each file that is not deleted because it has been edited."""

    @property
    def files(self) -> list[str]:
        """All that is written besides the pages, the manifest and the summary."""
        parts = [part_name(number) for number in range(1, len(self.parts) + 1)]
        return [*{BUNDLE} & {*self.artifacts}, *parts, *(index.path for index in self.indexes)]


def store_plan(state: Store, plan: Plan, pages: list[PlannedPage]) -> None:
    with state.writer(run_key(plan.job, _PAGES)) as file:
        write_records(file, pages)
    state.write(run_key(plan.job, _PLAN), msgspec.msgpack.encode(plan))
    state.write(_PENDING, msgspec.json.encode(plan.job))


def close_plan(state: Store) -> None:
    state.delete([_PENDING])


def pending_job(state: Store) -> Job | None:
    stored = state.read(_PENDING)
    try:
        return None if stored is None else msgspec.json.decode(stored, type=Job)
    except ValueError:
        raise damaged(state) from None


def read_plan(state: Store, job: Job) -> tuple[Plan, list[PlannedPage]]:
    try:
        plan = msgspec.msgpack.decode(state.read(run_key(job, _PLAN)) or b"", type=Plan)
    except ValueError:
        raise damaged(state) from None
    if plan.format != _FORMAT:
        raise damaged(state)
    with state.open(run_key(job, _PAGES)) as file:
        return plan, list(read_records(file, PlannedPage))


def plan_again(state: Store, published: Job, job: Job, basis: bytes) -> tuple[Plan, list[PlannedPage]] | None:
    """The published job's plan as it would be for an empty output, if it was made from the same pages and options."""
    try:
        plan, pages = read_plan(state, published)
    except (OutputError, ValueError, zstd.ZstdError):
        return None
    if plan.basis != basis:
        return None
    for page in pages:
        page.earlier, page.moved, page.stored_size, page.in_place = b"", False, -1, False
    blank = replace(plan, job=job, stored={}, standing=None, removed=[], obstacles=[], deletes=[], spared=[])
    return blank, pages


def damaged(state: Store) -> OutputError:
    return OutputError(f"The state in {state.location} is damaged or from a newer sitemill; delete it and run again.")
