"""A folder that is kept equal to a published site. Nothing in it changes until every new file has been staged."""

import contextlib
import hashlib
import itertools
import os
import re
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

import msgspec

from sitemill.aggregator.names import BUNDLE, INDEX, fold
from sitemill.runtime.workspace import STATE_FOLDER
from sitemill_shared.api import is_artifact_path
from sitemill_shared.errors import OutputError, SitemillError
from sitemill_shared.manifest import MANIFEST, SUMMARY, decode_manifest
from sitemill_shared.store.folder import FolderStore

_RECORD = f"{STATE_FOLDER}/pulled.json"
_SHA256 = re.compile(r"[0-9a-f]{64}")
_LAST = (BUNDLE, INDEX, MANIFEST, SUMMARY)


class Publication(msgspec.Struct):
    """What a summary and its manifest vouch for."""

    version: str
    urls: tuple[str, ...]
    files: dict[str, str] = {}
    """The SHA-256 of each path."""


class _Record(msgspec.Struct):
    """What pulls have written here. While one is under way, a path has both its old and its new hash."""

    urls: tuple[str, ...]
    files: dict[str, list[str]]
    format: int = 1


@dataclass
class Changes:
    written: int
    unchanged: int
    bytes: int = 0
    removed: int = 0
    edited: list[str] = field(default_factory=list)


def read_publication(summary_file: str, manifest_file: str) -> Publication | None:
    """None if the summary is absent or is not sitemill's."""
    try:
        with open(summary_file, encoding="utf-8-sig") as summary:
            publication = msgspec.json.decode(summary.read(), type=Publication)
    except (OSError, ValueError):
        return None
    with contextlib.suppress(OSError), open(manifest_file, "rb") as manifest:
        publication.files.update(
            (line.path, line.sha256) for line in decode_manifest(manifest) if line.path and line.sha256
        )
    return publication


class Mirror:
    def __init__(self, folder: str, replace: bool) -> None:
        self._folder = folder
        self._replace = replace
        self._serial = itertools.count()
        self._urls: tuple[str, ...] = ()
        self._wanted: dict[str, str] = {}
        self._outdated: list[str] = []
        self._obstacles: list[str] = []

    def __enter__(self) -> Self:
        staging = os.path.join(self._folder, STATE_FOLDER, "tmp")
        os.makedirs(staging, exist_ok=True)
        self._staging = tempfile.mkdtemp(dir=staging)
        self._store = FolderStore(self._folder, self._staging)
        self._record = self._read_record()
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self._staging, ignore_errors=True)

    def scratch(self) -> str:
        return os.path.join(self._staging, f"part-{next(self._serial)}")

    def stage(self, scratch: str, sha256: str) -> None:
        os.replace(scratch, self.staged(sha256))

    def staged(self, sha256: str) -> str:
        return os.path.join(self._staging, sha256)

    def plan(self, publication: Publication, lists: dict[str, str]) -> dict[str, str]:
        """The paths that still have to be staged, with their hashes. Raises if the pull would destroy something."""
        self._urls, self._wanted = publication.urls, publication.files | lists
        _check_paths(self._wanted)
        earlier = read_publication(self._path(SUMMARY), self._path(MANIFEST))
        recorded = self._record.urls if any(map(self._hash, self._record.files)) else ()
        owner = earlier.urls if earlier else recorded
        if owner and set(owner) != set(self._urls) and not self._replace:
            raise _refusal(f"{self._folder} holds the output of {', '.join(owner)}")
        blocked = set(filter(self._blocks, _folders(self._wanted)))
        self._obstacles = sorted(folder for folder in blocked if blocked.isdisjoint(_folders([folder])))
        behind = tuple(f"{obstacle}/" for obstacle in self._obstacles)
        self._outdated = [
            path for path, sha256 in self._wanted.items() if path.startswith(behind) or self._hash(path) != sha256
        ]
        present = [path for path in self._outdated if not path.startswith(behind) and os.path.lexists(self._path(path))]
        for path in present:
            if os.path.isdir(self._path(path)) and not os.path.islink(self._path(path)):
                raise OutputError(f"{self._path(path)} is a folder where a file must go; move it, or use another -o.")
        ours = {*self._record.files, *((*earlier.files, *lists) if earlier else ())}
        ours |= self._twins(present, ours)
        foreign = [*sorted(path for path in present if path not in ours), *self._obstacles]
        if foreign and not self._replace:
            others = f" and {len(foreign) - 1:,} more" if len(foreign) > 1 else ""
            raise _refusal(f"This would overwrite {self._path(foreign[0])}{others}, which sitemill did not write")
        return {
            path: self._wanted[path] for path in self._outdated if not os.path.exists(self.staged(self._wanted[path]))
        }

    def commit(self) -> Changes:
        """Pages, then the indexes, the manifest, the deletes and the summary. Another pull completes a broken one."""
        changes = Changes(len(self._outdated), len(self._wanted) - len(self._outdated))
        pulled = self._record.files
        for path in self._outdated:
            pulled[path] = [*pulled.get(path, ()), self._wanted[path]]
        self._write_record(pulled)
        self._store.delete(self._obstacles)
        uses = Counter(self._wanted[path] for path in self._outdated)
        for path in sorted(self._outdated, key=_turn):
            if path != SUMMARY:
                changes.bytes += self._place(path, uses)
        stale = [path for path in pulled if path not in self._wanted]
        self._remove(set(stale) - self._twins(stale, self._wanted), changes)
        if SUMMARY in self._outdated:
            changes.bytes += self._place(SUMMARY, uses)
        self._write_record({path: [sha256] for path, sha256 in self._wanted.items() if path in pulled})
        return changes

    def _place(self, path: str, uses: Counter[str]) -> int:
        sha256 = self._wanted[path]
        source = self.staged(sha256)
        uses[sha256] -= 1
        if uses[sha256]:
            source = shutil.copyfile(source, self.scratch())
        os.makedirs(os.path.dirname(self._path(path)), exist_ok=True)
        os.replace(source, self._path(path))
        return os.path.getsize(self._path(path))

    def _remove(self, stale: set[str], changes: Changes) -> None:
        for path in sorted(stale):
            if any(map(self._blocks, _folders([path]))) or not (found := self._hash(path)):
                continue
            if found in self._record.files[path]:
                self._store.delete([path])
                changes.removed += 1
            else:
                changes.edited.append(path)

    def _twins(self, paths: Iterable[str], others: Iterable[str]) -> set[str]:
        """Those of the paths that are one file with one of the others, where the file system ignores case."""
        spellings = {fold(other): other for other in others}
        twins = set()
        for path in paths:
            with contextlib.suppress(KeyError, OSError):
                if os.path.samefile(self._path(spellings[fold(path)]), self._path(path)):
                    twins.add(path)
        return twins

    def _blocks(self, folder: str) -> bool:
        """Whether a file stands in a folder's place, or a link, which might lead out of the mirror."""
        return os.path.islink(path := self._path(folder)) or (os.path.exists(path) and not os.path.isdir(path))

    def _hash(self, path: str) -> str:
        """Empty for what is no file."""
        if not os.path.isfile(self._path(path)):
            return ""
        with open(self._path(path), "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def _path(self, path: str) -> str:
        """Names are UTF-8 on disk, whatever the locale says."""
        return os.path.join(self._folder, os.fsdecode(path.encode()))

    def _read_record(self) -> _Record:
        try:
            record = msgspec.json.decode(self._store.read(_RECORD) or b"", type=_Record)
        except ValueError:
            return _Record((), {})
        if record.format > 1:
            raise OutputError(f"{self._folder} was pulled by a newer sitemill; upgrade, or choose another -o.")
        return _Record(record.urls, {path: hashes for path, hashes in record.files.items() if is_artifact_path(path)})

    def _write_record(self, files: dict[str, list[str]]) -> None:
        self._store.write(_RECORD, msgspec.json.encode(_Record(self._urls, files)))


def _check_paths(files: dict[str, str]) -> None:
    folders = _folders(files)
    for path, sha256 in files.items():
        if not is_artifact_path(path) or path in folders or not _SHA256.fullmatch(sha256):
            raise SitemillError(
                f"The gateway lists a file that no output can hold, {path[:200]!r}. Nothing was changed."
            )


def _folders(paths: Iterable[str]) -> set[str]:
    return {path[: slash.start()] for path in paths for slash in re.finditer("/", path)}


def _turn(path: str) -> tuple[int, bool]:
    """Whatever links to a file is placed after it."""
    return _LAST.index(path) if path in _LAST else -1, not path.endswith(".md")


def _refusal(cause: str) -> OutputError:
    return OutputError(f"{cause}; choose another output with -o, or allow it with --replace.")
