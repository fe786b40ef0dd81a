"""Crawls a URL, or else the example site, and lists its pages without writing anything."""

import sys
from pathlib import Path

import sitemill

start = sys.argv[1] if len(sys.argv) > 1 else Path(__file__).with_name("site")
report = sitemill.crawl(start, artifacts=[])

for page in report.pages:
    print(f"{page.url}: {page.title} ({len(page.content)} characters)")
for failure in report.failures:
    print(f"{failure.url}: failed, {failure.error}")
