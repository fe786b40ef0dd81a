"""Names the files that a publication is about to touch, where no stored plan would outlive a crash."""

from collections.abc import Iterator

import msgspec

from sitemill.aggregator.inventory import Inventory
from sitemill.aggregator.names import is_artifact
from sitemill_shared.front_matter import front_matter
from sitemill_shared.store import Store

_KEY = ".sitemill/unfinished-1.json"
_PAGE_OPENING = front_matter("", "", "").partition('""')[0].encode() + b'"'


def declare_intent(output: Store, paths: list[str]) -> None:
    output.write(_KEY, msgspec.json.encode(paths))


def withdraw_intent(output: Store) -> None:
    output.delete([_KEY])


def left_behind(output: Store, inventory: Inventory) -> Iterator[str]:
    """The files that an unfinished publication meant to touch, and that open as sitemill's own do."""
    try:
        paths = msgspec.json.decode(output.read(_KEY) or b"[]", type=list[str])
    except ValueError:
        return
    for found in filter(None, map(inventory.find, paths)):
        opening = b"# " if is_artifact(found) else _PAGE_OPENING
        with output.open(found) as file:
            if file.read(len(opening)) == opening:
                yield found
