"""Recognises links that would never end, or that plainly lead to no page."""

from collections import Counter

from sitemill_shared import limits
from sitemill_shared.reasons import Reason
from sitemill_shared.urls import split_origin

# Only endings that no page has: `/docs/node.js` may well be one, and its Content-Type will tell.
_FILE_ENDINGS = frozenset(
    "7z aac apk avi avif bin bmp bz2 css deb dmg doc docx eot epub exe flac gif gz ico iso jar jpeg jpg m4a m4v mkv "  # noqa: SIM905
    "mov mp3 mp4 mpeg msi odp ods odt ogg ogv otf pdf png ppt pptx psd rar rpm svg tar tgz tif tiff ttf wasm wav "
    "webm webp whl woff woff2 xls xlsx xz zip zst".split()
)


def is_file(url: str) -> bool:
    """Whether the URL's ending shows that asking for it is a waste."""
    name = url.partition("?")[0].rpartition("/")[2]
    stem, _, ending = name.rpartition(".")
    return bool(stem) and ending.lower() in _FILE_ENDINGS and ":" not in name  # a wiki's File:a.png is a page


class Traps:
    """Judges links one by one; the order matters only for which query variants make it."""

    def __init__(self) -> None:
        self.cut: Counter[str] = Counter()
        self._variants: Counter[str] = Counter()

    def judge(self, url: str, depth: int) -> tuple[Reason, str] | None:
        """The reason to cut a link, with the limit that it passed."""
        page, _, query = url.partition("?")
        origin, path = split_origin(page)
        if depth > limits.HOPS:
            folder = page[: page.rfind("/") + 1]
            return self._cut(f"{page}?*" if query else f"{folder}*", f"over {limits.HOPS:,} hops from the start")
        if path.count("/") > limits.SEGMENT_REPEATS:
            segments = [segment for segment in path.split("/") if segment]
            if len(segments) - len(set(segments)) >= limits.SEGMENT_REPEATS:
                segment, repeats = Counter(segments).most_common(1)[0]
                if repeats > limits.SEGMENT_REPEATS:
                    pattern = f"{origin}/**/{segment}/**/{segment}/**"
                    return self._cut(pattern, f"a path segment repeated over {limits.SEGMENT_REPEATS} times")
        if query:
            self._variants[page] += 1
            if self._variants[page] > limits.QUERY_VARIANTS:
                return self._cut(f"{page}?*", f"over {limits.QUERY_VARIANTS:,} query variants of one path")
        return None

    def _cut(self, pattern: str, detail: str) -> tuple[Reason, str]:
        self.cut[pattern] += 1
        return Reason.TRAP, detail
