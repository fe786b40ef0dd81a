"""Crawls Debian's manuals, and scores each saved page against the content container of its own HTML."""

import argparse
import json
import random
import re
import tempfile
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import lxml.html
from bs4 import BeautifulSoup, Tag, XMLParsedAsHTMLWarning
from completeness import html_file
from crawlers import SITEMILL, Crawler
from debian_sites import SITES, Site, add_site_arguments, web_root
from nginx_server import serve
from quality_words import Reading, read_markdown, shown_text, words_in

NEVER_SHOWN = "script, style, noscript, template, button, select, svg"


@dataclass(frozen=True)
class Truth:
    """CSS selectors for a site's content, the chrome inside that, and a title that stands outside it."""

    container: str
    chrome: str = ""
    title: str = ""


TRUTHS = {
    "python3.11-doc": Truth("div.body[role=main]", "a.headerlink"),
    "postgresql-doc-15": Truth("body > div:not(.navheader):not(.navfooter)", "a.indexterm"),
    "python-django-doc": Truth("#yui-main", "a.headerlink"),
    "cppreference-doc-en-html": Truth(
        "#mw-content-text", ".t-navbar, .editsection, .t-example-live-link, #toc, .t-page-template", "h1#firstHeading"
    ),
    "openjdk-17-doc": Truth("main[role=main]", ".table-tabs"),
    "nodejs-doc": Truth("#apicontent", "a.mark, a.legacy, .js-flavor-selector"),
    "apache2-doc": Truth("#page-content", "#quickview, .toplang, div.top, a.permalink"),
    "debian-handbook": Truth("body > div:not(#banner)", "a.indexterm"),
    "rust-doc": Truth(
        "#main-content, #content > main",
        "a.srclink, a.anchor, #copy-path, summary.hideme, .notable-traits, a.test-arrow, .tooltip, .boring, "
        ".out-of-band > :not(.since)",
    ),
    "mkdocs-doc": Truth("div[role=main]", "a.headerlink"),
    "git-doc": Truth("#header, #content, #footnotes, body > div.article, body > div.book"),
    "sqlite3-doc": Truth("body", "body > div.nosearch"),
    "gnuplot-doc": Truth("body", "div.navigation, address"),
}
# From generators that sitemill has no entry for: AsciiDoc, SQLite's own scripts and LaTeX2HTML.
SITES |= {
    "git-doc": Site("doc/git-doc"),
    "sqlite3-doc": Site("doc/sqlite3"),
    "gnuplot-doc": Site("doc/gnuplot/htmldocs"),
}


@dataclass
class Score:
    """Sums over a site's pages."""

    pages: int = 0
    unsaved: int = 0
    right: int = 0
    written: int = 0
    blocks: int = 0
    exact: int = 0
    lost: Counter[str] = field(default_factory=Counter)
    added: Counter[str] = field(default_factory=Counter)
    """Both count words, by page."""

    def add(self, name: str, truth: Reading, output: Reading) -> None:
        self.pages += 1
        self.right += truth.words.total()
        self.written += output.words.total()
        self.lost[name] = (truth.words - output.words).total()
        self.added[name] = (output.words - truth.words).total()
        blocks = Counter(filter(None, map(code_lines, truth.code)))
        self.blocks += blocks.total()
        self.exact += (blocks & Counter(map(code_lines, output.code))).total()

    def __str__(self) -> str:
        code = f"{self.exact / self.blocks:.2%}" if self.blocks else "-"
        return (
            f"{self.pages:>6}{self.unsaved:>8}{1 - self.lost.total() / max(1, self.right):>9.2%}"
            f"{1 - self.added.total() / max(1, self.written):>9.2%}{code:>9}{self.blocks:>7}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", nargs="*", type=Crawler.parse, metavar="NAME=TEMPLATE", help="as for speed.py")
    add_site_arguments(parser)
    parser.add_argument("--sample", type=int, default=200, metavar="N", help="pages a site (default: %(default)s)")
    parser.add_argument("--worst", type=int, default=0, metavar="N", help="name the N pages that lose and add most")
    arguments = parser.parse_intermixed_args()
    warnings.simplefilter("ignore", XMLParsedAsHTMLWarning)  # a browser reads XHTML served as HTML likewise
    crawlers = {crawler.name: crawler for crawler in (SITEMILL, *arguments.peers)}
    roots = {site: web_root(site, arguments.cache) for site in arguments.sites}
    print(f"{'Site':<26}{'Crawler':<10}{'Pages':>6}{'Unsaved':>8}{'Kept':>9}{'Content':>9}{'Code':>9}{'Blocks':>7}")
    with serve(roots) as server:
        for site, root in roots.items():
            sample: dict[Path, Reading] = {}
            for name, crawler in crawlers.items():
                with tempfile.TemporaryDirectory() as scratch:
                    output = Path(scratch) / "output"
                    crawler.crawl(server.origin(site) + SITES[site].start, output, server.client_environment())
                    sample = sample or draw_sample(root, output, TRUTHS[site], arguments.sample)
                    score = score_output(root, output, sample)
                print(f"{site:<26}{name:<10}{score}", flush=True)
                if arguments.worst:
                    print("  lost:", score.lost.most_common(arguments.worst))
                    print("  added:", score.added.most_common(arguments.worst))


def manifest_rows(output: Path) -> Iterator[dict[str, str]]:
    return map(json.loads, (output / "manifest.jsonl").read_bytes().splitlines())


def draw_sample(root: Path, output: Path, truth: Truth, size: int) -> dict[Path, Reading]:
    """The truth of a seeded sample of the pages that sitemill fetched, whether or not it saved them."""
    fetched = (row for row in manifest_rows(output) if row["status"] not in ("duplicate", "redirect"))
    files = sorted({file for row in fetched if (file := html_file(root, row["url"]))})
    random.Random(0).shuffle(files)
    sample = {}
    for file in files:
        if len(sample) < size and (reading := read_truth(file, truth)):
            sample[file] = reading
    return sample


def read_truth(file: Path, truth: Truth) -> Reading | None:
    page = BeautifulSoup(file.read_bytes(), "lxml")
    found = page.select(truth.container)
    if not found:
        return None
    content = Tag(name="div")
    outermost = [part for part in found if not any(parent is other for parent in part.parents for other in found)]
    content.extend([*(page.select(truth.title) if truth.title else []), *outermost])
    for part in content.select(", ".join(filter(None, (NEVER_SHOWN, truth.chrome)))):
        part.extract()
    for line_break in content.select("pre br"):
        line_break.replace_with("\n")
    for line in content.select("pre div"):  # a browser ends the line after it
        rest = "".join(each.get_text() for each in islice(line.next_siblings, 1))
        if not (line.get_text().endswith("\n") or rest.startswith("\n")):
            line.append("\n")
    code = [block.get_text() for block in content.find_all("pre") if not block.find("pre")]
    tree = lxml.html.document_fromstring(str(content), lxml.html.HTMLParser(huge_tree=True))
    return Reading(words_in(shown_text(tree)), code)


def code_lines(code: str) -> str:
    """A block as it is compared: to the character, but for blank lines at its start and white space at its end."""
    return re.sub(r"\A\s*\n", "", code.replace("\r\n", "\n")).rstrip()


def score_output(root: Path, output: Path, sample: dict[Path, Reading]) -> Score:
    """Pages that were not saved are counted, and not scored."""
    saved = saved_files(root, output, sample)
    score = Score(unsaved=len(sample.keys() - saved.keys()))
    for file in sample.keys() & saved.keys():
        score.add(str(file.relative_to(root)), sample[file], read_markdown(saved[file].read_text(encoding="utf-8")))
    return score


def saved_files(root: Path, output: Path, sample: dict[Path, Reading]) -> dict[Path, Path]:
    """Each HTML file's Markdown: by the manifest, or for a peer by the letters and digits of their paths."""
    if (output / "manifest.jsonl").exists():
        rows = (row for row in manifest_rows(output) if row["status"] == "saved")
        return {file: output / row["path"] for row in rows if (file := html_file(root, row["url"]))}

    def key(path: Path) -> str:
        return re.sub(r"[\W_]", "", re.sub(r"(?:(?:^|/)index)?(?:[.-]html)?(?:\.md)?$", "", path.as_posix()))

    written = {key(path.relative_to(output)): path for path in output.rglob("*.md")}
    return {file: written[name] for file in sample if (name := key(file.relative_to(root))) in written}


if __name__ == "__main__":
    main()
