"""How a job gets its id, its name and the options that travel with it."""

import os
import re
import time
import zlib
from typing import Any
from urllib.parse import quote

from sitemill_shared.errors import OptionError
from sitemill_shared.messages import Job
from sitemill_shared.options import DECLARED, Options
from sitemill_shared.urls import FOLDER_ORIGIN, authority_of

JOB_ID = re.compile(r"[0-9]{8}-[0-9]{9}-[0-9a-f]{8}")
NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,99}")


def new_job(name: str) -> Job:
    """Its id is the time to the millisecond, then a random part."""
    seconds, nanoseconds = divmod(time.time_ns(), 10**9)
    stamp = time.strftime("%Y%m%d-%H%M%S", time.gmtime(seconds))
    return Job(f"{stamp}{nanoseconds // 10**6:03}-{os.urandom(4).hex()}", name)


def default_name(options: Options) -> str:
    """The first start URL's host, with its port if it has one."""
    source = os.path.basename(options.folder).lower() if options.folder else authority_of(options.starts[0])
    name = re.sub(r"[^a-z0-9._-]+", "-", source).lstrip("._-").rstrip("-")
    if len(name) > 100:
        return f"{name[:91]}-{zlib.crc32(name.encode()):08x}"
    return name or "site"


def read_name(value: object) -> str:
    """A site's name, which is one part of a key or a path."""
    if not isinstance(value, str) or not NAME.fullmatch(value):
        raise OptionError("name", "expected up to 100 of a-z, 0-9, '.', '_' and '-', starting with a letter or digit")
    return value


def job_options(options: Options) -> dict[str, Any]:
    """The options as the services get them: no secret, and nothing that names a place on this machine."""
    public = {name: value for name, value in options.public().items() if not DECLARED[name].local}
    if options.folder:
        public["urls"] = (f"{FOLDER_ORIGIN}/{quote(os.fsencode(os.path.basename(options.folder)))}",)
    return public
