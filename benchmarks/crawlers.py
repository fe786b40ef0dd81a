"""Turns a crawler's command-line template into a measured crawl."""

import argparse
import shlex
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from process_tree import Run, measure

# sitemill's 3 means that the output was written, but some pages failed.
FINISHED_EXIT_CODES = (0, 3)


@dataclass(frozen=True)
class Crawler:
    """A named command line in which `{url}` and `{output}` are still to be filled in."""

    name: str
    template: str

    @classmethod
    def parse(cls, text: str) -> "Crawler":
        """Read a NAME=TEMPLATE argument."""
        name, _, template = text.partition("=")
        if not name or "{url}" not in template or "{output}" not in template:
            raise argparse.ArgumentTypeError(
                f"{text!r} is not NAME=TEMPLATE with {{url}} and {{output}} in the template"
            )
        return cls(name, template)

    def crawl(
        self,
        url: str,
        output: Path,
        environment: Mapping[str, str],
        *,
        sample_memory: bool = False,
    ) -> Run:
        """Crawl `url` into `output`; a crawl that fails or saves nothing ends the benchmark."""
        program, *arguments = (
            word.replace("{url}", url).replace("{output}", str(output)) for word in shlex.split(self.template)
        )
        # The environment that runs the benchmark need not be activated.
        found = shutil.which(program, path=Path(sys.executable).parent) or shutil.which(program)
        if not found:
            raise SystemExit(f"{self.name}: the command {program} was not found.")
        run = measure([found, *arguments], environment, sample_memory=sample_memory)
        if run.exit_code not in FINISHED_EXIT_CODES or not any(output.rglob("*.md")):
            raise SystemExit(
                f"{self.name} saved {count_pages(output)} pages of {url} "
                f"and exited with {run.exit_code}:\n{run.log[-2000:]}"
            )
        return run


SITEMILL = Crawler("sitemill", "sitemill crawl {url} -o {output} -d unlimited")


def count_pages(output: Path) -> int:
    """Count the Markdown files below a folder."""
    return sum(path.is_file() for path in output.rglob("*.md"))
