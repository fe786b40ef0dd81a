import functools
import os

import pytest

from sitemill.fetcher.rendering import RenderingDriver


@functools.cache
def _lack():
    return RenderingDriver(None, 1).lack()


@pytest.fixture(autouse=True)
def browser():
    """Without a browser these tests are skipped, or fail in CI."""
    if lack := _lack():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(lack)
