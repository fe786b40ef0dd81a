"""Downloads Debian's documentation packages and unpacks each into a site that can be served."""

import argparse
import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Site:
    """A package's web root, below /usr/share, and the path at which a crawl of it starts."""

    root: str
    start: str = "/"


SITES = {
    "python3.11-doc": Site("doc/python3.11/html"),
    "postgresql-doc-15": Site("doc/postgresql-doc-15/html"),
    "python-django-doc": Site("doc/python-django-doc/html"),
    "cppreference-doc-en-html": Site("cppreference/doc/html", "/en/index.html"),
    "openjdk-17-doc": Site("doc/openjdk-17-jre-headless/api"),
    "nodejs-doc": Site("doc/nodejs/api"),
    "apache2-doc": Site("doc/apache2-doc/manual", "/en/index.html"),
    "debian-handbook": Site("doc/debian-handbook/html", "/en-US/index.html"),
    "rust-doc": Site("doc/rust-doc/html"),
    "mkdocs-doc": Site("doc/mkdocs/html"),
}
HEADLINE_SITES = list(SITES)[:5]


def add_site_arguments(parser: argparse.ArgumentParser) -> None:
    """Give a benchmark the `--sites` and `--cache` options."""
    user_cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    parser.add_argument(
        "--sites",
        type=_site_names,
        default=HEADLINE_SITES,
        metavar="NAME,...",
        help=f"any of {', '.join(SITES)} (default: the first five)",
    )
    parser.add_argument(
        "--cache",
        type=Path,
        default=user_cache / "sitemill" / "sites",
        metavar="DIR",
        help="where the unpacked sites are kept (default: %(default)s)",
    )


def web_root(name: str, cache: Path) -> Path:
    """Return the folder `cache/name`, downloading the package first if it is not there."""
    root = cache.absolute() / name
    if not root.is_dir():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            _unpack(name, Path(scratch).absolute()).rename(root)
    return root


def _site_names(text: str) -> list[str]:
    names = list(dict.fromkeys(name.strip() for name in text.split(",")))
    for name in names:
        if name not in SITES:
            raise argparse.ArgumentTypeError(f"{name!r} is not one of {', '.join(SITES)}")
    return names


def _unpack(name: str, scratch: Path) -> Path:
    if not shutil.which("apt-get"):
        raise SystemExit(f"Getting {name} needs apt-get; or put the site's files in the cache.")
    download = subprocess.run(
        ["apt-get", "download", name],
        cwd=scratch,
        capture_output=True,
        text=True,
        check=False,
    )
    if download.returncode:
        raise SystemExit(
            f"Could not download {name} (it is in Debian 12; is `apt-get update` due?):\n{download.stderr.strip()}"
        )
    subprocess.run(["dpkg", "-x", next(scratch.glob("*.deb")), scratch], check=True)
    root = scratch / "usr/share" / SITES[name].root
    # These name the projects' public hosts, which a crawler might then visit.
    for path in [*root.rglob("sitemap*.xml*"), *root.rglob("robots.txt")]:
        path.unlink()
    return root
