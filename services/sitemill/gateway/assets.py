"""Serves the dashboard's files. Those in `public` are the sign-in page and what it needs."""

from pathlib import Path

from aiohttp import web

from sitemill.gateway.access import Access

_FOLDER = Path(__file__).with_name("dashboard")
_MEDIA = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_FILES = {
    f"/{path.relative_to(_FOLDER).as_posix()}": path
    for path in _FOLDER.rglob("*")
    if path.suffix in _MEDIA and path.suffix != ".html"
}
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)
_PAGE_HEADERS = {"Content-Security-Policy": _POLICY, "Cross-Origin-Opener-Policy": "same-origin"}

PUBLIC = {"/", *(path for path in _FILES if path.startswith("/public/"))}


def dashboard_routes(access: Access) -> list[web.RouteDef]:
    dashboard, sign_in = ((_FOLDER / name).read_text("utf-8") for name in ("app/index.html", "public/sign-in.html"))
    contents = {address: path.read_text("utf-8") for address, path in _FILES.items()}

    async def page(request: web.Request) -> web.Response:
        text = dashboard if access.knows(request) else sign_in
        return web.Response(text=text, content_type=_MEDIA[".html"], headers=_PAGE_HEADERS)

    async def asset(request: web.Request) -> web.Response:
        return web.Response(text=contents[request.path], content_type=_MEDIA[_FILES[request.path].suffix])

    return [web.get("/", page), *(web.get(address, asset) for address in _FILES)]
