"""Reads a URL, or else the example site, only until a page has the word."""

import sys
from pathlib import Path

import sitemill

word = sys.argv[1]
start = sys.argv[2] if len(sys.argv) > 2 else Path(__file__).with_name("site")

for page in sitemill.stream(start, artifacts=[]):
    if word in page.content:
        print(f"{word!r} is on {page.url}")
        break
