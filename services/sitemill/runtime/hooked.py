"""Builds what differs between a service with hooks and one without."""

from sitemill.converter.pool import WorkerPool
from sitemill.converter.service import Converter
from sitemill_shared.bus import Bus
from sitemill_shared.hook_calls import HookCaller
from sitemill_shared.logs import Log


def converter_for(bus: Bus, pool: WorkerPool, log: Log, caller: HookCaller | None) -> Converter:
    if caller and (caller.hooks.on_html or caller.hooks.on_page):
        from sitemill.converter.hooking import HookedConverter  # it brings the HTML library into this process

        return HookedConverter(bus, pool, log, caller)
    return Converter(bus, pool, log)
