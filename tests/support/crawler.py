"""Runs a crawl through the library or the installed command, and hands back its output."""

import os
import shutil
import subprocess
import sysconfig

import sitemill
from sitemill_shared.options import flag_of
from tests.support.output import Output
from tests.support.site import Site

COMMAND = shutil.which("sitemill", path=sysconfig.get_path("scripts"))


class LibraryRun(Output):
    def __init__(self, folder, origin, report):
        super().__init__(folder, origin)
        self.report = report


class CommandRun(Output):
    def __init__(self, folder, origin, code, stdout, stderr):
        super().__init__(folder, origin)
        self.code, self.stdout, self.stderr = code, stdout, stderr

    def __repr__(self):
        return f"<exit code {self.code}, stderr {self.stderr!r}>"


class Crawler:
    """A start is a `Site` (its home page), a URL or a folder. `output` is a folder name in the test's own folder."""

    def __init__(self, folder, web):
        self._folder = folder
        self._web = web

    def __call__(self, *starts, output="output", **options):
        """Runs `sitemill.crawl`; its errors are raised."""
        urls = [_argument(start) for start in starts]
        report = sitemill.crawl(urls, output=self._folder / output, **(self._web.access | options))
        return LibraryRun(self._folder / output, _origin(urls), report)

    def command(self, *arguments, output="output", env=None):
        """Runs `sitemill crawl` to its end; it fails the test if the user is shown a traceback."""
        with self.start(*arguments, output=output, env=env) as process:
            try:
                stdout, stderr = (data.decode(errors="replace") for data in process.communicate(timeout=90))
            finally:
                process.kill()
        assert "Traceback" not in stdout + stderr, stderr
        return CommandRun(self._folder / output, _origin(map(_argument, arguments)), process.returncode, stdout, stderr)

    def start(self, *arguments, output="output", env=None):
        """Starts `sitemill crawl` and returns its process, which the caller has to end."""
        access = [f"{flag_of(name)}={value}" for name, value in self._web.access.items()]
        return subprocess.Popen(
            [COMMAND, "crawl", "-o", str(output), *access, *map(_argument, arguments)],
            cwd=self._folder,
            env=os.environ | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )

    def output(self, name="output"):
        """A view of an output folder, for when a run raised or has not ended."""
        return Output(self._folder / name)


def _argument(value):
    return value.url() if isinstance(value, Site) else str(value)


def _origin(arguments):
    url = next((argument for argument in arguments if argument.startswith(("http://", "https://"))), "")
    return "/".join(part.rpartition("@")[2] for part in url.split("/")[:3])
