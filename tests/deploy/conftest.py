import importlib

import pytest

from tests.deploy.containers import Containers
from tests.deploy.programs import ROOT


@pytest.fixture
def containers(tmp_path):
    with Containers(tmp_path) as made:
        yield made


@pytest.fixture
def backends(monkeypatch):
    """The package behind deploy/with-backends, which installs Kafka and SeaweedFS and finds free ports."""
    monkeypatch.syspath_prepend(ROOT / "deploy")
    importlib.import_module("backends.supervisor")
    return importlib.import_module("backends")
