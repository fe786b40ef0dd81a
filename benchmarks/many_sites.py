"""Crawls hundreds of small loopback sites from one file, and checks memory, privacy and resuming."""

import argparse
import base64
import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from checks import run_checks
from process_tree import measure

from sitemill.runtime.machine import allow_many_sockets
from tests.support.answers import Answer, page, redirect, status
from tests.support.crawler import COMMAND
from tests.support.output import Output
from tests.support.site import Request, Site

MOST_BYTES = 400e6
FEW_FILES = 256


class Estate:
    """Pairs of sites share an address, so only the port parts them. Every third wants a password, and all set a
    cookie, and link and redirect to the next."""

    def __init__(self, folder: Path, given: argparse.Namespace) -> None:
        self.output, self._list = folder / "output", folder / "sites.csv"
        self._paths = [f"/page-{n}" for n in range(1, given.pages)]
        self._delay = given.delay
        self.sites = [Site(host=f"127.1.{n // 500}.{n // 2 % 250 + 1}") for n in range(given.sites)]
        rows = ["url,name"]
        for n, site in enumerate(self.sites):
            site.routes["*"] = lambda request, n=n: self._answer(n, request)
            rows.append(f"{site.url().replace('//', f'//{_password(n)}@' if _password(n) else '//')},site-{n}")
        self._list.write_text("\n".join(rows))

    def _answer(self, n: int, request: Request) -> Answer:
        neighbour = self.sites[(n + 1) % len(self.sites)]
        if _password(n) and request.headers.get("authorization") != _authorization(n):
            return status(401)
        if request.path == "/away":
            return redirect(neighbour.url("/page-1"))
        if request.path not in ("/", *self._paths):
            return status(404)
        text = f"Site {n} says this at {request.path}. " * 100
        body = page(f"Site {n} {request.path}", *self._paths, "/away", neighbour.url(), text=text)
        return Answer(body, headers={"Set-Cookie": f"session=site-{n}; Path=/"}, delay=self._delay)

    def command(self) -> list[str]:
        return [COMMAND, "crawl", "--no-config", "--sites", str(self._list), "-o", str(self.output), "-q"]

    def page_requests(self) -> int:
        return sum(path in ("/", *self._paths) for site in self.sites for path in site.paths)

    def holds(self) -> bool:
        """Whether every site was saved whole, and was sent nothing of another's."""
        outputs = [Output(self.output / f"site-{n}", site.origin) for n, site in enumerate(self.sites)]
        whole = sum((out.folder / "summary.json").exists() and out.saved == {"/", *self._paths} for out in outputs)
        listed = len(Output(self.output).index_links) if (self.output / "llms.txt").exists() else 0
        strays = sum(
            request.headers.get("authorization") not in (None, _authorization(n))
            or request.headers.get("cookie") not in (None, f"session=site-{n}")
            for n, site in enumerate(self.sites)
            for request in site.requests
        )
        asked = sum(len(site.requests) for site in self.sites)
        print(f"{whole} of {len(self.sites)} sites whole, {listed} listed")
        print(f"{strays} of {asked:,} requests had another site's password or cookie")
        return whole == listed == len(self.sites) and not strays


def _password(n: int) -> str:
    return "" if n % 3 else f"user{n}:secret{n}"


def _authorization(n: int) -> str | None:
    return f"Basic {base64.b64encode(_password(n).encode()).decode()}" if _password(n) else None


@contextlib.contextmanager
def _estate(given: argparse.Namespace) -> Iterator[Estate]:
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        estate = Estate(Path(folder), given)
        for site in estate.sites:
            stack.callback(site.close)
        yield estate


def _environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}


def _measured(estate: Estate, *before: str) -> bool:
    run = measure([*before, *estate.command()], _environment(), sample_memory=True)
    print(run.log[:1000], end="")
    print(f"exit code {run.exit_code}, {run.seconds:.1f} s, {run.cpu_seconds:.1f} s of CPU")
    print(f"peak of all processes: {run.peak_rss / 1e6:.0f} MB RSS, {run.peak_pss / 1e6:.0f} MB PSS")
    return estate.holds() and run.exit_code == 0 and run.peak_rss < MOST_BYTES


def plain(given: argparse.Namespace) -> bool:
    with _estate(given) as estate:
        return _measured(estate)


def few_files(given: argparse.Namespace) -> bool:
    """With both the hard and the soft limit on open files low."""
    with _estate(given) as estate:
        return _measured(estate, "sh", "-c", f'ulimit -n {FEW_FILES} && exec "$@"', "sh")


def interrupted(given: argparse.Namespace) -> bool:
    """Ctrl-C half way, and then the same command."""
    with _estate(given) as estate:
        pages = given.sites * given.pages
        with subprocess.Popen(estate.command(), env=_environment(), stdin=subprocess.DEVNULL) as process:
            while estate.page_requests() < pages / 2 and process.poll() is None:
                time.sleep(0.1)
            process.send_signal(signal.SIGINT)
        before = estate.page_requests()
        held = _measured(estate)
        print(f"of {pages:,} pages, {before:,} were asked for before and {estate.page_requests() - before:,} after")
        return held and process.returncode == 130


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sites", type=int, default=500)
    parser.add_argument("--pages", type=int, default=10, help="pages a site")
    parser.add_argument("--delay", type=float, default=0.05, help="seconds before each page's answer")
    allow_many_sockets()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # or a command started in the background ignores it
    return run_checks(parser, {"plain": plain, "few-files": few_files, "interrupted": interrupted})


if __name__ == "__main__":
    sys.exit(main())
