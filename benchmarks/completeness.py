"""Checks sitemill's output against a walk of each site's files that shares no code with it."""

import argparse
import json
import re
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urljoin, urlsplit

import lxml.etree
from crawlers import SITEMILL
from debian_sites import SITES, add_site_arguments, web_root
from markdown_it import MarkdownIt
from nginx_server import serve

REFRESH_TARGET = re.compile(r"[\d.\s]+[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)
FAULTS_SHOWN = 20

Row = dict[str, Any]  # A line of manifest.jsonl.


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_site_arguments(parser)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep each output in DIR/SITE")
    arguments = parser.parse_args()
    roots = {site: web_root(site, arguments.cache) for site in arguments.sites}
    if arguments.keep and any((arguments.keep / site).exists() for site in roots):
        parser.error(f"--keep: {arguments.keep} already holds an output of one of these sites")
    complete = True
    with serve(roots) as server, tempfile.TemporaryDirectory() as scratch:
        for site, root in roots.items():
            start = server.origin(site) + SITES[site].start
            output = (arguments.keep or Path(scratch)) / site
            run = SITEMILL.crawl(start, output, server.client_environment())
            print(f"{site}: crawled in {run.seconds:.1f} s, exit code {run.exit_code}")
            complete &= check(root, start, output)
    return 0 if complete else 1


def check(root: Path, start: str, output: Path) -> bool:
    """Print what became of every reachable page, and return whether the output has no fault."""
    rows = [json.loads(line) for line in (output / "manifest.jsonl").read_bytes().splitlines()]
    rows_of = defaultdict(list)
    for row in rows:
        rows_of[html_file(root, row["url"])].append(row)
    pages = reachable_pages(root, start)
    outcomes = {page: outcome(rows_of[page]) for page in pages}
    links = index_links(output / "llms.txt")

    print(f"  {len(pages)} reachable pages")
    for name, count in Counter(outcomes.values()).most_common():
        print(f"  {count:>8} {name or 'NOT ACCOUNTED FOR'}")
    indexes = {link for link in links if is_index(link)}
    print(f"  {len(links)} links in llms.txt and {len(indexes)} more indexes")
    faults = [
        f"{page.relative_to(root)} is reachable, but the manifest has {rows_of[page] or 'no line'}"
        for page in sorted(pages)
        if not outcomes[page]
    ]
    faults += index_faults(links, rows, output)
    for fault in faults[:FAULTS_SHOWN]:
        print(f"  FAULT: {fault}")
    print(f"  {len(faults)} faults", flush=True)
    return not faults


def html_file(root: Path, url: str) -> Path | None:
    """Return the HTML file that nginx sends for a URL of the site, if it sends one."""
    path = unquote(urlsplit(url).path) or "/"
    file = root / (f"{path}index.html" if path.endswith("/") else path).lstrip("/")
    return file if file.suffix.lower() in {".html", ".htm"} and file.is_file() else None


def reachable_pages(root: Path, start: str) -> set[Path]:
    """Follow links from file to file, beginning with the start URL's."""
    host = urlsplit(start).netloc
    pages: set[Path] = set()
    seen = {start}
    waiting = [start]
    while waiting:
        url = waiting.pop()
        # nginx redirects a folder's URL to the same with a slash.
        if not url.endswith("/") and html_file(root, url + "/"):
            url += "/"
        page = html_file(root, url)
        if page and page not in pages:
            pages.add(page)
            found = set(page_links(page, url)) - seen
            seen |= found
            waiting += [link for link in found if urlsplit(link).netloc == host]
    return pages


def page_links(page: Path, url: str) -> Iterator[str]:
    """Yield where a page's anchors, image maps and refresh lead, without query or fragment."""
    tree = lxml.etree.HTML(page.read_bytes(), lxml.etree.HTMLParser(huge_tree=True))
    if tree is None:
        return
    base = urljoin(url, tree.xpath("string(//base/@href)"))
    targets = tree.xpath("//a/@href") + tree.xpath("//area/@href")
    for meta in tree.iter("meta"):
        refresh = REFRESH_TARGET.match(meta.get("content", ""))
        if refresh and meta.get("http-equiv", "").lower() == "refresh":
            targets.append(refresh[1])
    for target in {target.strip().partition("#")[0].partition("?")[0] for target in targets}:
        try:
            yield urljoin(base, target)
        except ValueError:  # Not a URL, such as "http://[host]/".
            continue


def outcome(rows: Sequence[Row]) -> str | None:
    """Name the best thing that became of a file, which may have several URLs."""
    statuses = {row["status"]: row.get("reason") for row in rows}
    for status in ("saved", "duplicate", "redirect"):
        if status in statuses:
            return status
    return f"skipped: {statuses['skipped']}" if statuses.get("skipped") else None


def index_links(index: Path) -> list[Path]:
    """Return the file behind each link of an llms.txt, and of every llms.txt that it links to."""
    links = []
    indexes = [index.resolve()]
    for current in indexes:
        for block in MarkdownIt().parse(current.read_text(encoding="utf-8")):
            for token in block.children or []:
                if token.type == "link_open":
                    link = (current.parent / unquote(urlsplit(token.attrs["href"]).path)).resolve()
                    links.append(link)
                    if is_index(link) and link not in indexes:
                        indexes.append(link)
    return links


def is_index(file: Path) -> bool:
    return file.match("llms*.txt") and "full" not in file.name and file.is_file()


def index_faults(links: Sequence[Path], rows: Sequence[Row], output: Path) -> Iterator[str]:
    """Yield each link that opens no file of the output, and each saved page not listed once."""
    output = output.resolve()
    for link in links:
        if not (link.is_relative_to(output) and link.is_file()):
            yield f"llms.txt links to {link}, which is not a file of the output"
    listed = Counter(links)
    for name in json.loads((output / "summary.json").read_bytes())["files"]:
        if name not in ("llms.txt", "llms-full.txt") and (count := listed[output / name]) != 1:
            yield f"{name} is written, but llms.txt lists it {count} times"
    for row in rows:
        if row["status"] == "saved" and (count := listed[output / row["path"]]) != 1:
            yield f"{row['path']} is saved, but llms.txt lists it {count} times"


if __name__ == "__main__":
    sys.exit(main())
