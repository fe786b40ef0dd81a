"""What a journal has told, ready to be looked up."""

import tempfile

import msgspec

from sitemill_shared.limits import MIB
from sitemill_shared.messages import Kind, Outcome

_decode = msgspec.msgpack.Decoder(Outcome).decode


class Recall:
    """Outcomes by URL. They hold every link of a site, so all but their places lie in a scratch file."""

    def __init__(self) -> None:
        self._scratch = tempfile.SpooledTemporaryFile(4 * MIB)  # noqa: SIM115 (see close)
        self._end = 0
        self._places: dict[Kind, dict[str, int]] = {kind: {} for kind in Kind}  # offset << 32 | size

    def add(self, outcome: Outcome) -> None:
        """Replaces what was known of the URL."""
        self._scratch.seek(self._end)
        size = self._scratch.write(msgspec.msgpack.encode(outcome))
        self._places[outcome.kind][outcome.url] = self._end << 32 | size
        self._end += size

    def has(self, url: str, kind: Kind) -> bool:
        return url in self._places[kind]

    def get(self, url: str, kind: Kind) -> Outcome | None:
        place = self._places[kind].get(url)
        if place is None:
            return None
        self._scratch.seek(place >> 32)
        return _decode(self._scratch.read(place & 0xFFFFFFFF))

    def close(self) -> None:
        self._scratch.close()
