"""A loopback port that serves each connection in a thread of its own."""

import contextlib
import ipaddress
import socket
import threading


class Listener:
    """Accepts connections on a free port, or the given one, until it is closed. Subclasses define `serve`."""

    def __init__(self, host="127.0.0.1", port=0):
        assert ipaddress.ip_address(host).is_loopback, "fixtures listen on loopback only"
        self._socket = socket.create_server((host, port), backlog=512)
        self.address = self._socket.getsockname()
        self.connections = 0
        self.closed = threading.Event()
        self._open = set()
        self._accepting = threading.Thread(target=self._accept, daemon=True)
        self._accepting.start()

    def serve(self, connection):
        raise NotImplementedError

    def close(self):
        """Stops listening and hangs up on every client, so that the port refuses connections."""
        if self.closed.is_set():
            return
        self.closed.set()
        socket.create_connection(self.address).close()  # wakes accept()
        self._accepting.join()
        self._socket.close()
        for connection in list(self._open):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def _accept(self):
        while True:
            connection, _ = self._socket.accept()
            if self.closed.is_set():
                connection.close()
                return
            self.connections += 1
            self._open.add(connection)
            threading.Thread(target=self._run, args=(connection,), daemon=True).start()

    def _run(self, connection):
        with connection, contextlib.suppress(OSError):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            with connection.dup() as own:  # TLS takes over the socket that it wraps
                self.serve(own)
        self._open.discard(connection)


def read_head(stream):
    """The method, target and lower-cased headers of the next request, or None at the end of the stream."""
    words = stream.readline().decode("latin-1").split()
    if len(words) != 3:
        return None
    headers = {}
    while line := stream.readline().strip():
        name, _, value = line.decode("latin-1").partition(":")
        name, value = name.lower(), value.strip()
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    return words[0], words[1], headers
