"""Judges a body that has no stated length, and so ends wherever its connection does."""

import re

_OPENING = re.compile(rb"<(?:!doctype html|html|urlset|sitemapindex|rss|feed)\b", re.IGNORECASE)
_CLOSING = re.compile(rb"</(?:body|html|urlset|sitemapindex|rss|feed)\s*>", re.IGNORECASE)
_SAME_ENDINGS = 3
_ENDING_BYTES = 64
_REMEMBERED = 10_000


class Endings:
    """HTML may leave out its last end tags, so a document without them is whole if it keeps ending the same way."""

    def __init__(self) -> None:
        self._doubted: dict[str, tuple[bytes, int]] = {}

    def is_cut_off(self, url: str, body: bytes) -> bool:
        earlier, times = self._doubted.pop(url, (b"", 0))
        if body and (not _OPENING.search(body, 0, 1024) or _CLOSING.search(body)):
            return False
        ending = body[-_ENDING_BYTES:]
        times = times + 1 if ending == earlier else 1
        if times >= _SAME_ENDINGS:
            return False
        self._doubted[url] = ending, times
        if len(self._doubted) > _REMEMBERED:
            del self._doubted[next(iter(self._doubted))]
        return True
