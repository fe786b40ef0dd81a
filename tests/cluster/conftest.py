import os

import pytest

from tests.support.backends import require
from tests.support.cluster import Cluster


@pytest.fixture(scope="module")
def running(tmp_path_factory, kafka):
    """A cluster of all five services that a module's tests share, and so must leave whole."""
    with Cluster(tmp_path_factory.mktemp("cluster"), kafka, f"{require('s3')}/test-{os.urandom(6).hex()}") as made:
        made.start()
        yield made
