"""A service's log: one JSON object a line, on standard error."""

import logging
import sys
from collections.abc import Mapping

import structlog

from sitemill_shared.logs import Log

_BACKEND_CLIENTS = ("aiokafka", "urllib3")
"""They call it an error whenever they try again. What needs an operator is logged by sitemill itself."""


def json_log(level_name: str) -> Log:
    """Also takes over what libraries log. What the backends' clients say is for debugging only."""
    least = logging.getLevelNamesMapping()[level_name.upper()]
    logger = structlog.wrap_logger(
        structlog.WriteLogger(sys.stderr),
        [
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper("iso", key="time"),
            structlog.processors.format_exc_info,
            structlog.processors.JSONRenderer(),
        ],
        structlog.make_filtering_bound_logger(least),
    ).bind()

    def sink(level: int, event: str, fields: Mapping[str, object]) -> None:
        logger.log(level, event, **fields)

    class Libraries(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            level = logging.ERROR if record.levelno >= logging.ERROR else logging.WARNING
            if record.name.partition(".")[0] in _BACKEND_CLIENTS:
                level = logging.DEBUG
            sink(level, record.getMessage(), {"library": record.name, "exc_info": record.exc_info})

    logging.basicConfig(handlers=[Libraries()], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    return Log(sink)
