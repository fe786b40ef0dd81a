"""Plain processes that stand in for containers: each has only its own variables, and the image's programs."""

import contextlib
import http.client
import json
import os
import re
import subprocess
from pathlib import Path

from tests.deploy.programs import ROOT
from tests.support.cluster import wait_until
from tests.support.crawler import COMMAND

ENTRYPOINT = json.loads(re.findall(r"^ENTRYPOINT (.*)", (ROOT / "deploy/Dockerfile").read_text(), re.MULTILINE)[-1])
_PATH = os.pathsep.join([str(Path(COMMAND).parent), str(ROOT / "deploy/compose"), os.environ["PATH"]])


def moved(value, moves):
    """A copy of JSON data in which each key of `moves`, an address or a path, has become its value."""
    pattern = "|".join(map(re.escape, sorted(moves, key=len, reverse=True)))
    return json.loads(re.sub(pattern, lambda found: str(moves[found[0]]), json.dumps(value)))


def status(port, path):
    """None while nothing listens."""
    with contextlib.suppress(OSError), contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, 10)) as peer:
        peer.request("GET", path)
        return peer.getresponse().status


class Containers:
    def __init__(self, folder):
        self.folder = folder
        self.processes = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in reversed(self.processes.values()):
            process.kill()
            process.wait()

    def run(self, command, environment):
        return subprocess.run(command, **self._place(environment), capture_output=True, text=True, timeout=100)

    def start(self, name, command, environment):
        with (self.folder / f"{name}.log").open("ab") as log:
            self.processes[name] = subprocess.Popen(command, **self._place(environment), stdout=log, stderr=log)

    def wait_for(self, name, condition):
        def met():
            assert self.processes[name].poll() is None, (self.folder / f"{name}.log").read_text()
            return condition()

        wait_until(met, f"{name}; see {self.folder}")

    def stop(self, names, seconds):
        """Sends SIGTERM, and gives the exit codes."""
        for name in names:
            self.processes[name].terminate()
        return {self.processes[name].wait(seconds) for name in names}

    def _place(self, environment):
        common = {"PATH": _PATH, "HOME": str(self.folder), "SITEMILL_METRICS_HOST": "127.0.0.1"}
        return {"cwd": self.folder, "env": common | environment}
