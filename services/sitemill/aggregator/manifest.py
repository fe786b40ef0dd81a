"""Reads an output's manifest.jsonl."""

from collections.abc import Iterator

from sitemill_shared.manifest import MANIFEST, ManifestLine, decode_manifest
from sitemill_shared.store import Store


def read_manifest(output: Store) -> Iterator[ManifestLine]:
    with output.open(MANIFEST) as file:
        yield from decode_manifest(file)
