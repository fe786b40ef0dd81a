"""A cheap estimate of how many tokens a language model would count in a text."""

import math

_ASCII_PER_TOKEN = 4
_TOKENS_PER_EXTRA_BYTE = 0.3


def estimate_tokens(text: str) -> int:
    """About four ASCII characters make a token; other scripts cost more, in step with their length in UTF-8."""
    extra_bytes = 0 if text.isascii() else len(text.encode(errors="replace")) - len(text)
    return math.ceil(len(text) / _ASCII_PER_TOKEN + extra_bytes * _TOKENS_PER_EXTRA_BYTE)
