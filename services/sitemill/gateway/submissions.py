"""Turns a request's JSON into jobs, or refuses it by naming the field. Nothing here is stored or sent."""

import os
import re
from collections.abc import Callable
from http import HTTPStatus
from typing import Any

import msgspec

from sitemill.gateway.refusal import Refusal, invalid
from sitemill_shared.credentials import Seal, pack_credentials
from sitemill_shared.errors import OptionError
from sitemill_shared.jobs import default_name, job_options, new_job, read_name
from sitemill_shared.limits import MIB
from sitemill_shared.messages import JobSubmitted
from sitemill_shared.options import DECLARED, Options
from sitemill_shared.values import nearest

REQUEST_BYTES = 4 * MIB
JOB_BYTES = 256 * 1024
MOST_SITES = 1000
_BATCH_BYTES = 16 * MIB  # shared options count once for each site

OPTIONS = {name: declared for name, declared in DECLARED.items() if not declared.local}
"""Those that the API takes."""

_FIELD = re.compile(r"[\w-]{0,64}", re.ASCII)
_PASSWORD = re.compile(r"//[^/\s\":]*:[^/\s\"]*@")


class Submissions:
    def __init__(self, seal: Seal | None, check: Callable[[Options], None]) -> None:
        self._seal = seal
        self._check = check

    def one(self, body: bytes) -> JobSubmitted:
        given = _decode(body)
        if "sites" in given:
            raise invalid("sites", "many sites go to /v1/jobs/batch")
        return self._job(given, lambda field: field)

    def many(self, body: bytes) -> list[JobSubmitted]:
        """Options beside `sites` apply to each site that does not set them itself."""
        shared = _decode(body)
        sites = shared.pop("sites", None)
        if not isinstance(sites, list) or not 1 <= len(sites) <= MOST_SITES:
            raise invalid("sites", f"expected a list of 1 to {MOST_SITES:,} sites")
        for field in shared:
            if field in ("name", "urls") or (field in OPTIONS and OPTIONS[field].secret):
                raise invalid(field, "it belongs to one site, so give it within that site")
        jobs: list[JobSubmitted] = []
        positions: dict[str, int] = {}
        size = 0
        for position, site in enumerate(sites):
            place = f"sites[{position}]"
            jobs.append(submitted := self._listed(site, shared, place))
            if (first := positions.setdefault(submitted.job.name, position)) != position:
                raise invalid(f"{place}.name", f"{submitted.job.name!r} is also the name of sites[{first}]")
            if (size := size + _size(submitted)) > _BATCH_BYTES:
                error = f"the jobs' options come to over {_BATCH_BYTES // MIB} MiB; send fewer sites at a time"
                raise Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, error, "sites")
        return jobs

    def _listed(self, site: object, shared: dict[str, Any], place: str) -> JobSubmitted:
        if not isinstance(site, dict):
            raise invalid(place, 'expected an object, such as {"urls": ["https://example.com"]}')
        inherited = shared.keys() - site.keys()
        return self._job(shared | site, lambda field: field if field in inherited else f"{place}.{field}")

    def _job(self, given: dict[str, Any], locate: Callable[[str], str]) -> JobSubmitted:
        try:
            options = _options(given)
            self._check(options)
            name = default_name(options) if given.get("name") is None else read_name(given["name"])
            submitted = JobSubmitted(new_job(name), _public(options), self._sealed(options, given))
        except OptionError as error:
            problem = error.problem
            if "@" in repr(given.get(error.option)) and re.search("['\"]", problem):
                problem = "the value cannot be used, and is not repeated here because it may hold a password"
            raise invalid(locate(error.option), problem[:500]) from None
        if _size(submitted) >= JOB_BYTES:
            largest = max(given, key=lambda field: _size(given[field]))
            error_text = f"one job's options must stay under {JOB_BYTES // 1024} KiB"
            raise Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, error_text, locate(largest))
        return submitted

    def _sealed(self, options: Options, given: dict[str, Any]) -> bytes:
        if not (packed := pack_credentials(options)):
            return b""
        if self._seal is None:
            field = next((name for name in OPTIONS if OPTIONS[name].secret and given.get(name)), "urls")
            raise OptionError(field, "this cluster takes no headers or passwords, as it has no SITEMILL_SECRET_KEY")
        return self._seal.close(packed)


def _decode(body: bytes) -> dict[str, Any]:
    try:
        return msgspec.json.decode(body.removeprefix(b"\xef\xbb\xbf"), type=dict[str, Any])
    except (ValueError, RecursionError) as error:
        cause = error if isinstance(error, msgspec.DecodeError) else "it is not UTF-8, or is nested too deeply"
        raise Refusal(HTTPStatus.BAD_REQUEST, f"expected a JSON object: {cause}", "body") from None


def _options(given: dict[str, Any]) -> Options:
    """Whatever names a place on this machine is refused before `Options` would look for it."""
    for field in given:
        if field in DECLARED and field not in OPTIONS:
            raise OptionError(field, "a cluster does not take this option, which is its operator's to set")
        if field not in OPTIONS and field != "name":
            shown = _FIELD.findall(field)[0]  # what follows may be a secret
            raise OptionError(shown, f"unknown option; did you mean {nearest(shown, ['name', *OPTIONS])!r}?")
    urls = given.get("urls")
    if not urls:
        raise OptionError("urls", "give at least one URL or glob")
    for url in urls if isinstance(urls, list) else [urls]:
        if isinstance(url, str) and (url.strip().startswith(".") or os.path.isabs(url.strip())):
            raise OptionError("urls", "a cluster crawls URLs, not folders")
    return Options(**{field: value for field, value in given.items() if field != "name" and value is not None})


def _public(options: Options) -> dict[str, Any]:
    public = job_options(options)
    for field, value in public.items():
        if _PASSWORD.search(msgspec.json.encode(value).decode()):
            raise OptionError(field, "it holds a URL with a password, which would be stored; use auth for that")
    return public


def _size(value: object) -> int:
    return len(msgspec.json.encode(value))
