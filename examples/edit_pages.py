"""Writes the example site to ./output through all five hooks."""

import asyncio
from pathlib import Path

import sitemill


def on_url(event: sitemill.UrlEvent) -> None:
    event.skip = "/settings" in event.url


def on_html(event: sitemill.HtmlEvent) -> None:
    event.html = event.html.replace("harbour", "port")


def on_page(event: sitemill.PageEvent) -> None:
    if event.url.startswith("/reference/"):
        event.title += " reference"


async def on_content(event: sitemill.ContentEvent) -> None:
    event.content = event.content.replace("Tidewatch", "Ebb")
    event.path = "pages/" + event.path.replace("/", "-")


crawl = sitemill.acrawl(
    Path(__file__).with_name("site"),
    on_url=on_url,
    on_html=on_html,
    on_page=on_page,
    on_done=lambda event: event.results.sort(key=lambda page: page.title),
    on_content=on_content,
)
print(asyncio.run(crawl))
