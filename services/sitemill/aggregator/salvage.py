"""Makes page records out of an output's own files, for when the state no longer has them."""

import hashlib
import posixpath
import re
from collections.abc import Iterator, Mapping

import msgspec

from sitemill.aggregator.inventory import read_claim, sha256_of
from sitemill.aggregator.names import BUNDLE, INDEX
from sitemill.aggregator.prose import escaped_block, plain
from sitemill.aggregator.rendering import PAGE_SEPARATOR
from sitemill_shared.manifest import ManifestLine
from sitemill_shared.options import Options
from sitemill_shared.pages import Page, pack_text
from sitemill_shared.store import Store

_PAGE_FILE = re.compile(r'---\ntitle: .*\nurl: .*\ndescription: (".*")\n---\n\n')
_ITEM = re.compile(r"^- \[[^\]\n]*\]\(([^)\n]*)\)(?:: (.*))?$", re.MULTILINE)
_SEPARATOR = f"{PAGE_SEPARATOR}\n".encode()


def salvage(
    output: Store, manifest: Mapping[str, ManifestLine], keys: Mapping[str, str], options: Options
) -> Iterator[Page]:
    """A record for each page in `keys` (crawl keys by public URL) of which the output has an unedited copy."""
    claim = read_claim(output)
    files = claim.files if claim else {}
    wanted = dict(keys)

    def record(url: str, description: str, text: str) -> Page:
        line = manifest[url]
        body, mark = pack_text(text), url.encode()
        return Page(wanted.pop(url), line.title or "", body, mark, line.tokens or 0, description, exact=True)

    def from_files() -> Iterator[Page]:
        for url in list(wanted):
            if page := _page_file(output, manifest[url]):
                yield record(url, *page)

    if options.links != "local":  # else the bundle comes first, as only it has the links' addresses
        yield from from_files()
    if not wanted:
        return
    descriptions = _descriptions(output, files, {url: manifest[url] for url in wanted})
    if BUNDLE in files and sha256_of(output, BUNDLE).hex() == files[BUNDLE]:
        for url, below in _bundled(output, manifest, set(wanted)):
            heading = f"# {escaped_block(manifest[url].title or '')}\n"
            description, text = _page_file(output, manifest[url]) or (descriptions.get(url, ""), heading)
            heading = text[: text.index("\n") + 1] if text.startswith("# ") else ""
            yield record(url, description, below[1:] if below.startswith("\n# ") or not heading else heading + below)
    yield from from_files()
    if tuple(options.artifacts) == (INDEX,):
        for url in descriptions.keys() & wanted.keys():
            yield record(url, descriptions[url], "\n")


def _page_file(output: Store, line: ManifestLine) -> tuple[str, str] | None:
    """The description and the text. The hash is the proof, so line ends that git has changed do no harm."""
    if not line.path or any(part in ("", ".", "..") for part in line.path.replace("\\", "/").split("/")):
        return None
    stored = output.read(line.path) or b""
    for data in (stored, stored.replace(b"\r\n", b"\n")):
        if hashlib.sha256(data).hexdigest() == line.sha256 and (
            head := _PAGE_FILE.match(data.decode(errors="replace"))
        ):
            return msgspec.json.decode(head[1], type=str), head.string[head.end() :]
    return None


def _descriptions(output: Store, files: Mapping[str, str], lines: Mapping[str, ManifestLine]) -> dict[str, str]:
    """By URL, as the indexes have them."""
    urls = {line.path or url: url for url, line in lines.items()}
    found = {}
    for name in (name for name in files if posixpath.basename(name) == INDEX and ".." not in name.split("/")):
        data = output.read(name) or b""
        if hashlib.sha256(data).hexdigest() == files[name]:
            for link, description in _ITEM.findall(data.decode(errors="replace")):
                path = posixpath.normpath(posixpath.join(posixpath.dirname(name), link))
                if url := urls.get(link.replace("%28", "(").replace("%29", ")")) or urls.get(link) or urls.get(path):
                    found[url] = plain(description)
    return found


def _bundled(output: Store, manifest: Mapping[str, ManifestLine], wanted: set[str]) -> Iterator[tuple[str, str]]:
    """Each wanted URL, and what stands under its `Source:` line. A page may quote the separator, but not a head."""
    url, lines = "", list[bytes]()
    with output.open(BUNDLE) as file:
        for line in file:
            lines.append(line)
            if line.startswith(b"Source: ") and lines[-4:-2] == [_SEPARATOR, b"\n"]:
                source = line[8:-1].decode(errors="replace")
                listed = manifest.get(source)
                if listed and source != url and lines[-2] == f"# {escaped_block(listed.title or '')}\n".encode():
                    if url in wanted:
                        wanted.remove(url)
                        yield url, b"".join(lines[:-5]).decode(errors="replace")
                    url, lines = source, []
    if url in wanted:
        yield url, b"".join(lines).decode(errors="replace")
