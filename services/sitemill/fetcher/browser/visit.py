"""One page's stay in a tab: answers its requests, waits until it has settled, and reads what it shows."""

import asyncio
import base64
import contextlib
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace
from playwright.async_api import Error

from sitemill.fetcher.answers import too_large, unsuccessful
from sitemill.fetcher.browser.resources import DOUBTED_TRIES, Resources, Turns, Wish
from sitemill.fetcher.browser.tabs import Tab
from sitemill.fetcher.http import Relayed
from sitemill_shared import limits
from sitemill_shared.messages import Answered, Fetched, Result
from sitemill_shared.reasons import Reason
from sitemill_shared.urls import crawl_key, document_of, domain_of, host_of, route_of

_CODE = ("Script", "Stylesheet")
_DATA = ("XHR", "Fetch", "Preflight", "Other")
_METHODS = ("GET", "HEAD", "POST", "OPTIONS")
_MOST_REQUESTS = 2000
_POLLING = 3
"""A page that asks for one URL more often than this is polling, which is not waited for."""
_FOREIGN_SECONDS = 2.0
"""For this long a page with content waits for a request to another domain."""
_NOT_SENT = ("host", "connection", "content-length", "transfer-encoding", "sec-ch-ua")
_NOT_PASSED_ON = ("content-encoding", "content-length", "transfer-encoding", "connection", "link", "alt-svc")
_SPELLING = re.compile(r"(?:/index)?(?:\.html?)?/?$")


class Visit:
    def __init__(self, tab: Tab, resources: Resources, document: Fetched, cookies: list[str]) -> None:
        self._tab = tab
        self._resources = resources
        self._document = document
        self._request = request = document.request
        self._cookies = cookies
        self._clock = asyncio.get_running_loop().time
        self._patience = limits.timeout_for(request.settings.timeout, request.attempt)
        self._deadline = self._clock() + self._patience
        self._allowance = limits.pacing_allowance(request.delay)
        self._turns = Turns(request.delay, self._extend)
        self._hopeless = resources.hopeless(request)
        self._asked: Counter[tuple[str, bytes]] = Counter()
        self._tasks: set[asyncio.Task[None]] = set()
        self._awaited: dict[asyncio.Task[Any], tuple[str, float]] = {}
        """The requests that the page may be waiting for, each with its URL and its start."""
        self._activity = 0
        self._troubles: dict[str, Answered] = {}
        self._loads = 0
        self._left: asyncio.Future[str] = asyncio.Future()

    async def render(self) -> Fetched | Answered:
        """Raises Playwright's `Error` if the tab dies, and `TimeoutError` if it hangs."""
        self._tab.on_request = self._on_request
        reading, lost = asyncio.create_task(self._read()), asyncio.create_task(self._tab.lost.wait())
        ends: list[asyncio.Future[Any]] = [reading, lost, self._left]
        try:
            while not any(end.done() for end in ends):
                if (left := self._deadline + self._patience - self._clock()) <= 0:
                    raise TimeoutError
                await asyncio.wait(ends, timeout=left, return_when=asyncio.FIRST_COMPLETED)
            if self._left.done():
                return self._redirect(self._left.result())
            if not reading.done():
                raise Error("the tab has gone")
            return reading.result()
        finally:
            self._tab.on_request = None
            for task in (tasks := [reading, lost, *self._tasks]):
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _read(self) -> Fetched | Answered:
        if refusal := (await self._tab.send("Page.navigate", {"url": self._request.url})).get("errorText"):
            return self._failure(f"the browser would not load it: {refusal}")
        while True:
            loads = self._loads
            try:
                await self._settle()
                shown = await self._tab.evaluate(f"__sitemill.read({limits.PAGE_BYTES})")
                if loads == self._loads:
                    return self._judge(shown)
            except Error:
                if loads == self._loads:  # otherwise the page has reloaded itself
                    raise

    async def _settle(self) -> None:
        """Returns once a quiet spell has passed in the page with no request under way, or at the deadline."""
        while (left := self._deadline - self._clock()) > 0:
            now, activity = self._clock(), self._activity
            pressing = [
                task
                for task, (url, start) in self._awaited.items()
                if self._is_own(url) or now < start + _FOREIGN_SECONDS
            ]
            if pressing:
                await asyncio.wait(pressing, timeout=min(left, _FOREIGN_SECONDS / 4))
                continue
            filled = await self._tab.evaluate(f"__sitemill.quiet({left * 1000:.0f})")
            if activity == self._activity and (filled or not self._awaited):
                return
        for url, _ in self._awaited.values():
            self._troubles[url] = self._request.answer(Result.RETRY, reason=Reason.TIMEOUT, detail="no answer in time")

    def _judge(self, shown: Any) -> Fetched | Answered:
        request = self._request
        match shown:
            case {"html": str(html), "url": str(url), "broken": bool(broken)}:
                body = html.encode(errors="replace")
            case _:
                return self._failure("its scripts kept it from being read")
        if _place(url) != _place(request.url):
            return self._redirect(url)
        if not body or len(body) > limits.PAGE_BYTES:
            return too_large(request, self._document.http_status)
        if failure := self._blame(broken):
            return failure
        return replace(self._document, body=body, charset="utf-8", validators=None)

    def _blame(self, broken: bool) -> Answered | None:
        """A page whose own request has failed may lack anything. One that shows next to nothing surely does."""
        passing_first = sorted(
            self._troubles.items(), key=lambda item: (item[1].outcome.result is not Result.RETRY, item[0])
        )
        for url, trouble in passing_first:
            outcome, address = trouble.outcome, url.partition("?")[0]
            detail = f"it needs {address[:200]}: {outcome.detail or (outcome.reason or Reason.NETWORK).meaning}"
            if outcome.result is Result.RETRY:
                doubted = self._is_own(url) and address not in self._hopeless
                if broken or (doubted and self._request.attempt < DOUBTED_TRIES):
                    return self._request.answer(Result.RETRY, reason=outcome.reason, detail=detail, wait=trouble.wait)
                self._hopeless.add(address)
            elif broken:
                lifted = outcome.reason in (Reason.ROBOTS, Reason.PRIVATE_ADDRESS, Reason.TLS, Reason.DENIED)
                return self._failure(f"{detail} ({outcome.reason.remedy})" if outcome.reason and lifted else detail)
        return None

    def _failure(self, detail: str) -> Answered:
        status = self._document.http_status
        return self._request.answer(Result.FAILED, reason=Reason.NOT_RENDERED, detail=detail, http_status=status)

    def _redirect(self, location: str) -> Answered:
        return self._request.answer(Result.REDIRECT, location=location, http_status=self._document.http_status)

    def _extend(self, wait: float) -> None:
        granted = min(wait, self._allowance)
        self._allowance -= granted
        self._deadline += granted

    def _is_own(self, url: str) -> bool:
        return domain_of(host_of(url)) == self._request.settings.domain

    def _on_request(self, event: dict[str, Any]) -> None:
        task = asyncio.create_task(self._serve(event))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _serve(self, event: dict[str, Any]) -> None:
        answer = await (self._navigate(event) if event["resourceType"] == "Document" else self._load(event))
        with contextlib.suppress(Error):  # the page no longer wants it
            if answer:
                await self._tab.send("Fetch.fulfillRequest", {"requestId": event["requestId"], **answer})
            else:  # of all reasons, only this one leaves a page standing when its navigation fails
                await self._tab.send("Fetch.failRequest", {"requestId": event["requestId"], "errorReason": "Aborted"})

    async def _navigate(self, event: dict[str, Any]) -> dict[str, Any] | None:
        """Frames are not loaded, and where the page goes next is for discovery to decide."""
        asked, document = event["request"], self._document
        if event["frameId"] != self._tab.frame or asked["method"] != "GET":
            return None
        url = asked["url"] + asked.get("urlFragment", "")
        if not self._loads:
            self._loads = 1
            content_type = f"text/html; charset={document.charset}" if document.charset else "text/html"
            cookies = (("set-cookie", cookie) for cookie in self._cookies)
            return _fulfilment(200, [("content-type", content_type), *cookies], document.body)
        if crawl_key(url, routes=True) != self._request.url:
            if not self._left.done():
                self._left.set_result(url)
        elif self._loads == 1 and (answer := await self._load(event)):  # as after setting a cookie
            self._loads = 2
            return answer
        return None

    async def _load(self, event: dict[str, Any]) -> dict[str, Any] | None:
        asked, kind = event["request"], event["resourceType"]
        url, method = asked["url"], asked["method"]
        headers = {name.lower(): value for name, value in asked["headers"].items()}
        wanted = kind in (*_CODE, *_DATA, "Document") and method in _METHODS and not _is_optional(headers)
        if not wanted or not url.startswith(("http://", "https://")) or self._asked.total() >= _MOST_REQUESTS:
            return None
        body = b"".join(base64.b64decode(part.get("bytes", "")) for part in asked.get("postDataEntries", ()))
        self._asked[url, body] += 1
        times, task = self._asked[url, body], asyncio.current_task()
        sent = {name: value for name, value in headers.items() if not name.startswith(_NOT_SENT)}
        assert task
        if times <= _POLLING and url.partition("?")[0] not in self._hopeless:
            self._activity += 1
            self._awaited[task] = url, self._clock()
            task.add_done_callback(self._awaited.pop)
        wish = Wish(url, method, sent, body, kind in _CODE, repeated=times > 1 or kind == "Document")
        answer = await self._resources.get(self._request, wish, self._turns)
        if kind != "Stylesheet":
            self._note(url, answer)
        if isinstance(answer, Answered):
            return None
        passed = [(name, value) for name, value in answer.headers.items() if name.lower() not in _NOT_PASSED_ON]
        return _fulfilment(answer.status, passed, answer.body)

    def _note(self, url: str, answer: Relayed | Answered) -> None:
        if isinstance(answer, Answered):
            self._troubles[url] = answer
        elif answer.status >= 400:
            self._troubles[url] = unsuccessful(self._request, answer.status, answer.headers, 0)
        else:
            self._troubles.pop(url, None)
            self._hopeless.discard(url.partition("?")[0])


def _is_optional(headers: dict[str, str]) -> bool:
    """Prefetches, streams of events and icons add nothing to a page."""
    accept, purpose = headers.get("accept", ""), headers.get("sec-purpose", "") + headers.get("purpose", "")
    return "prefetch" in purpose or accept.startswith(("text/event-stream", "image/"))


def _fulfilment(status: int, headers: Iterable[tuple[str, str]], body: bytes) -> dict[str, Any]:
    return {
        "responseCode": status,
        "responsePhrase": "OK" if status < 300 else "-",
        "responseHeaders": [
            {"name": name, "value": value.encode(errors="replace").decode()} for name, value in headers
        ],
        "body": base64.b64encode(body).decode(),
    }


def _place(url: str) -> tuple[str, str]:
    """Equal for addresses that a script may swap without meaning another page."""
    url = crawl_key(url, routes=True) or url
    path, route = (_SPELLING.sub("", part.partition("?")[0], 1) for part in (document_of(url), route_of(url)))
    return path, route.strip("#!")
