"""Carries a user's `MarkdownConverter` subclass to the renderer. It is code, so it goes by no bus and no store."""

import contextlib
import os
import sys
from collections.abc import Iterator
from contextvars import ContextVar

from sitemill_shared.errors import ConversionError, OptionError

CUSTOM: ContextVar[type | None] = ContextVar("renderer", default=None)


@contextlib.contextmanager
def rendering_with(renderer: type | None) -> Iterator[None]:
    token = CUSTOM.set(renderer)
    try:
        yield
    finally:
        CUSTOM.reset(token)


def pack_renderer(renderer: type) -> bytes:
    """The class by value, so that no worker runs the script that defines it, and where to find what it imports."""
    import cloudpickle

    module = sys.modules.get(renderer.__module__)
    with contextlib.ExitStack() as stack:
        if module and module.__name__ not in ("markdownify", *cloudpickle.list_registry_pickle_by_value()):
            cloudpickle.register_pickle_by_value(module)
            stack.callback(cloudpickle.unregister_pickle_by_value, module)
        try:
            return bytes(
                cloudpickle.dumps(([os.path.abspath(entry) for entry in sys.path], cloudpickle.dumps(renderer)))
            )
        except Exception as error:
            raise OptionError("renderer", f"{renderer.__name__} cannot be sent to a worker process: {error}") from error


def install_renderer(packed: bytes) -> None:
    """Makes the class that this worker's own parent packed the one to render with."""
    import pickle

    path, pickled = pickle.loads(packed)
    sys.path += [entry for entry in path if entry not in sys.path]
    try:
        CUSTOM.set(pickle.loads(pickled))
    except Exception as error:
        raise ConversionError(f"the renderer could not be loaded in a worker process: {error!r}") from error
