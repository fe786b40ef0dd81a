"""Requests to one bucket: what is refused fails at once with its cause, and what gets no answer is tried again."""

import base64
import hashlib
import itertools
import random
import ssl
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sitemill_shared.errors import StoreError
from sitemill_shared.logs import Log
from sitemill_shared.store import KeyAbsent, StoreUnreachable

Answer = dict[str, Any]

_CONNECTIONS = 64
_SMALL_BYTES = 64 * 1024
_CONNECT_SECONDS = 4
_READ_SECONDS = 10
_LONGEST_PAUSE = 2.0
_WARNING_SECONDS = 15
_PASSING_CODES = ("SlowDown", "InternalError", "RequestTimeout", "OperationAborted", "IncompleteBody")
_CAUSES = {
    "AccessDenied": "access is denied",
    "NoSuchBucket": "there is no such bucket",
    "NoSuchKey": "there is no such object",
    "InvalidAccessKeyId": "the store does not know the key in AWS_ACCESS_KEY_ID",
    "SignatureDoesNotMatch": "AWS_SECRET_ACCESS_KEY does not fit the key",
    "ExpiredToken": "AWS_SESSION_TOKEN has expired",
    "InvalidToken": "AWS_SESSION_TOKEN is not valid",
    "PreconditionFailed": "it was replaced while it was being read",
}


class Refused(StoreError):
    """The store understood a request and turned it down."""

    code = ""


class _NoAnswer(Exception):
    """A failure that may pass."""


class _NotS3(Exception):
    """A success that lacks what S3 always sends, such as a web server's front page."""


def connect() -> Any:
    """A client set up by the standard AWS variables and files."""
    import boto3
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError

    config = Config(
        connect_timeout=_CONNECT_SECONDS,
        read_timeout=_READ_SECONDS,
        retries={"total_max_attempts": 1},
        max_pool_connections=_CONNECTIONS,
        parameter_validation=False,
        # Many compatible stores refuse the newer checksums. Content-MD5, which all know, is sent instead.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
    )
    try:
        client = boto3.Session().client("s3", config=config)
    except BotoCoreError as error:
        raise StoreError(f"Cannot use the AWS settings: {str(error).rstrip('.')}.") from None
    except ValueError:
        raise StoreError("AWS_ENDPOINT_URL is not a URL such as https://s3.example.com.") from None
    client.meta.events.register("before-sign.s3.DeleteObjects", _use_md5)
    client.meta.events.register("before-sign.s3.PutObject", _send_small_at_once)
    client.meta.events.register("before-parse.s3.GetObject", _notice_cut_error)
    return client


def content_md5(data: bytes) -> str:
    return base64.b64encode(hashlib.md5(data, usedforsecurity=False).digest()).decode()


def _use_md5(request: Any, **_: object) -> None:
    for name in ("x-amz-checksum-crc32", "x-amz-sdk-checksum-algorithm", "Content-MD5"):
        del request.headers[name]
    request.headers["Content-MD5"] = content_md5(request.body)


def _send_small_at_once(request: Any, **_: object) -> None:
    """Asking leave to send a body costs a round trip, which is more than a small body does."""
    if request.body.getbuffer().nbytes <= _SMALL_BYTES:
        del request.headers["Expect"]


def _notice_cut_error(response_dict: Answer, **_: object) -> None:
    """botocore checks the length of an object but not of an error, and half a NoSuchKey would read as a refusal."""
    body = response_dict["body"]
    if isinstance(body, bytes) and len(body) < int(response_dict["headers"].get("Content-Length", 0)):
        raise ConnectionResetError


@dataclass
class Outage:
    """Shared by a client's threads, so that they warn and give up together."""

    since: float | None = None
    last_failure: float = 0.0
    last_warning: float | None = None


@dataclass(frozen=True)
class Bucket:
    client: Any
    name: str
    patience: float
    log: Log
    stopping: threading.Event
    outage: Outage

    def request(self, operation: str, action: str, key: str, **parameters: object) -> Answer:
        """The answer, with its `Body` read. `action` and `key` word the error."""
        return self._persist(action, key, lambda: self._send(operation, action, key, parameters))

    def delete(self, keys: list[str]) -> None:
        """Up to 1,000 keys. The errors come inside a successful answer."""
        parameters: Answer = {"Delete": {"Objects": [{"Key": key} for key in keys], "Quiet": True}}

        def attempt() -> Answer:
            answer = self._send("delete_objects", "delete", keys[0], parameters)
            for error in answer.get("Errors", ()):
                if error.get("Code") != "NoSuchKey":
                    raise self._error("delete", error.get("Key", ""), error, 200)
            return answer

        self._persist("delete", keys[0], attempt)

    def _persist(self, action: str, key: str, attempt: Callable[[], Answer]) -> Answer:
        outage, started, tries = self.outage, time.monotonic(), itertools.count()
        while True:
            try:
                answer = attempt()
            except _NoAnswer as cause:
                now, number = time.monotonic(), next(tries)
                if outage.since is None or started - outage.last_failure > _WARNING_SECONDS:
                    outage.since = started
                outage.last_failure = now
                waited = now - min(started, outage.since or started)
                # The first repeat is free: the connection may only have been stale.
                pause = min(_LONGEST_PAUSE, 0.1 * 2 ** min(number, 8)) * random.uniform(0.5, 1) if number else 0
                if (number and waited >= self.patience) or self.stopping.wait(pause):
                    problem = f"the store at {self._endpoint} {cause} (tried for {waited:.0f} s)"
                    raise StoreUnreachable(self._message(action, key, problem)) from None
                if number and (outage.last_warning is None or now - outage.last_warning > _WARNING_SECONDS):
                    outage.last_warning = now
                    self.log.warning("waiting for the store", endpoint=self._endpoint, cause=f"it {cause}")
            else:
                outage.since = None
                return answer

    def _send(self, operation: str, action: str, key: str, parameters: Answer) -> Answer:
        try:
            answer: Answer = getattr(self.client, operation)(Bucket=self.name, **parameters)
            if "Body" in answer:
                answer["Body"] = answer["Body"].read()
        except Exception as error:
            raise self._diagnose(action, key, error) from None
        if operation == "list_objects_v2" and "IsTruncated" not in answer:
            raise self._diagnose(action, key, _NotS3())
        if answer.get("Body") == b"" and answer.get("ETag") == '""':  # how SeaweedFS shows a folder of other keys
            raise self._error(action, key, {"Code": "NoSuchKey"}, 404)
        return answer

    def _diagnose(self, action: str, key: str, error: Exception) -> Exception:
        """Names the cause in words of our own: the library's may quote a header, and so a token."""
        from botocore import exceptions as boto
        from botocore.parsers import ResponseParserError
        from urllib3.exceptions import HTTPError

        match error:
            case boto.ClientError():
                status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
                return self._error(action, key, error.response.get("Error", {}), status)
            case boto.NoCredentialsError():
                problem = "there are no credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE"
            case boto.SSLError() if isinstance(error.kwargs["error"].args[0], ssl.SSLCertVerificationError):
                problem = f"the TLS certificate of {self._endpoint} is not trusted; name its authority in AWS_CA_BUNDLE"
            case boto.SSLError():
                return _NoAnswer("fails the TLS handshake")
            case boto.ReadTimeoutError() | boto.ConnectTimeoutError():
                return _NoAnswer("does not answer")
            case boto.ConnectionError():
                return _NoAnswer("cannot be reached")
            case boto.HTTPClientError() if isinstance(error.kwargs.get("error"), ValueError):
                problem = "an AWS variable holds a line break or another character that cannot be sent"
            case boto.HTTPClientError() | boto.IncompleteReadError() | HTTPError() | OSError():
                return _NoAnswer("drops the connection")
            case ResponseParserError() | _NotS3():
                problem = f"{self._endpoint} does not answer like an S3 store"
            case boto.BotoCoreError():
                problem = str(error).rstrip(".")
            case _:
                return error
        return StoreError(self._message(action, key, problem))

    def _error(self, action: str, key: str, error: dict[str, str], status: int) -> Exception:
        code = error.get("Code") or str(status)
        if code in _PASSING_CODES or status in (408, 429) or (status >= 500 and status not in (501, 507)):
            return _NoAnswer(f"answers {code[:40]!r}")
        said = repr(f"{code} {error.get('Message') or ''}".strip()[:200])
        message = self._message(action, key, _CAUSES.get(code) or f"{self._endpoint} answers {said}")
        if code == "NoSuchKey":
            return KeyAbsent(message)
        refusal = Refused(message)
        refusal.code = code
        return refusal

    def _message(self, action: str, key: str, problem: str) -> str:
        return f"Cannot {action} s3://{self.name}/{key}: {problem}."

    @property
    def _endpoint(self) -> str:
        scheme, _, rest = self.client.meta.endpoint_url.partition("://")
        return f"{scheme}://{rest.rpartition('@')[2]}"
