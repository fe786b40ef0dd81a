"""Moves ended jobs from the index of open ones to that of their state, so that a filter need not read them all."""

import asyncio
import time

from sitemill.gateway.register import Register
from sitemill.gateway.states import state_after
from sitemill.gateway.threads import blocking, for_each
from sitemill_shared.board import StoredBoard
from sitemill_shared.errors import OutputError
from sitemill_shared.logs import Log

PAUSE_SECONDS = 30.0
_AT_A_TIME = 500


async def keep_filing(board: StoredBoard, log: Log) -> None:
    """Every replica does it, as doing it twice is harmless. Filters are right without it, only slower."""
    while True:
        started = time.monotonic()
        try:
            await _file_ended(board)
        except OutputError as error:
            log.warning("jobs not filed", error=str(error))
        await asyncio.sleep(max(PAUSE_SECONDS, 4 * (time.monotonic() - started)))


async def _file_ended(board: StoredBoard) -> None:
    register = Register(board.store)

    def file(job_id: str) -> str | None:
        try:
            result = board.result(job_id)
        except ValueError:  # a damaged result is reported to whoever asks for that job
            return None
        if result:
            register.file(job_id, state_after(result))
        return job_id if result else None

    after = None
    while ids := await blocking(register.unfiled, after, _AT_A_TIME):
        filed = await for_each(lambda job_id: blocking(file, job_id), ids)
        await blocking(register.close, list(filter(None, filed)))
        after = ids[-1]
