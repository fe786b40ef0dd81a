"""How this machine reaches the network: its proxy, the certificates that it trusts and the addresses it keeps from."""

import ssl
import urllib.request
from collections.abc import Sequence

from sitemill.fetcher.addresses import Range
from sitemill.fetcher.guard import Guard
from sitemill_shared import values
from sitemill_shared.errors import OptionError
from sitemill_shared.urls import authority_of


class Network:
    """Settings that belong to whoever runs the fetcher, never to a job."""

    def __init__(
        self, proxy: str | None = None, ca_bundle: str | None = None, allowed_networks: Sequence[Range] | None = None
    ) -> None:
        """`allowed_networks` are a cluster's private ranges; without them, the hosts that the user named decide."""
        self.guard = Guard(allowed_networks)
        self._proxy = proxy
        self._variables = urllib.request.getproxies_environment()
        try:
            self.tls = ssl.create_default_context(cafile=ca_bundle) if ca_bundle else None
        except OSError:
            raise OptionError("ca_bundle", f"{ca_bundle!r} holds no certificate in PEM form") from None

    def proxy_for(self, url: str) -> str | None:
        """Raises ValueError if a variable names something that is not an HTTP proxy."""
        if self._proxy or not self._variables:
            return self._proxy
        proxy = self._variables.get(url.partition(":")[0]) or self._variables.get("all")
        if not proxy or urllib.request.proxy_bypass_environment(authority_of(url), self._variables):  # type: ignore[attr-defined]
            return None
        return values.proxy(proxy)
