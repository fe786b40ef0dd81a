"""Fetches one whole publication of a site into a mirror's staging folder, even while the next is being written."""

import asyncio
import time
from collections import Counter
from collections.abc import Iterator
from http import HTTPStatus
from urllib.parse import quote

from sitemill.cli.client import Client, GatewayError
from sitemill.cli.mirror import Mirror, read_publication
from sitemill.cli.reporter import Reporter
from sitemill_shared.api import JobList, State
from sitemill_shared.bus import run_together
from sitemill_shared.errors import SitemillError
from sitemill_shared.manifest import MANIFEST, SUMMARY, decode_manifest
from sitemill_shared.progress import Phase, Progress
from sitemill_shared.summary import Summary

_AT_ONCE = 12
_PATIENCE_SECONDS = 60.0
_PUBLISHING_SECONDS = 600.0
_RETRY_SECONDS = 1.0
_TRIES_AT_REST = 2


class _Torn(Exception):
    """The files that were fetched are not of one publication."""


class Download:
    def __init__(self, client: Client, name: str, mirror: Mirror, reporter: Reporter) -> None:
        self._client = client
        self._name = name
        self._mirror = mirror
        self._reporter = reporter
        self._done = 0

    async def run(self) -> Summary:
        """Tries again for as long as a job may be publishing. What has been verified is not fetched twice."""
        deadline = time.monotonic() + _PUBLISHING_SECONDS
        tries_at_rest = 0
        while True:
            summary = await self._summary()
            self._client.be_patient(_PATIENCE_SECONDS, self._reporter.log)
            try:
                await self._fetch_all(summary)
                return summary
            except _Torn as error:
                tries_at_rest = 0 if await self._is_busy() else tries_at_rest + 1
                if tries_at_rest >= _TRIES_AT_REST or time.monotonic() > deadline:
                    raise SitemillError(f"Cannot pull {self._name}: {error}. Nothing was changed.") from None
            self._reporter.on_progress(Progress(Phase.WRITING, step="waiting for a publication to end"))
            await asyncio.sleep(_RETRY_SECONDS)

    async def _summary(self) -> Summary:
        summary = await self._client.get(f"/sites/{self._name}", Summary)
        if summary.format > 1:
            raise SitemillError(f"{self._name} was published by a newer sitemill; upgrade to pull it.")
        return summary

    async def _fetch_all(self, summary: Summary) -> None:
        lists = {name: await self._fetch(name) for name in (SUMMARY, MANIFEST)}
        summary_file, manifest_file = (self._mirror.staged(lists[name]) for name in (SUMMARY, MANIFEST))
        with open(manifest_file, "rb") as manifest:
            kinds = Counter(kind for line in decode_manifest(manifest) for kind in (line.status, line.change) if kind)
        publication = read_publication(summary_file, manifest_file)
        if publication is None or set(kinds.items()) != {*summary.statuses.items(), *summary.changes.items()}:
            raise _Torn(f"{MANIFEST} does not agree with {SUMMARY}")
        needed = self._mirror.plan(publication, lists)
        waiting, self._done = iter(needed.items()), 0
        await run_together(*(self._fetch_each(waiting, len(needed)) for _ in range(_AT_ONCE)))
        if await self._summary() != summary:
            raise _Torn("it is published anew faster than it can be fetched")

    async def _fetch_each(self, waiting: Iterator[tuple[str, str]], total: int) -> None:
        for path, sha256 in waiting:
            if await self._fetch(path) != sha256:
                raise _Torn(f"{path} does not have the hash that is listed for it")
            self._done += 1
            self._reporter.on_progress(Progress(Phase.WRITING, total=total, done=self._done, step=path))

    async def _fetch(self, path: str) -> str:
        partial = self._mirror.scratch()
        try:
            sha256 = await self._client.download(f"/sites/{self._name}/files/{quote(path)}", partial)
        except GatewayError as error:
            if error.status == HTTPStatus.NOT_FOUND:
                raise _Torn(f"{path} is listed, but the gateway does not have it") from None
            raise
        self._mirror.stage(partial, sha256)
        return sha256

    async def _is_busy(self) -> bool:
        listed = await self._client.get("/jobs", JobList, name=self._name)
        return any(job.state in (State.RUNNING, State.STALLED) for job in listed.jobs)
