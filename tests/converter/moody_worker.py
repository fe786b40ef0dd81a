"""A real worker that spins, hangs, dawdles, raises or dies when a body tells it to."""

import os
import time

from sitemill.converter import worker


def answer(task, body):
    while body == b"spin":
        pass
    if body == b"die":
        os._exit(9)
    if body == b"raise":
        raise ValueError("bad page")
    time.sleep({b"hang": 600, b"dawdle": 0.4}.get(body, 0))
    return worker.answer(task, body)


worker.serve(answer)
