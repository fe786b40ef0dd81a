"""Which addresses a request may reach. Verdicts only: nothing here touches the network."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from sitemill_shared.urls import share_domain

Address = IPv4Address | IPv6Address
Range = IPv4Network | IPv6Network


class Zone(StrEnum):
    PUBLIC = "public"
    PRIVATE = "private"
    RESERVED = "reserved"
    """No site lives there, not even on an intranet; a cloud's metadata service, with its keys, does."""


def _ranges(text: str) -> tuple[Range, ...]:
    return tuple(map(ip_network, text.split()))


_NOT_FOR_SITES = _ranges("0.0.0.0/8 169.254.0.0/16 192.0.0.0/24 224.0.0.0/4 255.255.255.255 :: fe80::/10 ff00::/8")
_METADATA_ELSEWHERE = _ranges("100.100.100.200 168.63.129.16 fd00:ec2::/64 fd20:ce::254")  # Alibaba, Azure, AWS, Google
_NOT_GLOBAL = _ranges("192.88.99.0/24 3fff::/20")  # though `is_global` may say so
_IPV6_UNICAST = IPv6Network("2000::/3")
_ENDS_IN_IPV4 = _ranges("::ffff:0:0/96 ::ffff:0:0:0/96 64:ff9b::/96")  # mapped, translated, NAT64


def destination(text: str) -> Address:
    """Where packets to an address end up: an IPv6 address that wraps an IPv4 address stands for that."""
    address = ip_address(text.partition("%")[0])
    if isinstance(address, IPv4Address):
        return address
    if _within(address, _ENDS_IN_IPV4):
        return IPv4Address(address.packed[-4:])
    return address.sixtofour or address


def zone_of(address: Address) -> Zone:
    if _within(address, _NOT_FOR_SITES + _METADATA_ELSEWHERE):
        return Zone.RESERVED
    routed = address.version == 4 or address in _IPV6_UNICAST
    return Zone.PUBLIC if routed and address.is_global and not _within(address, _NOT_GLOBAL) else Zone.PRIVATE


def _within(address: Address, ranges: Sequence[Range]) -> bool:
    return any(address in one for one in ranges)


@dataclass(frozen=True)
class Permit:
    """The zones, and the ranges outside them, that may be reached."""

    zones: frozenset[Zone]
    ranges: tuple[Range, ...] = ()
    grounds: str = "and its host is not one that the crawl was given"

    def refusal(self, text: str) -> str | None:
        """Why an address may not be reached, or None if it may."""
        address = destination(text)
        zone = zone_of(address)
        if zone in self.zones or _within(address, self.ranges):
            return None
        return f"{address} is a {zone} address, {self.grounds}"


ANYWHERE = Permit(frozenset(Zone))
INTRANET = Permit(frozenset({Zone.PUBLIC, Zone.PRIVATE}))
PUBLIC_ONLY = Permit(frozenset({Zone.PUBLIC}))


def cluster_permit(allowed_networks: Sequence[Range]) -> Permit:
    """On a cluster the operator decides, and what a job names counts for nothing."""
    return Permit(PUBLIC_ONLY.zones, tuple(allowed_networks), "outside SITEMILL_ALLOW_NETWORKS")


def scope_permit(host: str, start_hosts: Mapping[str, Sequence[str]]) -> Permit:
    """For a host that is in a local crawl's scope but was not named, given each start host's addresses.

    It inherits from the start hosts of its own domain, or else from all. They have to be private through and through,
    or a public site could borrow the standing of a private one, or list one private address beside its own.
    """
    sponsors = [name for name in start_hosts if share_domain(name, host)] or list(start_hosts)
    inward = (
        start_hosts[name] and all(zone_of(destination(address)) is not Zone.PUBLIC for address in start_hosts[name])
        for name in sponsors
    )
    return INTRANET if sponsors and all(inward) else PUBLIC_ONLY
