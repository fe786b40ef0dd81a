"""Collects the API's routes, and derives the OpenAPI document from their types and the declared options."""

import functools
import re
import typing
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from http import HTTPStatus
from types import UnionType
from typing import Any, TypeVar

import msgspec

from sitemill.gateway.access import COOKIE, OWN_REQUEST
from sitemill.gateway.queries import Query
from sitemill.gateway.submissions import MOST_SITES, OPTIONS
from sitemill_shared import __version__
from sitemill_shared.api import Problem
from sitemill_shared.jobs import NAME
from sitemill_shared.options import DEFAULTS, Options

Handler = TypeVar("Handler", bound=Callable[..., Awaitable[object]])
Schema = dict[str, Any]

_REFERENCE = "#/components/schemas/{name}"
_SECURITY = {
    "token": {"type": "http", "scheme": "bearer"},
    "session": {
        "type": "apiKey",
        "in": "cookie",
        "name": COOKIE,
        "description": f"Only from the gateway's own origin, and with the header {OWN_REQUEST} unless it is a GET.",
    },
}


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    handler: Callable[..., Awaitable[object]]
    status: HTTPStatus
    body: str
    """The name of the request's schema, if it has a body."""
    query: type[Query]
    answer: Any
    media: str
    """The answer's media type, if it is a file."""


ROUTES: list[Route] = []


def route(
    method: str, path: str, status: HTTPStatus = HTTPStatus.OK, body: str = "", media: str = ""
) -> Callable[[Handler], Handler]:
    """Declares a handler, whose annotations give the types of its `query` and its answer."""

    def declare(handler: Handler) -> Handler:
        types = typing.get_type_hints(handler)
        ROUTES.append(Route(method, path, handler, status, body, types["query"], types["return"], media))
        return handler

    return declare


@functools.cache
def document() -> Schema:
    schemas = _request_schemas()

    def schema_of(kind: Any) -> Schema:
        (schema,), named = msgspec.json.schema_components([kind], ref_template=_REFERENCE)
        schemas.update(named)
        return schema

    paths: dict[str, Schema] = {}
    for declared in ROUTES:
        path = re.sub(r":[^}]*", "", declared.path)
        paths.setdefault(path, {})[declared.method.lower()] = _operation(declared, path, schema_of)
    return {
        "openapi": "3.1.0",
        "info": {"title": "sitemill", "version": __version__},
        "security": [{"token": []}, {"session": []}],
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": _SECURITY},
    }


def _operation(declared: Route, path: str, schema_of: Callable[[Any], Schema]) -> Schema:
    in_path = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in re.findall(r"{(\w+)}", path)
    ]
    in_query = [
        {"name": field.name, "in": "query", "schema": schema_of(field.type) | {"default": field.default}}
        for field in msgspec.structs.fields(declared.query)
    ]
    answer: Schema = {"description": declared.status.phrase}
    if declared.media:
        answer["content"] = {declared.media: {"schema": {"type": "string"}}}
    elif declared.status is not HTTPStatus.NO_CONTENT:
        answer["content"] = _json(schema_of(declared.answer))
    operation = {
        "operationId": declared.handler.__name__,
        "summary": declared.handler.__doc__ or "",
        "parameters": in_path + in_query,
        "responses": {
            str(declared.status.value): answer,
            "default": {"description": "The request was not carried out.", "content": _json(schema_of(Problem))},
        },
    }
    if declared.body:
        operation["requestBody"] = {"required": True, "content": _json(_reference(declared.body))}
    return operation


def _request_schemas() -> dict[str, Schema]:
    types = typing.get_type_hints(Options)
    options = {
        name: msgspec.json.schema(_in_json(types[name]))
        | {"description": declared.help, "default": DEFAULTS[name]}
        | ({"writeOnly": True} if declared.secret else {})
        for name, declared in OPTIONS.items()
    }
    urls = options.pop("urls") | {"description": "Start URLs or globs. No scheme means https."}
    del urls["default"]
    name = {
        "type": "string",
        "pattern": f"^{NAME.pattern}$",
        "description": "Where it is published. Default: its host.",
    }
    shared = {field: schema for field, schema in options.items() if not OPTIONS[field].secret}
    sites = {"type": "array", "items": _reference("Site"), "minItems": 1, "maxItems": MOST_SITES}
    return {
        "Site": _object("One site and its options.", "urls", {"urls": urls, "name": name, **options}),
        "Batch": _object("Many sites, and the options that they share.", "sites", {"sites": sites, **shared}),
    }


def _in_json(kind: Any) -> Any:
    """An option's type without the forms that only Python has, such as paths, tuples and classes."""
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (typing.Union, UnionType):
        return functools.reduce(lambda one, other: one | other, filter(None, map(_in_json, arguments)))
    if origin is Sequence:
        return list[_in_json(arguments[0])]  # type: ignore[misc]
    if origin is Mapping:
        return dict[str, _in_json(arguments[1])]  # type: ignore[misc]
    return kind if origin is typing.Literal or kind in (str, int, float, bool, type(None)) else None


def _object(description: str, required: str, properties: Schema) -> Schema:
    fields = {"properties": properties, "required": [required], "additionalProperties": False}
    return {"type": "object", "description": description, **fields}


def _reference(name: str) -> Schema:
    return {"$ref": _REFERENCE.format(name=name)}


def _json(schema: Schema) -> Schema:
    return {"application/json": {"schema": schema}}
