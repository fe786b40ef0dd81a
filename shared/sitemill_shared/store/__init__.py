"""Where data is kept: keys with `/` between their parts, each holding bytes that change all at once."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import IO, Protocol

from sitemill_shared.packing import Writable


class Store(Protocol):
    """Calls block, so services make them in threads. A store that cannot be used raises `OutputError`."""

    location: str
    """For messages to the user."""
    parallel_writes: int
    """How many writes are worth having under way at once."""

    def at(self, prefix: str) -> "Store":
        """The part of this store below a prefix."""

    def read(self, key: str) -> bytes | None: ...

    def open(self, key: str) -> IO[bytes]:
        """A seekable file for something too large to read whole."""

    def write(self, key: str, data: bytes) -> None: ...

    def writer(self, key: str) -> AbstractContextManager[Writable]:
        """Streams a value that appears when the block ends, and not at all if it raises."""

    def delete(self, keys: Iterable[str]) -> None:
        """Removes those of the keys that exist."""

    def sizes(self, prefix: str = "") -> Iterator[tuple[str, int]]:
        """Each whole key below a prefix that is empty or ends in `/`, with its size, in no order."""


@dataclass(frozen=True)
class Site:
    """One site's two places: what readers see, and what sitemill keeps for itself."""

    output: Store
    state: Store


def clear(store: Store, prefix: str = "") -> None:
    store.delete([key for key, _ in store.sizes(prefix)])
