"""Scores main-content extraction on the WCXB pages: mean word F1, each page converted alone."""

import argparse
import hashlib
import json
import logging
import lzma
import shlex
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import mean

from quality_words import f1, read_markdown, words_in

import sitemill

PEER_SECONDS = 120


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="JSON lines (.xz or plain) with id, type, url, html and main_content")
    parser.add_argument(
        "peers",
        nargs="*",
        metavar="NAME=TEMPLATE",
        help="a command that prints the Markdown of {file}, or of standard input; {url} is the page's address",
    )
    parser.add_argument("--half", choices=("held-out", "tuning", "both"), default="held-out")
    arguments = parser.parse_intermixed_args()
    converters: dict[str, Callable[[str, str], str]] = {"sitemill": convert}
    for peer in arguments.peers:
        name, _, template = peer.partition("=")
        if not name or not template:
            parser.error(f"{peer!r} is not NAME=TEMPLATE")
        converters[name] = partial(run_peer, template)
    if not arguments.data.is_file():
        parser.error(f"{arguments.data} is not a file")
    logging.getLogger("sitemill").setLevel(logging.ERROR)

    scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for page in read_pages(arguments.data, arguments.half):
        right = words_in(page["main_content"])
        for name, converter in converters.items():
            score = f1(read_markdown(converter(page["html"], page["url"])).words, right)
            scores[page["type"]][name].append(score)
            scores["all"][name].append(score)
    print(f"{'Type':<14}{'Pages':>6}", *(f"{name:>12}" for name in converters))
    for kind, row in sorted(scores.items()):
        print(f"{kind:<14}{len(row['sitemill']):>6}", *(f"{mean(row[name]):>12.3f}" for name in converters))


def read_pages(data: Path, half: str) -> Iterator[dict[str, str]]:
    """The tuning half is the pages for which the first byte of the id's SHA-256 is even."""
    with (lzma.open if data.suffix == ".xz" else open)(data, "rb") as lines:
        for page in map(json.loads, lines):
            odd = hashlib.sha256(str(page["id"]).encode()).digest()[0] % 2
            if half in ("both", "held-out" if odd else "tuning"):
                yield page


def convert(html: str, url: str) -> str:
    """What `sitemill convert` prints. A page that it refuses scores 0."""
    try:
        return sitemill.convert(html, url=url or None)
    except sitemill.ConversionError:
        return ""


def run_peer(template: str, html: str, url: str) -> str:
    """A page on which a peer prints nothing scores 0."""
    with tempfile.NamedTemporaryFile(suffix=".html") as file:
        Path(file.name).write_bytes(html.encode(errors="replace"))
        command = [word.replace("{file}", file.name).replace("{url}", url) for word in shlex.split(template)]
        try:
            done = subprocess.run(command, stdin=file, capture_output=True, timeout=PEER_SECONDS, check=False)
        except OSError as error:
            raise SystemExit(f"Cannot run {command[0]}: {error.strerror}.") from None
    return done.stdout.decode(errors="replace")


if __name__ == "__main__":
    main()
