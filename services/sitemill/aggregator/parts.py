"""Cuts llms-full.txt into parts, between pages."""

from collections.abc import Sequence

from sitemill.aggregator import index
from sitemill.aggregator.names import part_name
from sitemill.aggregator.plan import IndexLink, Plan, PlannedPage
from sitemill.aggregator.prose import shortened
from sitemill.aggregator.rendering import finish_page, opening, part_head
from sitemill.aggregator.spool import Shelf
from sitemill_shared.tokens import SAFE_SHARE, estimate_tokens


def cut_bundle(plan: Plan, pages: Sequence[PlannedPage], shelf: Shelf, limit: int) -> list[IndexLink]:
    """Fills `plan.parts`, and gives the index's link to each part."""
    head = estimate_tokens(part_head(plan, len(pages), len(pages)))
    sizes: list[int] = []
    starts = []
    for position, planned in enumerate(pages):
        page = finish_page(shelf.page(planned.digest), planned, plan.repeats, plan.origin)
        tokens = page.tokens + estimate_tokens(opening(page))
        if not sizes or sizes[-1] + tokens > limit * SAFE_SHARE:
            starts.append(position)
            sizes.append(head)
        sizes[-1] += tokens
    plan.parts = list(zip(starts, [*starts[1:], len(pages)], strict=True))
    if over := sum(size > limit for size in sizes):
        parts = f"{over:,} parts of llms-full.txt are" if over > 1 else "1 part of llms-full.txt is"
        plan.warnings.append(f"{parts} over --max-bundle-tokens, because a page is never cut.")
    links = []
    for number, ((start, end), size) in enumerate(zip(plan.parts, sizes, strict=True), 1):
        titles = " … ".join(dict.fromkeys((pages[start].title, pages[end - 1].title)))
        about = shortened(f"About {size:,} tokens. {titles}")
        links.append(IndexLink(f"{index.PARTS}, part {number}", part_name(number), about))
    return links
