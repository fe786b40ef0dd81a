"""The small web of one test: its sites, the authority that signs their certificates, and the proxy that names them."""

import functools
import ssl
from urllib.parse import urlsplit

from tests.support.proxy import Proxy
from tests.support.site import Site


class Web:
    def __init__(self, folder):
        self._folder = folder
        self._listeners = []
        self.access = {}
        """The options that a crawl needs to reach the named sites."""

    def site(self, routes=None, *, host="127.0.0.1", tls=False, certified_for=None):
        """A site at a free port of a loopback address. With `tls`, a client has to trust `ca_bundle`."""
        return self._keep(Site(routes, host=host, tls=self._tls(certified_for or host) if tls else None))

    def named(self, origin, routes=None):
        """A site at an origin such as https://www.site.test. The `crawl` fixture reaches it through the proxy."""
        parts = urlsplit(origin)
        self.access["proxy"] = self.proxy.url
        if parts.scheme == "https":
            self.access["ca_bundle"] = self.ca_bundle
        tls = self._tls(parts.hostname) if parts.scheme == "https" else None
        site = self._keep(Site(routes, tls=tls, origin=origin))
        self.proxy.add(site)
        return site

    @functools.cached_property
    def proxy(self):
        return self._keep(Proxy())

    @functools.cached_property
    def ca_bundle(self):
        path = str(self._folder / "authority.pem")
        _authority().cert_pem.write_to_path(path)
        return path

    def close(self):
        for listener in self._listeners:
            listener.close()

    def _keep(self, listener):
        self._listeners.append(listener)
        return listener

    @staticmethod
    def _tls(host):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        _authority().issue_cert(host).configure_cert(context)
        return context


@functools.cache
def _authority():
    import trustme  # slow to import, and most tests do without it

    return trustme.CA()
