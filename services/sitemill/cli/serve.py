"""`sitemill serve`: runs one service of a cluster until it is told to stop."""

import argparse
import os
import signal
import sys

from sitemill.cli.exits import Exit
from sitemill.cli.parser import Parser, UsageError
from sitemill_shared import values
from sitemill_shared.errors import SitemillError

SERVICES = ("discovery", "fetcher", "converter", "aggregator", "gateway")


def declare(parser: Parser) -> None:
    parser.usage = "%(prog)s SERVICE [options]"
    parser.epilog = "The variables SITEMILL_KAFKA and SITEMILL_STORE name the backends; docs/cluster.md has the rest.\n"
    service = parser.add_argument_group("Service")
    service.add_argument("service", metavar="SERVICE", help=f"One of {', '.join(SERVICES)}.")
    service.add_argument("--port", metavar="N", help="The gateway's port; 0 picks a free one. Default: 8080.")
    service.add_argument("--host", metavar="ADDRESS", help="The address that the gateway listens on. Default: 0.0.0.0.")


def run(given: argparse.Namespace) -> Exit:
    from sitemill.runtime.settings import port_number

    try:
        name = values.choice(*SERVICES)(given.service)
    except ValueError as error:
        raise UsageError(f"the service {error}") from None
    if name != "gateway" and (given.port or given.host):
        raise UsageError("only the gateway takes --port and --host")
    try:
        port = port_number(given.port or "8080")
    except ValueError as error:
        raise UsageError(f"--port: {error}") from None
    return _serve(name, (given.host or "0.0.0.0", port))


def _serve(name: str, address: tuple[str, int]) -> Exit:
    import asyncio

    from sitemill.runtime.cluster import serve
    from sitemill.runtime.json_logs import json_log
    from sitemill.runtime.loop import run
    from sitemill.runtime.machine import allow_many_sockets
    from sitemill.runtime.settings import Settings

    settings = Settings(os.environ)
    log = json_log(settings.log_level()).bind(service=name)
    allow_many_sockets()

    async def until_stopped() -> Exit:
        serving = asyncio.create_task(serve(name, settings, log, address))
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, lambda: serving.cancelling() or serving.cancel())
        await asyncio.wait([serving])
        error = None if serving.cancelled() else serving.exception()
        if error is None:
            log.info("stopped")
        else:
            log.error("cannot go on", cause=str(error), exc_info=not isinstance(error, SitemillError) and error)
        sys.stderr.flush()
        # A usual exit would wait for threads that wait for the store. What they have not done is not committed.
        os._exit(Exit.DONE if error is None else Exit.NOTHING_WRITTEN)

    return run(until_stopped())
