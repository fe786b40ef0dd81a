"""The parameters of a URL's query, each declared once for both its reader and the OpenAPI document."""

from collections.abc import Iterable
from typing import Annotated, TypeVar
from urllib.parse import unquote

import msgspec
from msgspec import Meta

from sitemill.gateway.refusal import invalid
from sitemill_shared.api import MOST_PER_PAGE, State
from sitemill_shared.jobs import JOB_ID, NAME
from sitemill_shared.manifest import ManifestLine
from sitemill_shared.reasons import Reason, Status
from sitemill_shared.summary import Change
from sitemill_shared.values import nearest

Limit = Annotated[int, Meta(ge=1, le=MOST_PER_PAGE, description="The most items in one page.")]
_AFTER = "The `next` of the page before."
_ANY_OF = Meta(description="Only items with one of these values. Repeat the parameter, or join values with commas.")


class Query(msgspec.Struct, frozen=True):
    """A request that takes no parameter."""


class JobsQuery(Query, frozen=True):
    name: Annotated[str, Meta(pattern=f"^{NAME.pattern}$", description="Only this site's jobs.")] | None = None
    state: Annotated[tuple[State, ...], _ANY_OF] = ()
    after: Annotated[str, Meta(pattern=f"^{JOB_ID.pattern}$", description=_AFTER)] | None = None
    limit: Limit = 50


class SitesQuery(Query, frozen=True):
    prefix: Annotated[str, Meta(pattern=f"^{NAME.pattern}$", description="Only names that begin so.")] | None = None
    after: Annotated[str, Meta(pattern=f"^{NAME.pattern}$", description=_AFTER)] | None = None
    limit: Limit = 50


class LinesQuery(Query, frozen=True):
    status: Annotated[tuple[Status, ...], _ANY_OF] = ()
    reason: Annotated[tuple[Reason, ...], _ANY_OF] = ()
    change: Annotated[tuple[Change, ...], _ANY_OF] = ()
    search: Annotated[str, Meta(description="Only lines whose URL or title holds this, in any case.")] | None = None
    after: Annotated[str, Meta(description=_AFTER)] | None = None
    limit: Limit = 100

    def matches(self, line: ManifestLine) -> bool:
        return (
            (not self.status or line.status in self.status)
            and (not self.reason or line.reason in self.reason)
            and (not self.change or line.change in self.change)
            and (not self.search or self.search.casefold() in _searched(line))
        )


def _searched(line: ManifestLine) -> str:
    return "\n".join((line.url, unquote(line.url), line.title or "")).casefold()


Q = TypeVar("Q", bound=Query)


def read_query(kind: type[Q], pairs: Iterable[tuple[str, str]]) -> Q:
    """An empty value counts as not given, as a form sends it."""
    fields = {field.name: field for field in msgspec.structs.fields(kind)}
    given: dict[str, object] = {}
    lists: dict[str, list[str]] = {}
    for name, text in pairs:
        if name not in fields:
            hint = f"did you mean {nearest(name, fields)!r}?" if fields else "this request takes none"
            raise invalid(name[:64] if name.isidentifier() else "query", f"unknown parameter; {hint}")
        if not text:
            continue
        value: object = text
        if fields[name].default == ():
            value = lists[name] = [*lists.get(name, ()), *text.split(",")]
        try:
            given[name] = msgspec.convert(value, fields[name].type, strict=False)
        except msgspec.ValidationError as error:
            raise invalid(name, "not a valid value" if "@" in text else str(error)[:200]) from None
    return kind(**given)
