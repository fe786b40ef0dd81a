"""Crawl4AI's HTTP mode, as a peer for speed.py: `python with_crawl4ai.py URL OUTPUT`. Its usual pauses are off."""

import asyncio
import hashlib
import os
import sys
from pathlib import Path

os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"  # or the import downloads a price list

from crawl4ai import AsyncWebCrawler, CacheMode, CrawlerRunConfig
from crawl4ai.async_crawler_strategy import AsyncHTTPCrawlerStrategy
from crawl4ai.deep_crawling import BFSDeepCrawlStrategy, ContentTypeFilter, FilterChain, URLPatternFilter


async def main(start: str, output: Path) -> None:
    origin = "/".join(start.split("/")[:3])
    filters = FilterChain([URLPatternFilter([f"{origin}/*"]), ContentTypeFilter(["text/html"])])
    config = CrawlerRunConfig(
        deep_crawl_strategy=BFSDeepCrawlStrategy(max_depth=10, filter_chain=filters),
        cache_mode=CacheMode.BYPASS,
        stream=True,
        verbose=False,
        mean_delay=0,
        max_range=0,
        semaphore_count=20,
    )
    output.mkdir(parents=True)
    async with AsyncWebCrawler(crawler_strategy=AsyncHTTPCrawlerStrategy(max_connections=20)) as crawler:
        async for page in await crawler.arun(start, config=config):
            if page.success:
                (output / f"{hashlib.sha1(page.url.encode()).hexdigest()}.md").write_text(page.markdown)


asyncio.run(main(sys.argv[1], Path(sys.argv[2])))
