"""Times the library, the stream and five idle hooks against the command, in turns, on Debian's documentation sites."""

import argparse
import shlex
import signal
import sys
from statistics import geometric_mean

from crawlers import SITEMILL, Crawler
from debian_sites import add_site_arguments, web_root
from nginx_server import serve
from speed import compare, ratio, table

HOOKS = ("on_url", "on_html", "on_page", "on_done", "on_content")
ARGUMENTS = "sys.argv[1], output=sys.argv[2], depth='unlimited'"
SCRIPTS = {
    "library": (f"sitemill.crawl({ARGUMENTS})", 1.1),
    "stream": (f"for page in sitemill.stream({ARGUMENTS}): page.content", 1.1),
    "hooks": (f"sitemill.crawl({ARGUMENTS}, **dict.fromkeys({HOOKS}, lambda event: None))", 2.0),
}
"""Each with the most that it may take, as a multiple of the command's time."""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add_site_arguments(parser)
    parser.add_argument("--rounds", type=int, default=5, help="timed rounds (default: 5)")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    crawlers = [SITEMILL, *(scripted(name, script) for name, (script, _) in SCRIPTS.items())]
    roots = {site: web_root(site, arguments.cache) for site in arguments.sites}
    with serve(roots) as server:
        results = {site: compare(crawlers, server, site, arguments.rounds) for site in roots}
    print(table(results))
    missed = False
    for name, (_, most) in SCRIPTS.items():
        mean = geometric_mean(ratio(site, name, "seconds") for site in results.values())
        whole = all(ratio(site, name, "pages") == 1 for site in results.values())
        missed |= mean > most or not whole
        print(f"{name}: {mean:.2f} times the command's time, of {most} allowed{'' if whole else '; pages differ'}")
    return int(missed)


def scripted(name: str, script: str) -> Crawler:
    return Crawler(name, shlex.join([sys.executable, "-c", f"import sys, sitemill\n{script}", "{url}", "{output}"]))


if __name__ == "__main__":
    # As an interrupt, SIGTERM also stops nginx and removes the scratch folders.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
