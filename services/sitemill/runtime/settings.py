"""A cluster service's settings, read from the environment."""

import ipaddress
import os
import ssl
from collections.abc import Callable, Mapping
from typing import TypeVar

from sitemill_shared import values
from sitemill_shared.bus.kafka.broker import Broker
from sitemill_shared.credentials import Seal
from sitemill_shared.errors import OptionError, SitemillError
from sitemill_shared.hooks import Hooks, load_hooks

T = TypeVar("T")


class SettingError(SitemillError):
    """A variable is missing, or its value cannot be used."""


class Settings:
    """Each method reads what it needs, so a service is not refused over a variable that is another's."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment

    def broker(self) -> Broker:
        username = self._optional("KAFKA_SASL_USERNAME", str)
        mechanisms = values.choice("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")
        return Broker(
            addresses=self._required("KAFKA", _addresses, "the brokers, as HOST:PORT with commas between"),
            prefix=self._optional("KAFKA_PREFIX", _topic_prefix) or "",
            partitions=self._optional("KAFKA_PARTITIONS", values.whole(1)) or Broker.partitions,
            tls=self._tls(),
            sasl_mechanism=self._optional("KAFKA_SASL_MECHANISM", lambda name: mechanisms(name.upper())) or "PLAIN",
            sasl_username=username,
            sasl_password=username and self._required("KAFKA_SASL_PASSWORD", str, "the SASL user's password"),
        )

    def store_url(self) -> str:
        return self._required("STORE", _bucket, "the bucket, as s3://bucket/prefix")

    def token(self) -> str:
        return self._required("TOKEN", values.header_value, "the secret that clients have to send")

    def seal(self) -> Seal | None:
        return self._optional("SECRET_KEY", Seal)

    def allowed_networks(self) -> list[ipaddress.IPv4Network | ipaddress.IPv6Network]:
        return self._optional("ALLOW_NETWORKS", _networks) or []

    def workers(self) -> int | None:
        return self._optional("WORKERS", values.whole(1))

    def hooks(self) -> Hooks | None:
        return self._optional("HOOKS", _hooks)

    def metrics_address(self) -> tuple[str, int]:
        host = self._optional("METRICS_HOST", ipaddress.ip_address) or "0.0.0.0"
        port = self._optional("METRICS_PORT", port_number)
        return str(host), 9090 if port is None else port

    def log_level(self) -> str:
        levels = values.choice("debug", "info", "warning", "error")
        return self._optional("LOG_LEVEL", lambda name: levels(name.lower())) or "info"

    def _tls(self) -> ssl.SSLContext | None:
        authority, certificate, key = (
            self._optional(f"KAFKA_{name}", values.existing_file) for name in ("CA_FILE", "CERT_FILE", "KEY_FILE")
        )
        if not (self._optional("KAFKA_TLS", _switch) or authority or certificate):
            return None
        try:
            context = ssl.create_default_context(cafile=authority)
            if certificate:
                context.load_cert_chain(certificate, key)
        except OSError as error:
            raise SettingError(f"SITEMILL_KAFKA_CA_FILE, _CERT_FILE or _KEY_FILE cannot be used: {error}") from None
        return context

    def _optional(self, name: str, read: Callable[[str], T]) -> T | None:
        given = self._environment.get(f"SITEMILL_{name}", "").strip()
        try:
            return read(given) if given else None
        except ValueError as error:
            raise SettingError(f"SITEMILL_{name}: {error}") from None

    def _required(self, name: str, read: Callable[[str], T], meaning: str) -> T:
        if (value := self._optional(name, read)) is None:
            raise SettingError(f"SITEMILL_{name} is not set; it takes {meaning}")
        return value


def port_number(given: str) -> int:
    if not given.isdecimal() or int(given) > 65_535:
        raise ValueError(f"expected 0 to 65535, got {given!r}")
    return int(given)


def _addresses(given: str) -> str:
    for address in given.split(","):
        host, _, port = address.strip().rpartition(":")
        if not host or "/" in host or "@" in host or not port.isdigit():
            raise ValueError("expected HOST:PORT, or several with commas between")
    return given


def _bucket(given: str) -> str:
    if not given.startswith("s3://"):
        raise ValueError("expected s3://bucket/prefix")
    return given


def _topic_prefix(given: str) -> str:
    if not given.isascii() or not all(character.isalnum() or character in "._-" for character in given):
        raise ValueError(f"expected letters, digits, '.', '_' and '-', got {given!r}")
    return given


def _networks(given: str) -> list[ipaddress.IPv4Network | ipaddress.IPv6Network]:
    return [ipaddress.ip_network(network, strict=False) for network in given.replace(",", " ").split()]


def _hooks(module: str) -> Hooks:
    try:
        return load_hooks(module, os.getcwd())
    except OptionError as error:
        raise ValueError(error.problem) from None


def _switch(given: str) -> bool:
    return values.choice("true", "false", "1", "0")(given.lower()) in ("true", "1")
