"""SeaweedFS as an S3 server with one bucket, one key that may do everything, and one that may only read."""

import contextlib
import http.client
import json
import secrets
import shutil
from pathlib import Path

from backends.programs import HOST, cached, free_port, run

VERSION = "4.18"
_BUCKET = "sitemill"


class S3:
    def __init__(self, folder: Path) -> None:
        weed = shutil.which("weed") or str(cached(f"seaweedfs-{VERSION}", _install) / "bin/weed")
        owner, reader = secrets.token_hex(20), secrets.token_hex(20)
        identities = [_identity("owner", owner, "Admin", "Read", "List", "Write")]
        identities += [_identity("reader", reader, "Read", "List")]
        (folder / "keys.json").write_text(json.dumps({"identities": identities}))
        (folder / "data").mkdir()
        self._ports = {part: free_port() for part in ("master", "volume", "filer", "s3")}
        inner_ports = {part: free_port() for part in self._ports}
        self.litter = [Path(f"/tmp/seaweedfs-{part}-grpc-{port}.sock") for part, port in inner_ports.items()]
        flags = {
            "dir": folder / "data",
            "ip": HOST,
            "ip.bind": HOST,
            **{f"{part}.port": port for part, port in self._ports.items()},
            **{f"{part}.port.grpc": port for part, port in inner_ports.items()},
            "master.telemetry": "false",
            "master.peers": "none",
            "master.volumeSizeLimitMB": 1024,
            "volume.max": 100,
            "volume.minFreeSpace": "100MiB",
            "filer.localSocket": folder / "filer.sock",
            "s3": "true",
            "s3.config": folder / "keys.json",
            "s3.localSocket": folder / "s3.sock",
            "s3.port.iceberg": 0,
        }
        self.command = [weed, "-logtostderr", "server", *(f"-{name}={value}" for name, value in flags.items())]
        endpoint = f"http://{HOST}:{self._ports['s3']}"
        self.variables = {
            "SITEMILL_STORE": f"s3://{_BUCKET}/store",
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_ENDPOINT_URL_S3": endpoint,
            "AWS_ACCESS_KEY_ID": "owner",
            "AWS_SECRET_ACCESS_KEY": owner,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "SITEMILL_TEST_READER_KEY_ID": "reader",
            "SITEMILL_TEST_READER_SECRET": reader,
        }

    def serves(self) -> bool:
        """Whether files can be stored, which also makes the bucket, and the S3 port turns away those with no key.

        SeaweedFS 4.18 takes a first file at once, and then no more until it has run for 15 seconds.
        """
        probe = f"/buckets/{_BUCKET}/probe"
        return (
            self._ask("s3", "GET", f"/{_BUCKET}") == 403
            and all(self._ask("filer", "PUT", probe, bytes(4096)) < 300 for _ in range(2))
            and self._ask("filer", "DELETE", probe) < 300
        )

    def _ask(self, part: str, method: str, path: str, body: bytes | None = None) -> int:
        with contextlib.closing(http.client.HTTPConnection(HOST, self._ports[part], timeout=3)) as connection:
            connection.request(method, path, body)
            return connection.getresponse().status


def _install(home: Path) -> None:
    run("micromamba", "create", "-q", "-y", "-p", home, "-c", "conda-forge", f"seaweedfs={VERSION}")


def _identity(name: str, secret: str, *actions: str) -> dict[str, object]:
    return {"name": name, "credentials": [{"accessKey": name, "secretKey": secret}], "actions": actions}
