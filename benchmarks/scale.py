"""Crawls generated sites of growing size, to see that time is linear and that a URL costs little memory."""

import argparse
import asyncio
import multiprocessing
import os
import socket
import sys
import tempfile
from typing import cast

import checks  # noqa: F401 (it puts the tests' support on the path)
from process_tree import Run, measure

from tests.support.crawler import COMMAND
from tests.support.output import Output

MENU = "".join(f'<a href="/section-{n}/page-{n}.html">Section {n}</a>' for n in range(1, 21))


def generated(number: int, pages: int, size: int) -> str:
    """A page with the site's menu, and links to its parent, its neighbours and its ten children."""
    near = [number // 10, number - 1, number + 1, *range(10 * number, 10 * number + 10)]
    links = "".join(f'<li><a href="/section-{n % 100}/page-{n}.html">Page {n}</a>' for n in near if 0 < n < pages)
    paragraph = f"<p>Page {number} has text of its own. {'It goes on for a while. ' * 18}</p>"
    text = paragraph * max(size // len(paragraph), 1)
    return f"<title>Page {number}</title><nav>{MENU}</nav><main><h1>Page {number}</h1>{text}<ul>{links}</ul></main>"


def serve(listener: socket.socket, pages: int, size: int) -> None:
    class Connection(asyncio.Protocol):
        def connection_made(self, transport: asyncio.BaseTransport) -> None:
            self.transport = cast(asyncio.Transport, transport)

        def data_received(self, data: bytes) -> None:
            path = data.split(b" ", 2)[1]
            number = b"0" if path == b"/" else path.rpartition(b"-")[2].removesuffix(b".html")
            body = generated(int(number), pages, size).encode() if number.isdigit() else b""
            head = b"HTTP/1.1 %d \r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n"
            self.transport.write(head % (200 if body else 404, len(body)) + body)

    async def forever() -> None:
        await (await asyncio.get_running_loop().create_server(Connection, sock=listener)).serve_forever()

    asyncio.run(forever())


def crawl(pages: int, size: int) -> Run:
    with socket.create_server(("127.0.0.1", 0)) as listener, tempfile.TemporaryDirectory() as folder:
        server = multiprocessing.Process(target=serve, args=(listener, pages, size), daemon=True)
        server.start()
        try:
            url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
            command = [COMMAND, "crawl", url, "-d", "unlimited", "-o", folder, "-q"]
            run = measure(command, os.environ | {"no_proxy": "*"}, sample_memory=True)
        finally:
            server.kill()
            server.join()
        if run.exit_code or Output(folder).summary["statuses"] != {"saved": pages}:
            raise SystemExit(f"Not all {pages:,} pages were saved. {run.log}")
    print(f"{pages:,} pages: {run.seconds:.1f} s, {run.cpu_seconds:.1f} s of CPU, {run.peak_rss >> 20} MiB", flush=True)
    return run


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, nargs="+", default=[10_000, 100_000], metavar="N")
    parser.add_argument("--bytes", type=int, default=1000, help="of text on a page (default: 1000)")
    given = parser.parse_args()
    runs = {pages: crawl(pages, given.bytes) for pages in sorted(given.pages)}
    few, many = min(runs), max(runs)
    if few == many:
        return True
    growth = runs[many].cpu_seconds / runs[few].cpu_seconds
    per_url = (runs[many].peak_rss - runs[few].peak_rss) / (many - few)
    print(f"{many / few:g} times the pages: {growth:.1f} times the CPU time, and {per_url:.0f} bytes for each URL")
    return growth <= 1.1 * many / few and per_url <= 2000


if __name__ == "__main__":
    sys.exit(not main())
