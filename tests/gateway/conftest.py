import pytest

from tests.support.gateway import LoneGateway


@pytest.fixture
def gateway(tmp_path):
    with LoneGateway.in_folder(tmp_path) as running:
        yield running
