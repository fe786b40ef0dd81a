"""Discovery's final word on a job: the aggregator publishes exactly what it lists."""

from collections.abc import Iterable, Iterator

import msgspec

from sitemill_shared.messages import Job, Record
from sitemill_shared.packing import read_records, write_records
from sitemill_shared.reasons import Reason, Status
from sitemill_shared.store import Store


class Entry(Record, frozen=True):
    """How one in-scope URL ended. Duplicates are still `saved` here; they are merged at publishing."""

    url: str
    status: Status
    depth: int
    reason: Reason | None = None
    detail: str = ""
    http_status: int | None = None
    digest: bytes = b""
    location: str = ""
    """Where a redirect leads."""


class SitemapFailure(Record, frozen=True):
    url: str
    reason: Reason
    detail: str


class Findings(Record, frozen=True):
    """What discovery learned that belongs to no single entry."""

    starts: dict[str, str]
    """Each start URL (for a glob, the folder that holds it), and where it led."""
    home: bytes = b""
    """The digest of the page that names the site. It may have no entry."""
    host_folders: bool = False
    """Whether paths in the output start with the host."""
    out_of_scope: dict[Reason, int] = {}
    sitemaps_read: int = 0
    sitemap_failures: tuple[SitemapFailure, ...] = ()
    traps: dict[str, int] = {}
    """Each pattern that was cut, and how many URLs it cost."""
    narrower_glob: str = ""
    """The glob that would have stayed inside the start URL's path, if most pages lay outside it."""
    warnings: tuple[str, ...] = ()
    started: float = 0.0
    """Seconds since the epoch."""


def run_key(job: Job, name: str = "") -> str:
    """Where one of a job's files lies in its site's state."""
    return f"runs/{job.id}/{name}"


def messages_prefix(job: Job) -> str:
    """Where a job's messages lie that are too large for the bus."""
    return run_key(job, "messages/")


def write_ledger(state: Store, job: Job, entries: Iterable[Entry], findings: Findings) -> None:
    """Stores the entries, which must be in URL order, and then the findings, which mark the ledger as whole."""
    with state.writer(run_key(job, "ledger")) as file:
        write_records(file, entries)
    state.write(run_key(job, "findings.json"), msgspec.json.encode(findings))


def read_findings(state: Store, job: Job) -> Findings | None:
    stored = state.read(run_key(job, "findings.json"))
    return None if stored is None else msgspec.json.decode(stored, type=Findings)


def read_entries(state: Store, job: Job) -> Iterator[Entry]:
    with state.open(run_key(job, "ledger")) as file:
        yield from read_records(file, Entry)
