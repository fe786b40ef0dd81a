"""A job's headers and password on their way to the fetcher."""

import base64
import hashlib

import msgspec

from sitemill_shared.errors import SitemillError
from sitemill_shared.options import Options

Headers = list[tuple[str, str]]


class SealError(SitemillError, ValueError):
    """Credentials were sealed with another key than this service has."""


def pack_credentials(options: Options) -> bytes:
    """The headers to send, in clear text, which is fit only for a bus in memory; empty if there are none."""
    lines = list(options.header)
    if options.auth:
        lines.append(f"Authorization: Basic {base64.b64encode(str(options.auth).encode()).decode()}")
    return msgspec.json.encode([line.split(": ", 1) for line in lines]) if lines else b""


def unpack_credentials(packed: bytes) -> Headers:
    return msgspec.json.decode(packed, type=Headers)


class Seal:
    """Encrypts packed credentials, so that they may pass through Kafka and the store.

    The same credentials give the same bytes (AES-SIV), which is how discovery knows that they have not changed.
    """

    def __init__(self, secret_key: str) -> None:
        from cryptography.hazmat.primitives.ciphers.aead import AESSIV

        self._cipher = AESSIV(hashlib.scrypt(secret_key.encode(), salt=b"sitemill seal 1", n=2**14, r=8, p=1))

    def close(self, packed: bytes) -> bytes:
        return self._cipher.encrypt(packed, None)

    def open(self, sealed: bytes) -> Headers:
        from cryptography.exceptions import InvalidTag

        try:
            return unpack_credentials(self._cipher.decrypt(sealed, None))
        except InvalidTag:
            raise SealError("the fetcher's SITEMILL_SECRET_KEY is not the gateway's") from None
