"""A store on the local disk."""

import contextlib
import heapq
import itertools
import os
from collections.abc import Iterable, Iterator
from typing import IO

from sitemill_shared.errors import StoreError
from sitemill_shared.packing import Writable
from sitemill_shared.store import KeyAbsent

_CREATE = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0)
_serial = itertools.count()


class FolderStore:
    """Writes each value in `staging` and renames it into place, so a reader or a crash never leaves half a file."""

    parallel_writes = 1

    def __init__(self, root: str, staging: str) -> None:
        self.location = root
        self._staging = staging

    def at(self, prefix: str) -> "FolderStore":
        return FolderStore(self._path(prefix.rstrip("/")), self._staging)

    def read(self, key: str) -> bytes | None:
        try:
            with open(self._path(key), "rb", buffering=0) as file:
                return file.read()
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            return None
        except OSError as error:
            raise self._failure("read", key, error) from error

    def open(self, key: str) -> IO[bytes]:
        try:
            return open(self._path(key), "rb")
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError) as error:
            raise KeyAbsent(*self._failure("read", key, error).args) from error
        except OSError as error:
            raise self._failure("read", key, error) from error

    def write(self, key: str, data: bytes) -> None:
        """With no file object, whose further system calls each wait for the interpreter's lock."""
        with self._staged(key) as descriptor:
            done = os.write(descriptor, data)
            while done < len(data):
                done += os.write(descriptor, memoryview(data)[done:])

    @contextlib.contextmanager
    def writer(self, key: str) -> Iterator[Writable]:
        with self._staged(key) as descriptor, open(descriptor, "wb", buffering=65_536, closefd=False) as file:
            yield file

    @contextlib.contextmanager
    def _staged(self, key: str) -> Iterator[int]:
        staged = f"{self._staging}/{os.getpid()}-{next(_serial)}"
        try:
            descriptor = self._create(staged)
            try:
                yield descriptor
            finally:
                os.close(descriptor)
            self._move(staged, self._path(key))
        except BaseException as error:
            with contextlib.suppress(OSError):
                os.unlink(staged)
            if isinstance(error, OSError):
                raise self._failure("write", key, error) from error
            raise

    def delete(self, keys: Iterable[str]) -> None:
        for key in keys:
            try:
                os.unlink(self._path(key))
            except (FileNotFoundError, NotADirectoryError):
                pass
            except OSError as error:
                if not os.path.isdir(self._path(key)):  # a folder is no key; systems differ in the error for it
                    raise self._failure("delete", key, error) from error
            with contextlib.suppress(OSError):  # stops at the first folder that still holds something
                while key := key.rpartition("/")[0]:
                    os.rmdir(self._path(key))

    def sizes(self, prefix: str = "") -> Iterator[tuple[str, int]]:
        return ((key, size) for key, size, _ in self.listing(prefix))

    def listing(self, prefix: str = "") -> Iterator[tuple[str, int, int]]:
        """Links are listed as they are, and not followed. A program can set mtime back, but not ctime."""
        try:
            with os.scandir(self._path(prefix)) as listing:
                entries = list(listing)
        except (FileNotFoundError, NotADirectoryError):
            return
        except OSError as error:
            raise self._failure("list", prefix, error) from error
        for entry in entries:
            name = os.fsencode(entry.name).decode(errors="surrogateescape")
            if entry.is_dir(follow_symlinks=False):
                yield from self.listing(f"{prefix}{name}/")
            else:
                with contextlib.suppress(FileNotFoundError):
                    status = entry.stat(follow_symlinks=False)
                    yield prefix + name, status.st_size, max(status.st_mtime_ns, status.st_ctime_ns)

    def keys(self, prefix: str, after: str = "", limit: int = 1000) -> list[str]:
        return heapq.nsmallest(limit, (key for key, _ in self.sizes(prefix) if key > after))

    def _path(self, key: str) -> str:
        """Names are UTF-8 on disk, whatever the locale says."""
        return f"{self.location}/{key if key.isascii() else os.fsdecode(key.encode(errors='surrogateescape'))}"

    def _create(self, staged: str) -> int:
        try:
            return os.open(staged, _CREATE, 0o666)
        except FileNotFoundError:
            os.makedirs(self._staging, exist_ok=True)
            return os.open(staged, _CREATE, 0o666)

    @staticmethod
    def _move(staged: str, path: str) -> None:
        try:
            os.replace(staged, path)
        except FileNotFoundError:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            os.replace(staged, path)

    def _failure(self, action: str, key: str, error: OSError) -> StoreError:
        return StoreError(f"Cannot {action} {self._path(key)}: {error.strerror}.")
