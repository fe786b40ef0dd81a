"""A real gateway on a loopback port, with no services behind it: a test plays their part on the board."""

import asyncio
import contextlib
import http.client
import json
import queue
import threading
import time
from dataclasses import dataclass

import sitemill
from sitemill.converter.selectors import check_selectors
from sitemill.gateway.service import Gateway
from sitemill_shared.board import Report, StoredBoard
from sitemill_shared.credentials import Seal
from sitemill_shared.logs import Log
from sitemill_shared.messages import Job
from sitemill_shared.progress import Phase, Progress
from sitemill_shared.reasons import Ending
from sitemill_shared.store.folder import FolderStore
from sitemill_shared.summary import JobResult

TOKEN = "the-gateway-token"


class Outbox:
    def __init__(self):
        self.sent = []
        self.down = False

    def send(self, *messages):
        self.sent += messages

    async def flush(self):
        while self.down:
            await asyncio.sleep(0.01)


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class LoneGateway:
    def __init__(self, store):
        self.store, self.board, self.outbox = store, StoredBoard(store), Outbox()
        self.seal = Seal("the-secret-key")
        self.events = []
        self.port = 0

    @classmethod
    @contextlib.contextmanager
    def over(cls, store):
        gateway = cls(store)
        gateway.start()
        try:
            yield gateway
        finally:
            gateway.stop()

    @classmethod
    def in_folder(cls, folder):
        return cls.over(FolderStore(str(folder / "bucket"), str(folder / "staging")))

    @property
    def env(self):
        return {"SITEMILL_GATEWAY": f"http://127.0.0.1:{self.port}", "SITEMILL_TOKEN": TOKEN}

    def start(self):
        """After a `stop`, it takes the same port again."""
        ports = queue.Queue()

        def sink(level, event, fields):
            self.events.append((event, dict(fields)))
            if event == "listening":
                ports.put(fields["port"])

        async def serve():
            self._loop, self._task = asyncio.get_running_loop(), asyncio.current_task()
            gateway = Gateway(self.outbox, self.board, TOKEN, self.seal, check_selectors, Log(sink))
            with contextlib.suppress(asyncio.CancelledError):
                await gateway.serve("127.0.0.1", self.port)

        self._thread = threading.Thread(target=asyncio.run, args=[serve()], daemon=True)
        self._thread.start()
        self.port = ports.get(timeout=30)

    def stop(self):
        if self._thread.is_alive():
            self._loop.call_soon_threadsafe(self._task.cancel)
            self._thread.join()

    def ask(self, method, path, body=None, token=TOKEN, headers=None):
        """The path goes over the wire as it is given."""
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
            authorization = {"Authorization": f"Bearer {token}"} if token else {}
            connection.request(method, path, data, authorization | (headers or {}))
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())

    def get(self, path):
        reply = self.ask("GET", path)
        assert reply.status == 200, reply.body
        return reply.json

    def submit(self, name="docs", **options):
        reply = self.ask("POST", "/v1/jobs", {"urls": "site.test", "name": name, **options})
        assert reply.status == 202, reply.body
        return Job(reply.json["id"], name)

    def report(self, job, phase=Phase.CRAWLING, age=0, error="", **progress):
        self.board.post_report(
            job, Report(progress=Progress(phase, **progress), updated=time.time() - age, error=error)
        )

    def publish(self, site, job=None, **options):
        """Crawls a site into a folder's bucket, as a job's outcome."""
        job = job or self.submit()
        summary = sitemill.crawl(site.url(), output=self.board.site(job.name).output.location, **options).summary
        self.board.post_result(JobResult(job, Ending.PUBLISHED, summary=summary))
        return job
