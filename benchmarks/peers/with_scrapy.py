"""Scrapy with markdownify, as a peer for speed.py: `python with_scrapy.py URL OUTPUT`. It saves whole pages."""

import hashlib
import re
import sys
from pathlib import Path

import scrapy
from markdownify import markdownify
from scrapy.crawler import CrawlerProcess
from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor

start, output = sys.argv[1], Path(sys.argv[2])
links = LinkExtractor(allow="^" + re.escape("/".join(start.split("/")[:3]) + "/"))


class Pages(scrapy.Spider):
    name = "pages"
    start_urls = [start]

    def parse(self, response):
        if isinstance(response, HtmlResponse):
            (output / f"{hashlib.sha1(response.url.encode()).hexdigest()}.md").write_text(markdownify(response.text))
            yield from response.follow_all(links.extract_links(response))


output.mkdir(parents=True)
limits = {"CONCURRENT_REQUESTS": 20, "CONCURRENT_REQUESTS_PER_DOMAIN": 20, "DOWNLOAD_DELAY": 0}
process = CrawlerProcess({"LOG_LEVEL": "ERROR", "TELNETCONSOLE_ENABLED": False, **limits})
process.crawl(Pages)
process.start()
