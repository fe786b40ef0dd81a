"""The command's exit codes."""

from enum import IntEnum
from typing import Self


class Exit(IntEnum):
    meaning: str

    def __new__(cls, code: int, meaning: str = "") -> Self:
        member = int.__new__(cls, code)
        member._value_, member.meaning = code, meaning
        return member

    DONE = 0, "Done. Links that answer 404 or 410 are reported, but are not failures."
    NOTHING_WRITTEN = 1, "Bad usage, or nothing was written."
    INCOMPLETE = 3, "The output was written, but some pages or sitemaps failed."
    INTERRUPTED = 130, "Interrupted by Ctrl-C or SIGTERM."
