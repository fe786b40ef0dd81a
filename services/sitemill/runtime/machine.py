"""What this machine lets a process have."""

import contextlib
import os
import sys

from sitemill.fetcher.sockets import open_file_limit


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def allow_many_sockets() -> None:
    """The usual soft limit on open files, 1,024 or less, is too low for a crawl of many hosts."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, open_file_limit()), hard))
