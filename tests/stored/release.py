"""Records what this version stores, for later versions to open: `deploy/with-backends python -m tests.stored.release`.

Run it when a format's version rises, and keep the archives of earlier releases.
"""

import contextlib
import os
import tempfile
import threading
import zipfile
from pathlib import Path

import sitemill
from tests.support.answers import Answer, page, redirect
from tests.support.cluster import Cluster
from tests.support.output import Output
from tests.support.site import Site

ARCHIVES = sorted(Path(__file__).parent.glob("*.zip"))
FOLDER_HOST, BUCKET_HOST = "127.83.0.1", "127.83.0.2"
PAGES = {"/": page("Home", "/a", "/old", "/lost"), "/a": page("A", "/b"), "/b": page("B"), "/c": page("Ç")}


def tides(host):
    """An output belongs to its start URL, so the port is fixed."""
    routes = {path: Answer(body, etag='"1"') for path, body in PAGES.items()} | {"/old": redirect("/c")}
    return contextlib.closing(Site(routes, host=host, port=8383))


def files(archive, part):
    with zipfile.ZipFile(archive) as opened:
        return {name.partition("/")[2]: opened.read(name) for name in opened.namelist() if name.startswith(f"{part}/")}


def record_folder(scratch):
    with tides(FOLDER_HOST) as site:
        sitemill.crawl(site.url(), output=scratch / "output")
    return {f"folder/{path}": data for path, data in Output(scratch / "output").contents().items()}


def record_cluster(scratch):
    store = f"{os.environ['SITEMILL_STORE']}/{scratch.name}"
    with tides(BUCKET_HOST) as site, Cluster(scratch, os.environ["SITEMILL_KAFKA"], store) as cluster:
        cluster.start()
        cluster.wait(cluster.submit(site.url(), "tides"))
        site.routes["/held"] = lambda _: threading.Event().wait(5) or 404
        held = cluster.submit(site.url("/held"), "held")
        site.wait_for("/held")
        cluster.api(f"/v1/jobs/{held}/cancel", {})
        cluster.wait(held)
        objects = {f"bucket/{key}": cluster.store.read(key) for key in cluster.keys("")}
        return objects | {f"records/{n}": record.value for n, record in enumerate(cluster.records())}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        stored = record_folder(Path(folder)) | record_cluster(Path(folder))
    with zipfile.ZipFile(Path(__file__).with_name(f"{sitemill.__version__}.zip"), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in stored.items():
            archive.writestr(name, data)
