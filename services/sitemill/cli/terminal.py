"""Writes to standard output and error, whatever their encoding and whether or not anyone still reads them."""

import contextlib
import io
import os
import re
import sys
from collections.abc import Iterator
from typing import TextIO

from sitemill_shared.errors import OutputError

# Control characters, line separators, and the marks that reorder text on screen.
_ACTIVE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_USERINFO = re.compile(r"(?<=://)[^/\s]*@")


def printable(text: object) -> str:
    """Text from a site or a user as one line that a terminal shows and does not obey, without a URL's password."""
    return _ACTIVE.sub(lambda match: ascii(match[0])[1:-1], _USERINFO.sub("", str(text)))


def prepare_streams() -> None:
    """Makes both streams exist, and escape the characters that their encoding lacks."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def is_terminal(stream: TextIO) -> bool:
    """Whether a person watches the stream on something that can move its cursor."""
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def terminal_width(stream: TextIO) -> int | None:
    """Where to wrap what is written to the stream; None if it is not a terminal."""
    return (os.get_terminal_size(stream.fileno()).columns or None) if is_terminal(stream) else None


def can_ask() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and is_terminal(sys.stderr)


def has_colour(stream: TextIO) -> bool:
    return is_terminal(stream) and not os.environ.get("NO_COLOR")


def write_text(stream: TextIO, text: str) -> None:
    """Writes for a person, in the terminal's encoding. Losing such text never changes how a command ends."""
    with contextlib.suppress(OSError), _dropped_on_failure(stream):
        stream.write(text)
        stream.flush()


def write_data(data: bytes) -> None:
    """Writes a command's result to standard output as it is. A reader may stop early, as `head` does."""
    try:
        with _dropped_on_failure(sys.stdout):
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
    except BrokenPipeError:
        pass
    except OSError as error:
        raise OutputError(f"Cannot write to standard output: {error.strerror}.") from None


def write_json(value: object) -> None:
    """Escapes the characters that JSON allows as they are, but that a terminal would obey."""
    import msgspec  # not needed for --help

    lines = msgspec.json.format(msgspec.json.encode(value)).decode().split("\n")
    write_data("".join(_ACTIVE.sub(lambda match: f"\\u{ord(match[0]):04x}", line) + "\n" for line in lines).encode())


def write_error(message: object) -> None:
    write_text(sys.stderr, f"sitemill: {printable(message)}\n")


@contextlib.contextmanager
def _dropped_on_failure(stream: TextIO) -> Iterator[None]:
    """Points a broken stream at the null device, or Python would fail on it again when it flushes at exit."""
    try:
        yield
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise
