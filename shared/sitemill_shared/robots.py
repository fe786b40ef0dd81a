"""Reads robots.txt, for discovery's rules and the fetcher's pace alike."""

import re

from protego import Protego


def parse_robots(body: bytes) -> Protego:
    return Protego.parse(body.decode("utf-8-sig", errors="replace"))


def product_token(user_agent: str) -> str:
    """The name under which robots.txt addresses a crawler (RFC 9309, 2.2.1)."""
    return re.split(r"[/\s]", user_agent)[0]


def delay_in(robots: Protego, agent: str) -> float:
    """The longer of what Crawl-delay and Request-rate ask for."""
    rate = robots.request_rate(agent)
    return max(robots.crawl_delay(agent) or 0.0, rate.seconds / rate.requests if rate else 0.0)
