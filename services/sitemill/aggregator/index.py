"""Words the lines of llms.txt."""

import re
from urllib.parse import quote

from sitemill.aggregator.names import relative_path
from sitemill.aggregator.plan import Plan, PlannedPage
from sitemill.aggregator.prose import escaped, escaped_block, shortened
from sitemill_shared.urls import public_url

INTRODUCTION = "Each page of the site appears once below, grouped by section."
"""The reference parser loses the summary unless a paragraph follows it."""
SECTION_INTRODUCTION = "Each page of this section appears once below."
NESTING = " A link to an llms.txt stands for the pages listed there."

PAGES = "Pages"
OTHER_PAGES = "More pages"
CONTENTS = "Contents"
PARTS = "Full text"
OPTIONAL = "Optional"
"""In llms.txt this heading means "may be skipped"."""

_UNSAFE_IN_LINK = re.compile(r"[()<>\\\s]")


def head(title: str, description: str, introduction: str = INTRODUCTION) -> str:
    """What opens an index or a bundle."""
    return f"# {escaped_block(title)}\n\n> {escaped_block(description)}\n\n{introduction}\n"


def section_heading(name: str) -> str:
    return f"\n## {escaped_block(name)}\n\n"


def file_link(plan: Plan, path: str, index_path: str) -> str:
    return f"{plan.base_url}/{quote(path, safe='/+')}" if plan.base_url else relative_path(path, index_path)


def page_link(plan: Plan, page: PlannedPage, index_path: str) -> str:
    if "markdown" in plan.artifacts:
        return file_link(plan, page.path, index_path)
    url = public_url(page.url, plan.origin)
    return (plan.base_url or "") + url if url.startswith("/") else url


def item(title: str, link: str, description: str) -> str:
    """The reference parser takes no square bracket in a title, even escaped, and ends a link at any `)`."""
    title = escaped(title.replace("[", "(").replace("]", ")"))
    link = _UNSAFE_IN_LINK.sub(lambda unsafe: f"%{ord(unsafe[0]):02X}", link)
    return f"- [{title}]({link}): {escaped(shortened(description))}\n" if description else f"- [{title}]({link})\n"
