"""Chooses what answers a fetcher's requests: a folder, HTTP, or HTTP with a browser behind it."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from sitemill.fetcher.service import Driver
from sitemill_shared.credentials import Headers, SealError, unpack_credentials
from sitemill_shared.errors import OptionError
from sitemill_shared.options import Options

if TYPE_CHECKING:
    from sitemill.runtime.settings import Settings


def local_driver(options: Options, backlog: Callable[[], int]) -> Driver:
    """Blocks. Raises `OptionError` if every page is to be rendered, and none can be."""
    if options.folder:
        from sitemill.fetcher.folder import FolderDriver

        if options.driver == "playwright":
            raise OptionError("driver", "a folder is read as it is; to render its pages, serve it and crawl that URL")
        return FolderDriver(options.folder)
    from sitemill.fetcher.http import HttpDriver
    from sitemill.fetcher.network import Network

    ca_bundle = os.fspath(options.ca_bundle) if options.ca_bundle else None
    http = HttpDriver(Network(options.proxy, ca_bundle), unpack_credentials, backlog)
    if options.driver == "http":
        return http
    from sitemill.fetcher.rendering import RenderingDriver
    from sitemill.runtime.machine import usable_cores

    driver = RenderingDriver(http, usable_cores(), use_chrome=options.use_chrome is not False)
    if options.driver == "playwright" and (lack := driver.lack()):
        raise OptionError("driver", lack)
    return driver


def cluster_driver(settings: "Settings") -> Callable[[], Driver]:
    """Checks the settings, and gives what makes a driver for each of a fetcher's tenures."""
    from sitemill.fetcher.http import HttpDriver
    from sitemill.fetcher.network import Network
    from sitemill.fetcher.rendering import RenderingDriver
    from sitemill.runtime.machine import usable_cores

    network, seal = Network(allowed_networks=settings.allowed_networks()), settings.seal()
    return lambda: RenderingDriver(HttpDriver(network, seal.open if seal else _without_key), usable_cores())


def _without_key(sealed: bytes) -> Headers:
    raise SealError("the fetcher has no SITEMILL_SECRET_KEY, which a job with headers needs")
