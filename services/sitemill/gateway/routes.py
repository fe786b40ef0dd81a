"""The API's operations. Each is declared with its types, and its docstring is its description in OpenAPI."""

from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

import msgspec
from aiohttp import web
from msgspec.structs import replace

from sitemill.gateway.access import Access
from sitemill.gateway.explanations import EXPLANATIONS
from sitemill.gateway.jobs import Jobs
from sitemill.gateway.openapi import document, route
from sitemill.gateway.queries import JobsQuery, LinesQuery, Query, SitesQuery
from sitemill.gateway.refusal import Refusal, invalid
from sitemill.gateway.sites import Sites
from sitemill.gateway.submissions import Submissions
from sitemill.gateway.threads import blocking
from sitemill_shared.api import Explanation, JobList, JobStatus, ManifestPage
from sitemill_shared.limits import MIB
from sitemill_shared.reasons import Status
from sitemill_shared.summary import Summary

_FAILED = (Status.FAILED, Status.KEPT)
_ZIP = "application/zip"
_MEDIA = {"md": "text/markdown", "json": "application/json"}


@dataclass(frozen=True)
class Api:
    submissions: Submissions
    jobs: Jobs
    sites: Sites
    access: Access

    @route("POST", "/v1/jobs", HTTPStatus.ACCEPTED, "Site")
    async def submit_site(self, request: web.Request, query: Query) -> JobStatus:
        """Start a job for one site. Jobs with the same name run one after another."""
        submitted = await blocking(self.submissions.one, await request.read())
        return (await self.jobs.submit([submitted]))[0]

    @route("POST", "/v1/jobs/batch", HTTPStatus.ACCEPTED, "Batch")
    async def submit_sites(self, request: web.Request, query: Query) -> JobList:
        """Start a job for each of many sites. All are accepted, or none."""
        return JobList(await self.jobs.submit(await blocking(self.submissions.many, await request.read())))

    @route("GET", "/v1/jobs")
    async def list_jobs(self, request: web.Request, query: JobsQuery) -> JobList:
        """List jobs, newest first."""
        return await self.jobs.newest(query)

    @route("GET", "/v1/jobs/{id}")
    async def read_job(self, request: web.Request, query: Query) -> JobStatus:
        """Read a job's state, progress and summary."""
        return await self.jobs.status(request.match_info["id"])

    @route("POST", "/v1/jobs/{id}/cancel", HTTPStatus.ACCEPTED)
    async def cancel_job(self, request: web.Request, query: Query) -> JobStatus:
        """Ask for a job to be stopped. One that has begun to publish is still published."""
        return await self.jobs.cancel(request.match_info["id"])

    @route("GET", "/v1/jobs/{id}/failures")
    async def list_failures(self, request: web.Request, query: LinesQuery) -> ManifestPage:
        """List the URLs that failed in a published job, until a later job replaces its manifest."""
        if not set(query.status) <= set(_FAILED):
            raise invalid("status", "a failure's status is 'failed' or 'kept'")
        job = await self.jobs.status(request.match_info["id"])
        if job.summary is None:
            raise Refusal(HTTPStatus.CONFLICT, f"Only a published job lists its failures; this one is {job.state}.")
        if not any(map(job.summary.statuses.get, _FAILED)):
            return ManifestPage([])
        page = await blocking(self.sites.manifest, job.name, replace(query, status=query.status or _FAILED))
        if await blocking(self.sites.summary, job.name) != job.summary:
            raise Refusal(HTTPStatus.GONE, "A later job has replaced this job's manifest.")
        return page

    @route("GET", "/v1/sites")
    async def list_sites(self, request: web.Request, query: SitesQuery) -> JobList:
        """List the newest job of each site, by name."""
        return await self.jobs.of_each_site(query)

    @route("GET", "/v1/sites/{name}")
    async def read_site(self, request: web.Request, query: Query) -> Summary:
        """Read the summary of what is published under a name."""
        return await blocking(self.sites.summary, request.match_info["name"])

    @route("GET", "/v1/sites/{name}/manifest")
    async def list_manifest(self, request: web.Request, query: LinesQuery) -> ManifestPage:
        """List what became of each of a site's URLs."""
        return await blocking(self.sites.manifest, request.match_info["name"], query)

    @route("GET", "/v1/sites/{name}/files/{path:.+}", media="text/*")
    async def download_file(self, request: web.Request, query: Query) -> web.StreamResponse:
        """Download an artifact, such as llms.txt or docs/start.md."""
        path = request.match_info["path"]
        file, size = await blocking(self.sites.open, request.match_info["name"], path)
        with file:
            chunk = await blocking(file.read, MIB)  # before the headers, while a failure can still be explained
            response = web.StreamResponse()
            response.content_type = _MEDIA.get(path.rpartition(".")[2], "text/plain")
            response.charset, response.content_length = "utf-8", size
            await response.prepare(request)
            while chunk and request.method != "HEAD":
                await response.write(chunk)
                chunk = await blocking(file.read, MIB) if file.tell() < size else b""
        return response

    @route("GET", "/v1/sites/{name}/archive", media=_ZIP)
    async def download_site(self, request: web.Request, query: Query) -> web.StreamResponse:
        """Download all of a site's artifacts as one ZIP file."""
        name = request.match_info["name"]
        pieces = self.sites.archive(name)
        piece: bytes | None = await blocking(pieces.__next__)  # before the headers, as for a file
        response = web.StreamResponse(headers={"Content-Disposition": f'attachment; filename="{name}.zip"'})
        response.content_type = _ZIP
        await response.prepare(request)
        while piece is not None:
            await response.write(piece)
            piece = await blocking(lambda: next(pieces, None))
        return response

    @route("GET", "/v1/reasons")
    async def list_reasons(self, request: web.Request, query: Query) -> list[Explanation]:
        """List the reasons for which a URL is not saved, each with its meaning and remedy."""
        return EXPLANATIONS

    @route("POST", "/v1/session", HTTPStatus.NO_CONTENT)
    async def sign_in(self, request: web.Request, query: Query) -> web.Response:
        """Exchange the token for the dashboard's cookie."""
        return self.access.open_session(request)

    @route("DELETE", "/v1/session", HTTPStatus.NO_CONTENT)
    async def sign_out(self, request: web.Request, query: Query) -> web.Response:
        """Have the browser drop the dashboard's cookie."""
        return self.access.close_session(request)

    @route("GET", "/v1/openapi.json")
    async def read_openapi(self, request: web.Request, query: Query) -> dict[str, Any]:
        """Read this document."""
        return document()


def json_answer(value: object, status: int = HTTPStatus.OK) -> web.Response:
    return web.Response(body=msgspec.json.encode(value) + b"\n", status=status, content_type="application/json")
