"""The numbers of partitions that a cluster's keys are spread over, fixed when it first starts."""

from collections.abc import Mapping

import msgspec

from sitemill.runtime.settings import SettingError
from sitemill_shared.logs import Log
from sitemill_shared.store import Store

_KEY = "cluster.json"


class _Layout(msgspec.Struct):
    partitions: dict[str, int]
    format: int = 1


def settle_partitions(store: Store, actual: Mapping[str, int], log: Log) -> Mapping[str, int]:
    """Partitions added later would move keys, and give a domain two fetchers at once. So they are not used. Blocks."""
    try:
        fixed = msgspec.json.decode(store.read(_KEY) or b"null", type=_Layout | None)
    except ValueError as error:
        raise SettingError(f"{store.location}/{_KEY} cannot be read: {error}") from None
    if fixed is None:
        store.write(_KEY, msgspec.json.encode(_Layout(dict(actual))))
        return actual
    advice = f"once no job is running, stop all services, delete {store.location}/{_KEY} and start them again"
    for topic, count in fixed.partitions.items():
        if actual.get(topic, count) < count:
            raise SettingError(f"the topic {topic} had {count} partitions and now has {actual[topic]}; {advice}")
        if actual.get(topic, count) > count:
            log.warning("added partitions are not used", topic=topic, used=count, to_use_them=advice)
    return {**actual, **fixed.partitions}
