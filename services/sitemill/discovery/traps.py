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


def _feeds_on_itself(query: str) -> bool:
    """Whether a query has grown by taking in the page's own, as `?next=` and `&sort=` links do."""
    if "%" + "25" * limits.SEGMENT_REPEATS in query:
        return True
    pairs = query.split("&")
    return len(pairs) > limits.SEGMENT_REPEATS and max(Counter(pairs).values()) > limits.SEGMENT_REPEATS


class Mirrors:
    """Finds the pages of a server that answers every path alike, so that relative links branch out without end.

    Such a page was itself reached by one of the relative links that it holds. A repeated segment would end it too,
    but with ten links only after billions of requests.
    """

    def __init__(self) -> None:
        self.links: dict[str, str] = {}
        """The links to cut, each with its pattern."""

    def inspect(self, url: str, links: list[str]) -> None:
        """Looks at one page. No other plays a part in the verdict, so neither does their order."""
        folder = url[: url.partition("?")[0].rfind("/") + 1]
        start, name, joined = len(folder), folder[folder.rfind("/", 0, -1) + 1 :], "\n".join(links)
        if joined.count(name) <= joined.count(folder) * folder.count(name):  # no link names the folder once more
            return
        below = [link for link in links if link.find("/", start) > 0 and link.startswith(folder)]
        steps = {path[: path.rfind("/") + 1] for link in below if "/" in (path := link[start:].partition("?")[0])}
        if len(steps) < 2:
            return
        origin, root = split_origin(folder)
        hops = 0
        while step := max((step for step in steps if root.endswith(f"/{step}")), key=len, default=""):
            root, hops = root.removesuffix(step), hops + 1
        if hops >= limits.SEGMENT_REPEATS or (hops > 1 and len(steps) ** (hops + 1) > limits.QUERY_VARIANTS):
            self.links.update(dict.fromkeys(below, f"{origin}{root}*/*/**"))


class Traps:
    """Judges links one by one; the order matters only for which query variants make it."""

    def __init__(self, mirrors: Mirrors) -> None:
        self._mirrors = mirrors
        self.cut: Counter[str] = Counter()
        self._variants: Counter[str] = Counter()

    def judge(self, url: str, depth: int) -> tuple[Reason, str] | None:
        """The reason to cut a link, with the limit that it passed."""
        page, _, query = url.partition("?")
        origin, path = split_origin(page)
        if depth > limits.HOPS:
            folder = page[: page.rfind("/") + 1]
            return self._cut(f"{page}?*" if query else f"{folder}*", f"over {limits.HOPS:,} hops from the start")
        if pattern := self._mirrors.links.get(url, ""):
            return self._cut(pattern, "the same relative links on every level of a path")
        if path.count("/") > limits.SEGMENT_REPEATS:
            segments = [segment for segment in path.split("/") if segment]
            if len(segments) - len(set(segments)) >= limits.SEGMENT_REPEATS:
                segment, repeats = Counter(segments).most_common(1)[0]
                if repeats > limits.SEGMENT_REPEATS:
                    pattern = f"{origin}/**/{segment}/**/{segment}/**"
                    return self._cut(pattern, f"a path segment repeated over {limits.SEGMENT_REPEATS} times")
        if query:
            if _feeds_on_itself(query):
                return self._cut(f"{page}?*", f"a query repeated or encoded over {limits.SEGMENT_REPEATS} times")
            self._variants[page] += 1
            if self._variants[page] > limits.QUERY_VARIANTS:
                return self._cut(f"{page}?*", f"over {limits.QUERY_VARIANTS:,} query variants of one path")
        return None

    def _cut(self, pattern: str, detail: str) -> tuple[Reason, str]:
        self.cut[pattern] += 1
        return Reason.TRAP, detail
