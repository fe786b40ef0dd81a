"""The bounds past which one URL fails and the crawl goes on."""

MIB = 1024 * 1024

PAGE_BYTES = 32 * MIB
SITEMAP_BYTES = 64 * MIB
ROBOTS_BYTES = 512 * 1024
CONVERSION_SECONDS = 10.0
CONVERSION_BYTES = 768 * MIB
"""The memory that a worker may take for the largest page."""
URL_LENGTH = 4096
SITEMAP_NESTING = 5
SITEMAP_INDEXES = 1000
SITEMAP_FILES = 100_000
SEGMENT_REPEATS = 4
QUERY_VARIANTS = 10_000
HOPS = 1000
URLS = 5_000_000
WAIT_SECONDS = 600.0
"""The longest Crawl-delay or Retry-After that is waited for."""
STALL_SECONDS = 3600.0
"""A job fails once none of its requests has been answered for this long."""
TAB_SECONDS = 20.0
"""A page that has waited this long for a place in the browser goes back to discovery."""


def pacing_allowance(delay: float) -> float:
    """For how long in all the requests of one rendered page may wait out their host's delay."""
    return min(50 * delay, WAIT_SECONDS)


def timeout_for(timeout: float, attempt: int) -> float:
    """`--timeout` as it applies after some failed tries."""
    return timeout * (1 + attempt / 2)
