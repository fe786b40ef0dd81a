"""Serves /healthz, /readyz and /metrics from threads of its own."""

import contextlib
import socket
import socketserver
import threading
from http import HTTPStatus

from prometheus_client import CollectorRegistry, MetricsHandler, disable_created_metrics

from sitemill.runtime.health import Health
from sitemill.runtime.settings import SettingError


def open_metrics_port(host: str, port: int, health: Health, registry: CollectorRegistry) -> int:
    """Serves until the process ends, so also during the drain. Returns the port."""
    disable_created_metrics()  # type: ignore[no-untyped-call]
    checks = {"/healthz": health.why_not_live, "/readyz": health.why_not_ready}

    class Handler(MetricsHandler):
        timeout = 10

        def handle(self) -> None:
            with contextlib.suppress(OSError):  # a probe that has hung up would leave a traceback in the log
                super().handle()

        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            if path == "/metrics":
                super().do_GET()
            elif path not in checks:
                self._answer(HTTPStatus.NOT_FOUND, "This port serves /healthz, /readyz and /metrics.")
            elif causes := checks[path]():
                self._answer(HTTPStatus.SERVICE_UNAVAILABLE, "\n".join(causes))
            else:
                self._answer(HTTPStatus.OK, "ok")

        def _answer(self, status: HTTPStatus, text: str) -> None:
            body = f"{text}\n".encode()
            self.send_response(status)
            self.send_header("Content-Type", "text/plain; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    class Server(socketserver.ThreadingTCPServer):
        address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        allow_reuse_address = daemon_threads = True
        request_queue_size = 64

    Handler.registry = registry
    try:
        server = Server((host, port), Handler)
    except OSError as error:
        raise SettingError(
            f"Cannot serve health and metrics on port {port} of {host}: {error.strerror}. SITEMILL_METRICS_PORT and "
            "SITEMILL_METRICS_HOST say where; each service on a machine needs its own port, and 0 picks a free one."
        ) from None
    threading.Thread(target=server.serve_forever, name="sitemill-metrics", daemon=True).start()
    return server.server_address[1]
