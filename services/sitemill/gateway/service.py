"""The gateway: an HTTP server that guards the API and the dashboard, and turns every error into a JSON answer."""

import asyncio
import contextlib
import functools
import os
import traceback
from collections.abc import Callable
from http import HTTPStatus

from aiohttp import web
from aiohttp.typedefs import Handler

from sitemill.gateway.access import Access
from sitemill.gateway.assets import PUBLIC, dashboard_routes
from sitemill.gateway.filing import keep_filing
from sitemill.gateway.jobs import Jobs
from sitemill.gateway.openapi import ROUTES, Route
from sitemill.gateway.queries import read_query
from sitemill.gateway.refusal import Refusal
from sitemill.gateway.routes import Api, json_answer
from sitemill.gateway.sites import Sites
from sitemill.gateway.submissions import REQUEST_BYTES, Submissions
from sitemill_shared.board import StoredBoard
from sitemill_shared.bus import Outbox
from sitemill_shared.credentials import Seal
from sitemill_shared.errors import OutputError, SitemillError
from sitemill_shared.limits import MIB
from sitemill_shared.logs import Log
from sitemill_shared.options import Options

HEALTH = "/healthz"

_DRAIN_SECONDS = 20.0
_SAFE_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'; sandbox",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_ADVICE = {
    HTTPStatus.UNAUTHORIZED: {"WWW-Authenticate": "Bearer"},
    HTTPStatus.SERVICE_UNAVAILABLE: {"Retry-After": "5"},
}
_ANSWERING = web.RequestKey("answering", bool)


class Gateway:
    def __init__(
        self,
        outbox: Outbox,
        board: StoredBoard,
        token: str,
        seal: Seal | None,
        check: Callable[[Options], None],
        log: Log,
    ) -> None:
        """`check` raises `OptionError` for what only the converter can judge."""
        self._access = Access(token)
        self._api = Api(Submissions(seal, check), Jobs(outbox, board, log), Sites(board), self._access)
        self._board = board
        self._log = log

    async def serve(self, host: str, port: int) -> None:
        """Serves until it is cancelled, and then finishes the requests that are under way."""
        app = web.Application(middlewares=[self._guard], client_max_size=REQUEST_BYTES)
        app.on_response_prepare.append(_before_headers)
        app.router.add_get(HEALTH, _health)
        app.add_routes(dashboard_routes(self._access))
        app.add_routes(web.route(route.method, route.path, self._handler(route)) for route in ROUTES)
        runner = web.AppRunner(app, shutdown_timeout=_DRAIN_SECONDS)
        await runner.setup()
        try:
            with contextlib.closing(await _listen(runner, host, port)) as listener:
                self._log.info("listening", port=listener.sockets[0].getsockname()[1])
                await keep_filing(self._board, self._log)
        finally:
            await runner.cleanup()

    def _handler(self, route: Route) -> Handler:
        async def handle(request: web.Request) -> web.StreamResponse:
            answer = await route.handler(self._api, request, read_query(route.query, request.query.items()))
            return answer if isinstance(answer, web.StreamResponse) else json_answer(answer, route.status)

        return handle

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            if request.path != HEALTH and request.path not in PUBLIC:
                self._access.admit(request)
            return await handler(request)
        except ConnectionError:
            raise
        except Exception as error:
            refusal = self._explain(error)
            if request.get(_ANSWERING):  # aiohttp drops the connection, so that half a file is not taken for a whole
                raise
            response = json_answer(refusal.problem, refusal.status)
            response.headers.update(_ADVICE.get(refusal.status, {}))
            if isinstance(error, web.HTTPMethodNotAllowed):
                response.headers["Allow"] = error.headers["Allow"]
            return response

    def _explain(self, error: Exception) -> Refusal:
        match error:
            case Refusal() if error.status < HTTPStatus.INTERNAL_SERVER_ERROR:
                return error
            case Refusal() | OutputError():
                self._log.warning("backend unavailable", error=str(error))
                return Refusal(HTTPStatus.SERVICE_UNAVAILABLE, str(error))
            case web.HTTPRequestEntityTooLarge():
                return Refusal(HTTPStatus(error.status), f"a request may hold {REQUEST_BYTES // MIB} MiB", "body")
            case web.HTTPException():
                return Refusal(HTTPStatus(error.status), f"{error.reason}; /v1/openapi.json lists what is served.")
            case web.RequestPayloadError():
                return Refusal(HTTPStatus.BAD_REQUEST, "it is cut short, or not encoded as its headers say", "body")
        # The error's own text may quote the request.
        places = [f"{frame.filename}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)]
        self._log.error("request failed", error=type(error).__name__, at=places)
        return Refusal(HTTPStatus.INTERNAL_SERVER_ERROR, "The gateway failed; its log says where.")


class _Connection(web.RequestHandler):
    """aiohttp quotes a malformed request in its answer and its log, and the bad line may hold the token."""

    def handle_error(
        self, request: web.BaseRequest, status: int = 500, exc: BaseException | None = None, message: str | None = None
    ) -> web.StreamResponse:
        return super().handle_error(request, status, message="The request is not valid HTTP.")

    def log_exception(self, *arguments: object, **keywords: object) -> None:
        pass


async def _listen(runner: web.AppRunner, host: str, port: int) -> asyncio.Server:
    loop, server = asyncio.get_running_loop(), runner.server
    assert server
    connection = functools.partial(_Connection, server, loop=loop, access_log=None)  # type: ignore[arg-type]
    try:
        return await loop.create_server(connection, host, port)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise SitemillError(f"Cannot listen on port {port} of {host}: {cause}.") from None


async def _health(request: web.Request) -> web.Response:
    return json_answer({"status": "ok"})


async def _before_headers(request: web.Request, response: web.StreamResponse) -> None:
    request[_ANSWERING] = True
    for name, value in _SAFE_HEADERS.items():
        response.headers.setdefault(name, value)
