"""What libraries log joins a service's own lines."""

import json
import subprocess
import sys

import pytest

SCRIPT = """
import logging, sys
from sitemill.runtime.json_logs import json_log

json_log(sys.argv[1])
logging.getLogger("aiokafka.consumer.fetcher").error("No leader yet.")
logging.getLogger("urllib3.connectionpool").warning("Trying again.")
logging.getLogger("asyncio").error("A task failed.")
"""


@pytest.mark.parametrize(
    ("level", "retries"), [("info", []), ("debug", [("debug", "No leader yet."), ("debug", "Trying again.")])]
)
def test_the_retries_of_a_backends_client_are_no_errors(level, retries):
    done = subprocess.run([sys.executable, "-c", SCRIPT, level], capture_output=True, check=True)
    lines = map(json.loads, done.stderr.splitlines())
    assert [(line["level"], line["event"]) for line in lines] == [*retries, ("error", "A task failed.")]
