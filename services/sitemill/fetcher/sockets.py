"""How many sockets this process can have open."""

import sys

_ENOUGH = 65_536


def open_file_limit() -> int:
    """As far as the soft limit can be raised."""
    if sys.platform == "win32":
        return _ENOUGH
    import resource

    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    return _ENOUGH if hard == resource.RLIM_INFINITY else min(hard, _ENOUGH)
