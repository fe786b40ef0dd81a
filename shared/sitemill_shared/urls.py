"""URLs as a browser reads them, and the one spelling under which a crawl knows each."""

import functools
import re
import string
from collections.abc import Iterable
from typing import Any

import ada_url

FOLDER_ORIGIN = "http://folder.invalid"
"""Stands in for the address of a folder's pages during a crawl; it is never written out."""

_TRACKING = re.compile(
    r"(?:utm_\w*|gclid|gclsrc|dclid|gbraid|wbraid|fbclid|msclkid|yclid|igshid|mc_cid|mc_eid|_ga|_gl|_hsenc|_hsmi)(?:=|$)"
)
# Only names that servers' own session handling uses: a `session` or `sessionid` may well name a talk at a conference.
_SESSION = re.compile(r"(?:phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken|oscsid|zenid)=|sid=[0-9a-f]{32}$", re.I)
_SESSION_IN_PATH = re.compile(r"^([^?]*?);jsessionid=[^/?;]*", re.I)
_ESCAPE = re.compile(r"%[0-9A-Fa-f]{2}")
_UNRESERVED = frozenset(string.ascii_letters + string.digits + "-._~")


def read_address(given: str) -> str:
    """Reads a URL as a person types it: no scheme means https."""
    shown = re.sub(r"[^/]*@", "", given)
    scheme, separator, _ = given.partition("://")
    if not separator or not scheme.isalnum():
        if re.match(r"https?[:/]", given, re.IGNORECASE):
            raise ValueError(f"{shown!r} is not a valid URL; it should start with http:// or https://")
        given = f"https://{given}"
    elif scheme.lower() not in ("http", "https"):
        raise ValueError(f"{shown!r} is not an http or https URL")
    try:
        url = ada_url.normalize_url(given)
    except ValueError:
        raise ValueError(f"{shown!r} is not a valid URL") from None
    if "*" in host_of(url):
        raise ValueError(f"{shown!r} has a glob in its host; use --allow-subdomains for that")
    return url


def resolve(base: str, reference: str) -> str | None:
    """The absolute URL that a link leads to, or None if no browser could follow it."""
    try:
        return ada_url.join_url(base, reference)
    except ValueError:
        return None


def crawl_key(url: str, routes: bool = False) -> str | None:
    """The spelling under which a resolved URL is fetched and remembered, or None if it is not http or https.

    Credentials, the fragment, tracking parameters and session ids go, and escapes are normalised (RFC 3986, 6.2.2).
    With `routes`, a fragment that is a hash route stays.
    """
    if not url.startswith(("https://", "http://")):
        return None
    if routes and (route := route_of(url)):
        return f"{crawl_key(url)}{normal_escapes(route)}"
    url = url.partition("#")[0]
    if "@" in url and "@" in authority_of(url):
        url = f"{url.partition('://')[0]}://{url.partition('@')[2]}"
    if "%" in url:
        url = normal_escapes(url)
    if ";" in url:
        url = _SESSION_IN_PATH.sub(r"\1", url)
    if "?" in url:
        url, _, query = url.partition("?")
        query = "&".join(pair for pair in query.split("&") if not (_TRACKING.match(pair) or _SESSION.match(pair)))
        return f"{url}?{query}" if query else url
    return url


def route_of(reference: str) -> str:
    """The `#/x` or `#!/x` by which a script chooses a page, without an anchor behind it. `#/` is the page itself."""
    fragment = reference.partition("#")[2].partition("#")[0]
    return f"#{fragment}" if fragment.startswith(("/", "!/")) and fragment not in ("/", "!/") else ""


def document_of(url: str) -> str:
    """What a server is asked for."""
    return url.partition("#")[0]


def normal_escapes(text: str) -> str:
    """Percent-escapes in upper case, and none where none is needed."""
    return _ESCAPE.sub(_normal_escape, text)


def _normal_escape(match: re.Match[str]) -> str:
    character = chr(int(match[0][1:], 16))
    return character if character in _UNRESERVED else match[0].upper()


def split_origin(url: str) -> tuple[str, str]:
    """A resolved http(s) URL as its origin, and all that follows from the first slash."""
    cut = url.index("/", 8)
    return url[:cut], url[cut:]


def authority_of(url: str) -> str:
    """The host, with its port if the URL has one."""
    return url.split("/", 3)[2]


def site_of(url: str) -> str:
    """What a host, its `www.` twin and their two schemes have in common."""
    return authority_of(url).removeprefix("www.")


def host_of(url: str) -> str:
    """The host without port, credentials or brackets."""
    authority = authority_of(url).rpartition("@")[2]
    return authority[1 : authority.index("]")] if authority.startswith("[") else authority.partition(":")[0]


def public_url(url: str, origin: str | None) -> str:
    """A page's URL as it is written in the output: at `--origin`, and from the root for a folder without one."""
    own, rest = split_origin(url)
    if origin:
        return origin + rest
    return rest if own == FOLDER_ORIGIN else url


def public_links(links: Iterable[str], page_url: str, origin: str | None) -> tuple[str, ...]:
    """A page's links, with those to its own host written as its own URL is."""
    own = authority_of(page_url)
    return tuple(public_url(link, origin) if authority_of(link) == own else link for link in links)


@functools.lru_cache(maxsize=65_536)
def domain_of(host: str) -> str:
    """The registrable domain, or the host itself for an address or a name that has none."""
    if ":" in host or "." not in host or host.rpartition(".")[2].isdigit():
        return host
    return _suffixes("xn--" in host).privatesuffix(host) or host


def share_domain(host: str, other: str) -> bool:
    """Most hosts already differ in their last two labels, which spares reading the list."""
    return host.rsplit(".", 2)[-2:] == other.rsplit(".", 2)[-2:] and domain_of(host) == domain_of(other)


@functools.cache
def _suffixes(punycode: bool) -> Any:
    from publicsuffixlist import PublicSuffixList  # reading the list is slow, and addresses do without it

    return PublicSuffixList(accept_encoded_idn=punycode)  # which takes most of that time
