"""The llms.txt above the outputs of many sites. Calls block."""

import re
from collections.abc import Iterable

from sitemill.aggregator import index
from sitemill.aggregator.names import INDEX
from sitemill.aggregator.prose import one_line, plain
from sitemill_shared.errors import OutputError
from sitemill_shared.manifest import SUMMARY
from sitemill_shared.options import Options
from sitemill_shared.store import KeyAbsent, Store

_INTRODUCTION = "Each link below leads to the index of one site."
_HEAD = re.compile(r"# (.*)\n\n> (.*)\n")


def check_overview(output: Store, options: Options) -> None:
    """Raises `OutputError` if writing it would destroy something."""
    opening = _opening(output, INDEX) if INDEX in options.artifacts and not options.replace else None
    if opening is not None and _INTRODUCTION not in opening:
        whose = "belongs to a single site" if output.read(SUMMARY) else "sitemill did not write"
        raise OutputError(
            f"This run would overwrite {output.location}/{INDEX}, which {whose}; "
            "choose another output with -o, or allow it with --replace."
        )


def write_overview(output: Store, names: Iterable[str], options: Options) -> None:
    """Lists the sites that have an index, be it from an earlier run."""
    items = []
    for name in names if INDEX in options.artifacts else ():
        if output.read(f"{name}/{SUMMARY}") and (head := _HEAD.match(_opening(output, f"{name}/{INDEX}") or "")):
            link = "/".join(filter(None, [options.base_url, name, INDEX]))
            items.append(index.item(plain(head[1]) or name, link, plain(head[2])))
    if items:
        summary = one_line(options.description or "") or f"The pages of {len(items):,} site{'s' * (len(items) > 1)}."
        head_text = index.head(one_line(options.site_name or "") or "Sites", summary, _INTRODUCTION)
        text = "".join([head_text, index.section_heading("Sites"), *items]).encode()
        if output.read(INDEX) != text:
            output.write(INDEX, text)


def _opening(output: Store, key: str) -> str | None:
    try:
        with output.open(key) as file:
            return file.read(65_536).decode(errors="replace")
    except KeyAbsent:
        return None
