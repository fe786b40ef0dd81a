"""A cheap estimate of how many tokens a language model would count in a text.

Each byte has a class, and costs by its own class and that of the byte before it. No step loops in Python.
"""

import math
import zlib

SAFE_SHARE = 0.85
"""A text whose estimate is within this share of a limit is within the limit by a real tokenizer too."""

_CLASSES = {  # all else is ".", punctuation
    "a": range(ord("a"), ord("z") + 1),
    "A": range(ord("A"), ord("Z") + 1),
    "0": range(ord("0"), ord("9") + 1),
    " ": b" \t",
    "\n": b"\n",
    "~": range(0x80, 0xC0),  # the rest of a character in UTF-8; below, its first byte
    "L": range(0xC0, 0xCD),  # Latin letters with accents
    "C": range(0xCD, 0xE2),  # Greek, Cyrillic, Arabic, Hebrew, Indic scripts, Thai
    "S": b"\xe2\xee\xef",  # symbols and wide punctuation
    "K": b"\xe3",  # kana
    "H": range(0xE4, 0xEE),  # Han and Hangul
    "E": range(0xF0, 0x100),  # emoji
}
# fmt: off
WEIGHTS = {
    "a": 0.037, "A": 0.223, "0": 0.437, "\n": 0.243, ".": 0.14, "L": 1.17, "C": 0.258, "S": 0.936,
    "K": 0.751, "H": 0.77, "E": 2.0, " a": 0.241, " 0": 1.685, " .": 0.243, "  ": 0.074, ".a": 1.076,
    ".A": 0.78, ".0": 1.316, ". ": 0.854, ".\n": 0.83, "aA": 0.465, "a0": 1.832, "a.": 0.155, "a ": 0.663,
    "a\n": 1.793, "0a": 0.864, "0 ": 0.527,
}
"""Tokens for a byte of one class, and for two classes in a row; from benchmarks/tokens.py."""
# fmt: on

_NAMES = [".", *_CLASSES]
_CLASS_OF = bytes(next((n for n, members in enumerate(_CLASSES.values(), 1) if b in members), 0) for b in range(256))
PAIRS = {16 * first + second: a + b for first, a in enumerate(_NAMES) for second, b in enumerate(_NAMES)}
_UNIT = 64
_COSTS = bytes(
    round(_UNIT * (WEIGHTS.get(pair[1], 0) + WEIGHTS.get(pair, 0))) if (pair := PAIRS.get(code)) else 0
    for code in range(256)
)
_WINDOWS, _WINDOW = 32, 96


def class_pairs(text: str) -> bytes:
    """For each byte, its key in `PAIRS`."""
    classes = text.encode(errors="replace").translate(_CLASS_OF)
    number = int.from_bytes(classes)
    return (number >> 4 | number).to_bytes(len(classes))


def estimate_tokens(text: str) -> int:
    """A long text is judged by samples from all through it, so the cost stays small."""
    sample = text
    if len(text) > _WINDOWS * _WINDOW:
        step = max(_WINDOW, min(len(text) // _WINDOWS, 1009))
        sample = "".join([text[start : start + _WINDOW] for start in range(0, len(text), step)])
    return math.ceil(_total(class_pairs(sample).translate(_COSTS)) / _UNIT * len(text) / max(1, len(sample)))


def _total(costs: bytes) -> int:
    """`sum`, but quicker: the lower half of an Adler-32 is the sum of the bytes, and 256 of them cannot overflow it."""
    return sum([zlib.adler32(costs[start : start + 256], 0) & 0xFFFF for start in range(0, len(costs), 256)])
