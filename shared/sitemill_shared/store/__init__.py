"""Where data is kept: keys with `/` between their parts, each holding bytes that change all at once."""

import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import IO, Protocol

from sitemill_shared.errors import StoreError
from sitemill_shared.packing import Writable


class KeyAbsent(StoreError):
    """There is no such key. No other error means that: a store that fails is not an empty one."""


class StoreUnreachable(StoreError):
    """The store gave no answer for as long as it was waited for. It may come back."""


class Store(Protocol):
    """Calls block, so services make them in threads. A store that cannot be used raises `StoreError`."""

    location: str
    """For messages to the user."""
    parallel_writes: int
    """How many writes are worth having under way at once."""

    def at(self, prefix: str) -> "Store":
        """The part of this store below a prefix."""

    def read(self, key: str) -> bytes | None: ...

    def open(self, key: str) -> IO[bytes]:
        """A seekable file for something too large to read whole. Raises `KeyAbsent`."""

    def write(self, key: str, data: bytes) -> None: ...

    def writer(self, key: str) -> AbstractContextManager[Writable]:
        """Streams a value that appears when the block ends, and not at all if it raises."""

    def delete(self, keys: Iterable[str]) -> None:
        """Removes those of the keys that exist."""

    def sizes(self, prefix: str = "") -> Iterator[tuple[str, int]]:
        """Each whole key below a prefix that is empty or ends in `/`, with its size, in no order."""

    def listing(self, prefix: str = "") -> Iterator[tuple[str, int, int]]:
        """As `sizes`, and when each key last changed: nanoseconds since the epoch, by the store's own clock."""

    def keys(self, prefix: str, after: str = "", limit: int = 1000) -> list[str]:
        """One page of the whole keys below such a prefix, in order: the first that follow the whole key `after`."""


@dataclass(frozen=True)
class Site:
    """One site's two places: what readers see, and what sitemill keeps for itself."""

    output: Store
    state: Store


def clear(store: Store, prefix: str = "") -> None:
    store.delete([key for key, _ in store.sizes(prefix)])


def is_bucket(location: object) -> bool:
    return isinstance(location, str) and location[:3].lower() == "s3:"


def check_writable(store: Store) -> None:
    """Writes and deletes one key, so that a store that refuses either raises `StoreError` before any work is done."""
    key = f"probe-{os.urandom(8).hex()}"
    store.write(key, b"sitemill")
    store.delete([key])
