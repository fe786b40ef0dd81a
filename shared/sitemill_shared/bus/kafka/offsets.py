"""Which of a partition's records are finished, and how a commit says so."""

import re
from itertools import islice
from typing import NamedTuple

_LISTED = 300  # a commit's note may hold 4,096 characters
_NOTE = re.compile(r"1(?: \d+)+")


class Backlog(NamedTuple):
    """What one consumer has before it."""

    partitions: int = 0
    paused: int = 0
    """Partitions that wait for a newer sitemill."""
    unread: int = 0
    unfinished: int = 0


class Offsets:
    """A commit names the lowest unfinished offset. So that one slow record does not have all after it repeated, its
    note holds a format number, then the other unfinished offsets and the first unseen one, counted from the lowest.
    """

    def __init__(self, committed: int, note: str = "") -> None:
        listed = [committed + int(step) for step in note.split()[1:]] if _NOTE.fullmatch(note) else [committed]
        self.next = listed[-1]
        """The first offset that nobody has seen."""
        self.unfinished = dict.fromkeys(offset for offset in (committed, *listed) if offset < self.next)
        """In rising order."""

    def begin(self, offset: int) -> bool:
        """Notes a record that has arrived, and says whether it is still to be handled."""
        if offset >= self.next:
            self.next = offset + 1
            self.unfinished[offset] = None
        return offset in self.unfinished

    def finish(self, offset: int) -> None:
        self.unfinished.pop(offset, None)

    def skip_to(self, offset: int) -> None:
        """Gives up on the records that the broker no longer has."""
        self.next = max(self.next, offset)
        self.unfinished = {unfinished: None for unfinished in self.unfinished if unfinished >= offset}

    def commit(self) -> tuple[int, str]:
        listed = list(islice(self.unfinished, _LISTED))
        if len(listed) < _LISTED:
            listed.append(self.next)
        lowest, *others = listed
        return lowest, " ".join(["1", *(str(offset - lowest) for offset in others)]) if others else ""
