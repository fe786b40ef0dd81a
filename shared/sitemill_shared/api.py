"""What the gateway answers, as both it and its clients read it."""

import re
from enum import StrEnum
from typing import Any, Literal

import msgspec

from sitemill_shared.manifest import ManifestLine
from sitemill_shared.progress import Progress
from sitemill_shared.reasons import Reason
from sitemill_shared.summary import Summary

MOST_PER_PAGE = 1000

_PATH_PART = re.compile(r"[^.\x00-\x1f\x7f\\:\ud800-\udfff][^\x00-\x1f\x7f\\:\ud800-\udfff]*")


class State(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    STALLED = "stalled"
    PUBLISHED = "published"
    FAILED = "failed"
    CANCELLED = "cancelled"

    @property
    def ended(self) -> bool:
        return self in (State.PUBLISHED, State.FAILED, State.CANCELLED)


class JobStatus(msgspec.Struct, frozen=True, kw_only=True):
    """A job as it stands. `error` is the cause of a failure, and `summary` is set once the job is published."""

    id: str
    name: str
    state: State
    submitted: str
    """In ISO 8601, UTC."""
    options: dict[str, Any]
    """Those that differ from the defaults, and never a secret one."""
    progress: Progress
    error: str | None = None
    summary: Summary | None = None
    reported: float | None = None
    """When `progress` was measured, in seconds since the epoch."""


class JobList(msgspec.Struct, frozen=True):
    """Jobs. Unless `next` is null, pass it as `after` to get more, even after a short page."""

    jobs: list[JobStatus]
    next: str | None = None


class ManifestPage(msgspec.Struct, frozen=True):
    """Lines of a manifest. Unless `next` is null, pass it as `after` to get more, even after a short page."""

    lines: list[ManifestLine]
    next: str | None = None


class Explanation(msgspec.Struct, frozen=True):
    """Why URLs were not saved. `meaning` follows their count. Those out of scope have no line in the manifest."""

    reason: Reason
    kind: Literal["out-of-scope", "left-out", "failure"]
    meaning: str
    remedy: str


class Problem(msgspec.Struct, frozen=True):
    """Why a request was not carried out. `field` is the part of the request that is at fault, if one is."""

    error: str
    field: str | None = None


def is_artifact_path(path: str) -> bool:
    """Whether an output could hold this path. None that passes leaves its folder or is hidden, on any system."""
    parts = path.split("/")
    return (
        all(_PATH_PART.fullmatch(part) and len(part.encode()) <= 255 for part in parts) and len(path.encode()) <= 1024
    )
