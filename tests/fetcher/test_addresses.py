"""The guard's verdicts, as pure functions: no address here is ever connected to."""

from ipaddress import ip_network

import pytest

from sitemill.fetcher.addresses import ANYWHERE, INTRANET, PUBLIC_ONLY, cluster_permit, scope_permit

PUBLIC = "8.8.8.8 172.32.0.1 100.128.0.1 2606:4700::1111 ::ffff:8.8.8.8 64:ff9b::808:808 2002:808:808::1"
PRIVATE = """127.0.0.1 127.255.0.9 10.0.0.1 172.31.255.255 192.168.1.1 100.64.0.1 198.18.0.1 192.0.2.1 240.0.0.1
    192.88.99.1 ::1 fc00::1 fd12::1 fec0::1 2001:db8::1 3fff::1 ::ffff:127.0.0.1 ::ffff:100.64.0.1 ::ffff:0:a00:1
    ::127.0.0.1 64:ff9b::a00:1 64:ff9b:1::808:808 2002:7f00:1:: 2001:0:4136:e378:8000:63bf:3fff:fdd2"""
RESERVED = """169.254.169.254 169.254.0.1 0.0.0.0 0.1.2.3 224.0.0.1 239.255.255.250 255.255.255.255 192.0.0.192
    100.100.100.200 168.63.129.16 :: fe80::1 fe80::1%eth0 ff02::1 ff0e::1 fd00:ec2::254 ::ffff:169.254.169.254
    64:ff9b::a9fe:a9fe 2002:a9fe:a9fe::"""


def reached_by(address):
    return [permit for permit in (PUBLIC_ONLY, INTRANET, ANYWHERE) if permit.refusal(address) is None]


@pytest.mark.parametrize("address", PUBLIC.split())
def test_a_public_address_is_open_to_all(address):
    assert reached_by(address) == [PUBLIC_ONLY, INTRANET, ANYWHERE]
    assert cluster_permit([]).refusal(address) is None


@pytest.mark.parametrize("address", PRIVATE.split())
def test_a_private_address_needs_a_private_start(address):
    assert reached_by(address) == [INTRANET, ANYWHERE]
    assert cluster_permit([]).refusal(address)


@pytest.mark.parametrize("address", RESERVED.split())
def test_a_reserved_address_has_to_be_named(address):
    assert reached_by(address) == [ANYWHERE]
    assert cluster_permit([]).refusal(address)


def test_a_cluster_reaches_only_the_private_ranges_that_it_was_given():
    permit = cluster_permit([ip_network("10.1.0.0/16"), ip_network("fd12::/16")])
    assert [permit.refusal(address) for address in ("10.1.2.3", "::ffff:10.1.2.3", "fd12::1")] == [None] * 3
    assert permit.refusal("::ffff:10.2.0.1") == "10.2.0.1 is a private address, outside SITEMILL_ALLOW_NETWORKS"


@pytest.mark.parametrize(
    ("host", "start_hosts", "permit"),
    [
        ("a.corp.test", {"corp.test": ["10.0.0.1", "fd12::1"]}, INTRANET),
        ("10.0.0.2", {"corp.test": ["10.0.0.1"]}, INTRANET),
        ("a.corp.test", {"corp.test": ["10.0.0.1"], "open.test": ["8.8.8.8"]}, INTRANET),
        ("a.open.test", {"corp.test": ["10.0.0.1"], "open.test": ["8.8.8.8"]}, PUBLIC_ONLY),
        ("10.0.0.2", {"corp.test": ["10.0.0.1"], "open.test": ["8.8.8.8"]}, PUBLIC_ONLY),
        ("a.open.test", {"open.test": ["10.0.0.1", "8.8.8.8"]}, PUBLIC_ONLY),
        ("a.open.test", {"open.test": []}, PUBLIC_ONLY),
        ("10.0.0.2", {}, PUBLIC_ONLY),
    ],
)
def test_a_host_inherits_only_from_start_hosts_that_are_wholly_private(host, start_hosts, permit):
    assert scope_permit(host, start_hosts) is permit
