"""A web site on a real loopback socket, with a log of what it was asked."""

import socket
import struct
import threading
import time
from dataclasses import dataclass, field, replace

from tests.support.answers import Answer, Raw, Reset, status
from tests.support.listener import Listener, read_head


@dataclass(frozen=True)
class Request:
    site: "Site" = field(repr=False)
    method: str
    path: str
    """With its query, as it came over the wire."""
    headers: dict[str, str]
    """By lower-case name."""
    time: float
    """On the monotonic clock."""
    in_flight: int
    """How many requests were waiting for an answer when it came, itself included."""


class Site(Listener):
    """Answers from `routes`, which a test may change at any time.

    A key is a path with its query, else a path alone, else "*" for all the rest; without one the answer is 404.
    A route is HTML (text or bytes), a status code, an `Answer`, `Raw`, `Reset`, or a function from a `Request` to
    a route.
    """

    def __init__(self, routes=None, *, host="127.0.0.1", port=0, tls=None, origin=None):
        self.routes = dict(routes or {})
        self.requests = []
        self._tls = tls
        self._in_flight = 0
        self._lock = threading.Lock()
        super().__init__(host, port)
        self.origin = origin or f"{'https' if tls else 'http'}://{host}:{self.address[1]}"

    def url(self, path="/"):
        """The URL of a path here; a full URL stays as it is."""
        return self.origin + path if path.startswith("/") else path

    @property
    def paths(self):
        """Every path asked for, in order."""
        return [request.path for request in self.requests]

    @property
    def page_paths(self):
        """The paths asked for, but for robots.txt and sitemaps, sorted and with repeats."""
        return sorted(path for path in self.paths if path != "/robots.txt" and "sitemap" not in path)

    @property
    def peak(self):
        """The most requests that were in flight at once."""
        return max(request.in_flight for request in self.requests)

    def asked(self, path):
        """The requests for one path."""
        return [request for request in self.requests if request.path == path]

    def wait_for(self, path, seconds=30):
        """Blocks until a path has been asked for."""
        deadline = time.monotonic() + seconds
        while not self.asked(path):
            assert time.monotonic() < deadline, f"{path} was never asked for"
            time.sleep(0.01)

    def serve(self, connection):
        if self._tls:
            connection = self._tls.wrap_socket(connection, server_side=True)
        with connection, connection.makefile("rb") as stream:
            while (head := read_head(stream)) and self._send(connection, *self._answer(*head)):
                pass

    def _answer(self, method, path, headers):
        with self._lock:
            self._in_flight += 1
            request = Request(self, method, path, headers, time.monotonic(), self._in_flight)
            self.requests.append(request)
        try:
            route = next((self.routes[key] for key in (path, path.partition("?")[0], "*") if key in self.routes), 404)
            while callable(route):
                route = route(request)
            if isinstance(route, int):
                route = status(route)
            elif isinstance(route, str | bytes):
                route = Answer(route)
            if isinstance(route, Answer):
                self.closed.wait(route.delay)
            return request, route
        finally:
            with self._lock:
                self._in_flight -= 1

    def _send(self, connection, request, answer):
        """Writes one answer, and says whether the connection stays open."""
        if isinstance(answer, Reset):
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            return False
        if isinstance(answer, Raw):
            for piece in [answer.data] if isinstance(answer.data, bytes) else answer.data:
                connection.sendall(piece)
                if self.closed.wait(answer.gap):
                    break
            return answer.reset and self._send(connection, request, Reset())
        if answer.etag and request.headers.get("if-none-match") == answer.etag:
            answer = replace(answer, status=304, body=b"")
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        whole = isinstance(body, bytes)
        closing = request.headers.get("connection") == "close"
        headers = {
            "Content-Type": answer.type,
            "ETag": answer.etag,
            "Content-Length": len(body) if whole else None,
            "Transfer-Encoding": None if whole else "chunked",
            "Connection": "close" if closing else None,
        } | answer.headers
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items() if value is not None)
        head = f"HTTP/1.1 {answer.status} Fixture\r\n{lines}\r\n".encode()
        if whole or request.method == "HEAD":
            connection.sendall(head if request.method == "HEAD" else head + body[: answer.cut_at])
        else:
            connection.sendall(head)
            for chunk in body:
                connection.sendall(b"%x\r\n%s\r\n" % (len(chunk), chunk))
                if self.closed.wait(answer.gap):
                    return False
            connection.sendall(b"0\r\n\r\n")
        return not closing and answer.cut_at is None
