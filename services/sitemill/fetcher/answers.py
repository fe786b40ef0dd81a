"""What an HTTP answer's status and headers mean for a crawl."""

import calendar
import functools
import re
import string
import time
from collections.abc import Mapping
from email.utils import parsedate_tz
from urllib.parse import quote

from sitemill_shared import limits
from sitemill_shared.messages import Answered, Fetch, Kind, Media, Result, Validators
from sitemill_shared.reasons import Reason
from sitemill_shared.urls import resolve

SIZE_LIMITS = {Kind.PAGE: limits.PAGE_BYTES, Kind.SITEMAP: limits.SITEMAP_BYTES, Kind.ROBOTS: limits.ROBOTS_BYTES}

_MEDIA = {
    "text/html": Media.HTML,
    "application/xhtml+xml": Media.HTML,
    "text/markdown": Media.MARKDOWN,
    "text/x-markdown": Media.MARKDOWN,
    "": Media.HTML,
}
_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE | re.ASCII)
_TYPE_LENGTH = 1024
_FIT_TO_RETURN = re.compile(r"[ -~]{1,512}")


def unsuccessful(request: Fetch, status: int, headers: Mapping[str, str], latency: float) -> Answered:
    """The outcome of any status but 2xx."""

    def answer(result: Result, reason: Reason, wait: float = 0) -> Answered:
        detail = f"HTTP {status}"
        return request.answer(result, reason=reason, detail=detail, http_status=status, latency=latency, wait=wait)

    if status in (300, 301, 302, 303, 307, 308):
        written = headers.get("Location", "").strip()
        location = written and resolve(request.url, quote(written, string.punctuation, errors="surrogateescape"))
        if not location:
            return answer(Result.FAILED, Reason.BAD_ANSWER)
        return request.answer(Result.REDIRECT, location=location, http_status=status, latency=latency)
    if status == 304:
        return request.answer(Result.UNCHANGED, http_status=status, latency=latency)
    if status in (404, 410):
        return answer(Result.MISSING, Reason.NOT_FOUND)
    if status in (401, 403):
        return answer(Result.FAILED, Reason.DENIED)
    if status == 407:
        return request.answer(Result.FAILED, reason=Reason.NETWORK, detail="the proxy answered HTTP 407")
    if status in (408, 429) or 500 <= status < 600:
        return answer(Result.RETRY, Reason.HTTP_ERROR, _retry_after(headers))
    return answer(Result.FAILED, Reason.HTTP_ERROR)


def too_large(request: Fetch, status: int | None) -> Answered:
    detail = f"over the limit of {SIZE_LIMITS[request.kind] // limits.MIB} MiB"
    return request.answer(Result.FAILED, reason=Reason.TOO_LARGE, detail=detail, http_status=status)


def read_content_type(url: str, content_type: str) -> tuple[str, Media | None, str | None]:
    """The bare type, what kind of page that makes the body if any, and the charset label."""
    bare, charset = _parts_of(content_type[:_TYPE_LENGTH])
    media = _MEDIA.get(bare)
    if bare in ("", "text/plain", "application/octet-stream") and url.partition("?")[0].endswith((".md", ".markdown")):
        media = Media.MARKDOWN
    return bare, media, charset


@functools.lru_cache(maxsize=64)
def _parts_of(content_type: str) -> tuple[str, str | None]:
    charset = _CHARSET.search(content_type)
    bare = re.sub(r"[^a-z0-9/.+-]", "", content_type.partition(";")[0].partition(",")[0].lower())
    return bare, charset[1] if charset else None


def validators_in(headers: Mapping[str, str]) -> Validators | None:
    """A page that changed in the very second of its answer may change again within it, so that date proves nothing."""
    etag, modified = (
        value if _FIT_TO_RETURN.fullmatch(value := headers.get(name, "")) else "" for name in ("ETag", "Last-Modified")
    )
    if modified == headers.get("Date"):
        modified = ""
    return Validators(etag, modified) if etag or modified else None


def conditions(validators: Validators) -> dict[str, str]:
    named = {"If-None-Match": validators.etag, "If-Modified-Since": validators.last_modified}
    return {name: value for name, value in named.items() if value}


def _retry_after(headers: Mapping[str, str]) -> float:
    """Seconds, or a date that is measured against the server's own clock."""
    written = headers.get("Retry-After", "").strip()
    if re.fullmatch(r"[0-9]{1,15}(\.[0-9]+)?", written):
        return float(written)
    until = _moment(written)
    return max(until - (_moment(headers.get("Date", "")) or time.time()), 0) if until else 0


def _moment(date: str) -> float | None:
    parts = parsedate_tz(date)
    return calendar.timegm(parts[:6]) - (parts[9] or 0) if parts and 1970 < parts[0] < 9999 else None
