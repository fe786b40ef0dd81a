"""How a job gets its id, its name and the options that travel with it."""

import os
import re
import time
from typing import Any
from urllib.parse import quote

from sitemill_shared.messages import Job
from sitemill_shared.options import DECLARED, Options
from sitemill_shared.urls import FOLDER_ORIGIN, authority_of


def new_job(name: str) -> Job:
    """Its id is the time to the millisecond, then a random part."""
    seconds, nanoseconds = divmod(time.time_ns(), 10**9)
    stamp = time.strftime("%Y%m%d-%H%M%S", time.gmtime(seconds))
    return Job(f"{stamp}{nanoseconds // 10**6:03}-{os.urandom(4).hex()}", name)


def default_name(options: Options) -> str:
    """The first start URL's host, with its port if it has one."""
    source = os.path.basename(options.folder).lower() if options.folder else authority_of(options.starts[0])
    return re.sub(r"[^a-z0-9._-]+", "-", source).lstrip("._-").rstrip("-") or "site"


def job_options(options: Options) -> dict[str, Any]:
    """The options as the services get them: no secret, and nothing that names a place on this machine."""
    public = {name: value for name, value in options.public().items() if not DECLARED[name].local}
    if options.folder:
        public["urls"] = (f"{FOLDER_ORIGIN}/{quote(os.fsencode(os.path.basename(options.folder)))}",)
    return public
