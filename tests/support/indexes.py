"""Reads an output's llms.txt files with the reference parser."""

import posixpath
from urllib.parse import unquote

from llms_txt import parse_llms_file


def sections(run, path="llms.txt"):
    """The titles in each section of one index."""
    parsed = parse_llms_file(run.read(path))
    return [(name, [item["title"] for item in items]) for name, items in parsed.sections.items()]


def descriptions(run):
    """By link, from the top index."""
    return {item["url"]: item["desc"] for items in parse_llms_file(run.index).sections.values() for item in items}


def reached(run, path="llms.txt"):
    """Every file that an index leads to, directly or through others, in reading order."""
    files = []
    for items in parse_llms_file(run.read(path)).sections.values():
        for item in items:
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(item["url"])))
            files.append(target)
            if posixpath.basename(target) == "llms.txt":
                files += reached(run, target)
    return files
