"""An output folder as a test wants to read it. Nothing is cached, so the view follows later runs."""

import json
import re
from pathlib import Path

import yaml


class Output:
    """URLs at `origin` are given, and may be asked for, as paths from the root; all others in full."""

    def __init__(self, folder, origin=""):
        self.folder = Path(folder)
        self.origin = origin

    def read(self, path):
        return (self.folder / path).read_bytes().decode()

    @property
    def manifest(self):
        """The manifest's lines by URL."""
        lines = [json.loads(line) for line in self.read("manifest.jsonl").split("\n") if line]
        by_url = {self._short(line["url"]): line for line in lines}
        assert len(by_url) == len(lines), "the manifest lists a URL twice"
        return by_url

    @property
    def summary(self):
        return json.loads(self.read("summary.json"))

    @property
    def index(self):
        return self.read("llms.txt")

    @property
    def bundle(self):
        return self.read("llms-full.txt")

    @property
    def index_links(self):
        """The targets of llms.txt's items, in order."""
        return re.findall(r"^- \[[^\]]*\]\(([^)]*)\)", self.index, re.MULTILINE)

    @property
    def saved(self):
        """The URLs of the saved pages."""
        return {url for url, line in self.manifest.items() if line["status"] == "saved"}

    @property
    def files(self):
        """Every file but the state, as a relative path."""
        return {path for path in self.contents() if not path.startswith(".sitemill/")}

    @property
    def page_files(self):
        return {path for path in self.files if path.endswith(".md")}

    @property
    def artifacts(self):
        """The bytes of llms.txt, llms-full.txt and the pages, which the same site and options always repeat."""
        wanted = self.files - {"summary.json", "manifest.jsonl"}
        return {path: data for path, data in self.contents().items() if path in wanted}

    def contents(self):
        """The bytes of every file, the state included."""
        files = (path for path in self.folder.rglob("*") if path.is_file())
        return {path.relative_to(self.folder).as_posix(): path.read_bytes() for path in files}

    def outcome(self, url):
        """A URL's status and reason."""
        line = self.manifest[self._short(url)]
        return line["status"], line["reason"]

    def text(self, url):
        """A page's Markdown, without front matter."""
        return self._parts(url)[1]

    def front_matter(self, url):
        return yaml.safe_load(self._parts(url)[0])

    def _parts(self, url):
        line = self.manifest[self._short(url)]
        assert line["path"], f"no file was written for {line}"
        parts = re.fullmatch(r"---\n(.*?\n)---\n+(.*)", self.read(line["path"]), re.DOTALL)
        assert parts, f"{line['path']} has no front matter"
        return parts.groups()

    def _short(self, url):
        return url.removeprefix(self.origin) if url.startswith(f"{self.origin}/") else url
