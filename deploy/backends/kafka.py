"""Apache Kafka as broker and controller in one, with a plain listener and one for SASL over TLS."""

import shutil
import socket
import struct
from pathlib import Path

from backends.programs import HOST, cached, find, free_port, run

VERSION = "4.1.1"
_USER, _PASSWORD = "sitemill", "loopback-only-kafka-password"
_JVM = ["-Xms64m", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"]
_JVM += ["-Djava.net.preferIPv4Stack=true", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"]
_POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>sitemill</groupId><artifactId>broker</artifactId><version>1</version><packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>{VERSION}</version>
    </dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version></dependency>
  </dependencies>
</project>
"""
_METADATA_REQUEST = struct.pack(">ihhihi", 14, 3, 1, 0, -1, 0)  # version 1, with no client id and no topics


class Kafka:
    litter: tuple[Path, ...] = ()

    def __init__(self, folder: Path) -> None:
        java = find("java")
        home = cached(f"kafka-{VERSION}", _install)
        shutil.copytree(home / "data", folder / "data")
        key, certificate = folder / "key.pem", folder / "certificate.pem"
        request = f"req -x509 -nodes -newkey rsa:2048 -days 30 -subj /CN={HOST} -addext subjectAltName=IP:{HOST}"
        run("openssl", *request.split(), "-keyout", key, "-out", certificate)
        (folder / "keystore.pem").write_bytes(key.read_bytes() + certificate.read_bytes())
        self._port, secure = free_port(), free_port()
        settings = _write_settings(folder, self._port, secure, free_port())
        self.command = [java, *_JVM, "-cp", f"{home}/jars/*", "kafka.Kafka", str(settings)]
        self.variables = {
            "SITEMILL_KAFKA": f"{HOST}:{self._port}",
            "SITEMILL_TEST_SECURE_KAFKA": f"{HOST}:{secure}",
            "SITEMILL_TEST_SECURE_KAFKA_CA": str(certificate),
            "SITEMILL_TEST_SECURE_KAFKA_USER": _USER,
            "SITEMILL_TEST_SECURE_KAFKA_PASSWORD": _PASSWORD,
        }

    def serves(self) -> bool:
        """Whether the broker names itself among the cluster's brokers."""
        with socket.create_connection((HOST, self._port), timeout=0.2) as connection:
            connection.sendall(_METADATA_REQUEST)
            return HOST.encode() in connection.recv(4096)


def _install(home: Path) -> None:
    """Resolves the jars, and formats the empty data folder that each run starts from a copy of."""
    home.mkdir()
    (home / "pom.xml").write_text(_POM)
    goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
    run("mvn", "-B", "-q", "-f", home / "pom.xml", goal, "-DincludeScope=runtime", f"-DoutputDirectory={home}/jars")
    tool = [*_JVM, "-cp", f"{home}/jars/*", "kafka.tools.StorageTool", "format", "--cluster-id=c2l0ZW1pbGwtYmFja2VuZA"]
    users = [f"--add-scram=SCRAM-SHA-{bits}=[name={_USER},password={_PASSWORD}]" for bits in (256, 512)]
    run("java", *tool, *users, "-c", _write_settings(home, 1, 2, 3))


def _write_settings(folder: Path, port: int, secure: int, controller: int) -> Path:
    listeners = f"PLAINTEXT://{HOST}:{port},SECURE://{HOST}:{secure}"
    login = "org.apache.kafka.common.security"
    path = folder / "server.properties"
    path.write_text(f"""\
process.roles=broker,controller
node.id=1
log.dirs={folder}/data
listeners={listeners},CONTROLLER://{HOST}:{controller}
advertised.listeners={listeners}
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SECURE:SASL_SSL,CONTROLLER:PLAINTEXT
controller.listener.names=CONTROLLER
controller.quorum.voters=1@{HOST}:{controller}

ssl.keystore.type=PEM
ssl.keystore.location={folder}/keystore.pem
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512
listener.name.secure.plain.sasl.jaas.config={login}.plain.PlainLoginModule required user_{_USER}="{_PASSWORD}";
listener.name.secure.scram-sha-256.sasl.jaas.config={login}.scram.ScramLoginModule required;
listener.name.secure.scram-sha-512.sasl.jaas.config={login}.scram.ScramLoginModule required;

auto.create.topics.enable=false
group.initial.rebalance.delay.ms=0
group.min.session.timeout.ms=1000
offsets.topic.num.partitions=1
offsets.topic.replication.factor=1
transaction.state.log.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1

# One small broker, quick to start, and to start again after a kill.
broker.heartbeat.interval.ms=500
broker.session.timeout.ms=6000
log.cleaner.dedupe.buffer.size=8388608
log.index.size.max.bytes=1048576
num.network.threads=2
num.io.threads=4
""")
    return path
