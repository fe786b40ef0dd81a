"""A forward proxy that gives fixture sites host names without DNS, and connects to nothing else."""

import contextlib
import socket
import threading
from dataclasses import dataclass
from urllib.parse import urlsplit

from tests.support.listener import Listener, read_head


@dataclass(frozen=True)
class ProxyRequest:
    method: str
    target: str
    """A full URL, or `host:port` for CONNECT."""
    headers: dict[str, str]


class Proxy(Listener):
    """Passes requests and CONNECT tunnels to the sites that were added; any other host gets a 502."""

    def __init__(self):
        self.requests = []
        self.authorization = None
        """If set, the Proxy-Authorization value without which the answer is 407."""
        self._addresses = {}
        super().__init__()
        self.url = "http://{}:{}".format(*self.address)

    def add(self, site):
        self._addresses[_host_and_port(site.origin)] = site.address

    def serve(self, connection):
        with connection.makefile("rb", buffering=0) as stream:
            head = read_head(stream)
        if not head:
            return
        request = ProxyRequest(*head)
        self.requests.append(request)
        tunnel = request.method == "CONNECT"
        address = self._addresses.get(_host_and_port(f"https://{request.target}" if tunnel else request.target))
        if self.authorization and request.headers.get("proxy-authorization") != self.authorization:
            connection.sendall(_refusal(407))
        elif not address:
            connection.sendall(_refusal(502))
        else:
            with socket.create_connection(address) as upstream:
                upstream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                if tunnel:
                    connection.sendall(b"HTTP/1.1 200 Connection established\r\n\r\n")
                    threading.Thread(target=_relay, args=(connection, upstream), daemon=True).start()
                else:
                    upstream.sendall(_forwarded(request))
                _relay(upstream, connection)


def _host_and_port(url):
    parts = urlsplit(url)
    return parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)


def _refusal(code):
    return b"HTTP/1.1 %d Refused\r\nContent-Length: 0\r\nConnection: close\r\n\r\n" % code


def _forwarded(request):
    headers = {name: value for name, value in request.headers.items() if not name.startswith("proxy-")}
    lines = "".join(f"{name}: {value}\r\n" for name, value in (headers | {"connection": "close"}).items())
    return f"{request.method} /{request.target.split('/', 3)[3]} HTTP/1.1\r\n{lines}\r\n".encode("latin-1")


def _relay(source, sink):
    with contextlib.suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
    with contextlib.suppress(OSError):
        sink.shutdown(socket.SHUT_WR)
