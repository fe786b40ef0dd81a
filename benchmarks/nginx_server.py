"""Serves folders from nginx over TLS on loopback, each on a port of its own."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import trustme

HOST = "127.0.0.1"
ECHO_MODULE = Path("/usr/lib/nginx/modules/ngx_http_echo_module.so")
START_SECONDS = 10

CONFIG = """\
{preamble}
daemon off;
pid nginx.pid;
events {{ worker_connections 1024; }}
http {{
    types {{
        text/html html htm; text/plain txt; text/markdown md; text/css css; text/javascript js;
        application/xml xml; application/json json; image/png png; image/svg+xml svg;
    }}
    default_type application/octet-stream;
    log_format requests '$msec $status $body_bytes_sent $request_uri';
    log_not_found off;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    ssl_protocols TLSv1.2 TLSv1.3;
    ssl_certificate server.pem;
    ssl_certificate_key server.pem;
{servers}
}}
"""
SERVER = """\
    server {{
        listen {host}:{port} ssl;
        root "{root}";
        access_log {port}.log requests;
        {locations}
    }}
"""
# nginx's own `index` redirects internally, which would wait twice; the rewrite does not.
FILES = "{ rewrite ^(.*)/$ $1/index.html break; }"


@dataclass(frozen=True)
class Request:
    """One line of an access log; `time` is when the answer ended, in seconds since the epoch."""

    time: float
    status: int
    body_bytes: int
    path: str


@dataclass(frozen=True)
class Server:
    """A running nginx: the port of each site by name, and the folder of its CA and logs."""

    folder: Path
    ports: Mapping[str, int]

    @property
    def ca(self) -> Path:
        return self.folder / "ca.pem"

    def origin(self, site: str) -> str:
        return f"https://{HOST}:{self.ports[site]}"

    def access_log(self, site: str) -> Path:
        return self.folder / f"{self.ports[site]}.log"

    def requests(self, site: str) -> list[Request]:
        """Return every request that the site has answered so far."""
        rows = (line.split(" ", 3) for line in self.access_log(site).read_text().splitlines())
        return [Request(float(at), int(status), int(size), path) for at, status, size, path in rows]

    def client_environment(self) -> dict[str, str]:
        """Return an environment in which Python and Node.js trust this server and use no proxy."""
        direct = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        # An installed program has its bytecode; in an editable one, each process would compile the source again.
        direct.pop("PYTHONDONTWRITEBYTECODE", None)
        return direct | {
            "SSL_CERT_FILE": str(self.ca),
            "NODE_EXTRA_CA_CERTS": str(self.ca),
        }


@contextmanager
def serve(roots: Mapping[str, Path], delay_ms: int = 0) -> Iterator[Server]:
    """Serve each named folder until the block ends, holding every answer back by `delay_ms`."""
    nginx = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
    if not nginx:
        raise SystemExit("nginx is missing: apt-get install nginx")
    if delay_ms and not ECHO_MODULE.exists():
        raise SystemExit("A delay needs nginx's echo module: apt-get install libnginx-mod-http-echo")
    with tempfile.TemporaryDirectory(prefix="sitemill-nginx-") as folder:
        server = Server(Path(folder), dict(zip(roots, _free_ports(len(roots)), strict=True)))
        _write_certificates(server)
        (server.folder / "nginx.conf").write_text(_config(server, roots, delay_ms))
        command = [nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
        with subprocess.Popen(command) as process:
            try:
                _wait_until_listening(server, process)
                yield server
            finally:
                process.terminate()


def _free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server((HOST, 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in held]


def _write_certificates(server: Server) -> None:
    authority = trustme.CA()
    authority.cert_pem.write_to_path(server.ca)
    certificate = authority.issue_cert(HOST, "localhost")
    certificate.private_key_and_cert_chain_pem.write_to_path(server.folder / "server.pem")


def _config(server: Server, roots: Mapping[str, Path], delay_ms: int) -> str:
    # Started by root, nginx would drop to a user who cannot read root's cache folder.
    preamble = "user root;" if os.geteuid() == 0 else ""
    locations = f"location / {FILES}"
    if delay_ms:
        preamble += f"load_module {ECHO_MODULE};"
        locations = f"location / {{ echo_sleep {delay_ms / 1000:.3f}; echo_exec @files; }} location @files {FILES}"
    servers = "".join(
        SERVER.format(
            host=HOST,
            port=server.ports[name],
            root=root.absolute(),
            locations=locations,
        )
        for name, root in roots.items()
    )
    return CONFIG.format(preamble=preamble, servers=servers)


def _wait_until_listening(server: Server, process: subprocess.Popen[bytes]) -> None:
    # nginx writes its pid file once all its ports are bound.
    deadline = time.monotonic() + START_SECONDS
    while not (server.folder / "nginx.pid").exists():
        if process.poll() is not None or time.monotonic() > deadline:
            raise SystemExit("nginx did not start; its own message is above.")
        time.sleep(0.01)
