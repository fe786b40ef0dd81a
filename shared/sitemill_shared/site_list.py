"""Reads the file of `--sites`: one URL a line, or a table with a `url` column as a spreadsheet saves it."""

import csv
import dataclasses
import io
import os
import re
from collections.abc import Iterator

from sitemill_shared import values
from sitemill_shared.errors import OptionError
from sitemill_shared.jobs import default_name, read_name
from sitemill_shared.options import Options
from sitemill_shared.urls import host_of

_DELIMITERS = ",;\t|"
_PROBLEMS_SHOWN = 5
_LIKE_A_URL = re.compile(r"[^\s./]+[.:]\S+")
_HOST = re.compile(r"[\w.:-]+")

_Row = tuple[int, str, str]
"""A line's number, its URL and its name."""


def read_site_list(options: Options) -> dict[str, Options]:
    """Each site's own options by its name, in the file's order. Raises `OptionError` if any row is bad."""
    path = os.fspath(options.sites or "")
    try:
        text = values.file_text(path)
    except ValueError as error:
        raise OptionError("sites", str(error)) from None
    if "\0" in text:
        raise OptionError("sites", f"{path} is not text; save a spreadsheet as CSV")
    sites: dict[str, Options] = {}
    lines: dict[str, int] = {}
    problems = []
    for line, url, given_name in _rows(list(io.StringIO(text)), path):
        try:
            name, site = _site(url, given_name, options)
            if lines.setdefault(name, line) != line:
                raise ValueError(f"the name {name!r} is also that of line {lines[name]}; give each a name of its own")
            sites[name] = site
        except ValueError as error:
            about_name = isinstance(error, OptionError) and error.option == "name"
            problems.append(f"line {line}: {error if about_name else getattr(error, 'problem', error)}")
    if problems:
        more = f"; and {len(problems) - _PROBLEMS_SHOWN:,} more" if len(problems) > _PROBLEMS_SHOWN else ""
        raise OptionError("sites", f"{path}, {'; '.join(problems[:_PROBLEMS_SHOWN])}{more}")
    if not sites:
        raise OptionError("sites", f"{path} lists no site")
    return sites


def _rows(lines: list[str], path: str) -> Iterator[_Row]:
    start, delimiter, header = _header(lines)
    if len(header) <= 1:  # nothing parts the cells, so a URL keeps its commas
        for number, line in enumerate(lines[start:], start + 1):
            url = line.strip().rstrip(_DELIMITERS).strip().strip('"')
            if url and not url.startswith("#"):
                yield number, url, ""
        return
    table = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    try:
        for row in table:
            cells = [cell.strip() for cell in row]
            if any(cells[len(header) :]):
                raise csv.Error("it has more cells than the header; put a cell with a comma in quotes")
            if any(cells) and not cells[0].startswith("#") and _folded(cells) != header:
                named = dict(zip(header, cells, strict=False))
                yield start + table.line_num, named.get("url", ""), named.get("name", "")
    except csv.Error as error:
        raise OptionError("sites", f"{path}, line {start + table.line_num}: {error}") from None


def _header(lines: list[str]) -> tuple[int, str, list[str]]:
    """The header's line, delimiter and names. What stands above it is a title, unless that is a list of URLs."""
    for number, line in enumerate(lines, 1):
        if line.lstrip(' "').startswith(("http://", "https://")):
            break
        for delimiter in _DELIMITERS if "url" in line.lower() and len(line) < csv.field_size_limit() else "":
            if "url" in (names := _folded(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)))):
                return number, delimiter, names
    return 0, "", []


def _folded(cells: list[str]) -> list[str]:
    return [cell.strip().casefold() for cell in cells]


def _site(written: str, name: str, options: Options) -> tuple[str, Options]:
    if not written:
        raise ValueError("its URL is missing")
    if not _LIKE_A_URL.fullmatch(written) or not _HOST.fullmatch(host_of(url := values.web_address(written))):
        raise ValueError("expected a URL; a table needs a header with a column named url")
    auth = None if values.has_password(url) else options.auth
    site = dataclasses.replace(options, urls=url, auth=auth, sites=None, site_name=None, description=None)
    name = read_name(name) if name else default_name(site)
    if name == "llms.txt":
        raise ValueError("llms.txt is the name of the index that lists the sites")
    return name, dataclasses.replace(site, base_url=f"{site.base_url}/{name}") if site.base_url else site
