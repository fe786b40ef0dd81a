"""The chart on a real kube-apiserver, in a namespace that enforces the restricted Pod Security level."""

import contextlib
import http.client
import json
import ssl
import uuid

import pytest
import trustme

from tests.deploy.chart import CHART, EVERY_OPTION, helm, pod_of
from tests.deploy.programs import output, program

OPERATORS_KINDS = [("keda.sh", "v1alpha1", "ScaledObject"), ("keda.sh", "v1alpha1", "TriggerAuthentication")]
OPERATORS_KINDS += [("monitoring.coreos.com", "v1", "ServiceMonitor")]


class ApiServer:
    def __init__(self, containers, free_port):
        folder, authority = containers.folder, trustme.CA()
        self._port, self._token, self.kubeconfig = free_port(), uuid.uuid4().hex, folder / "kubeconfig"
        self._tls = ssl.create_default_context()
        authority.configure_trust(self._tls)
        authority.cert_pem.write_to_path(folder / "ca.pem")
        certificate = authority.issue_cert("127.0.0.1")
        certificate.private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
        certificate.private_key_pem.write_to_path(folder / "key.pem")
        (folder / "tokens.csv").write_text(f"{self._token},admin,1,system:masters\n")
        url = f"https://127.0.0.1:{self._port}"
        settings = {
            "clusters": [{"name": "test", "cluster": {"server": url, "certificate-authority": "ca.pem"}}],
            "users": [{"name": "test", "user": {"token": self._token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        self.kubeconfig.write_text(json.dumps(settings))

        clients, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        etcd = f"--listen-client-urls={clients} --advertise-client-urls={clients} --listen-peer-urls={peers}"
        etcd += f" --initial-advertise-peer-urls={peers} --initial-cluster=default={peers}"
        containers.start("etcd", [program("etcd"), *etcd.split()], {})
        flags = f"""
            --etcd-servers={clients} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port={self._port}
            --endpoint-reconciler-type=none --service-cluster-ip-range=10.0.0.0/24 --token-auth-file=tokens.csv
            --tls-cert-file=server.pem --tls-private-key-file=key.pem --authorization-mode=RBAC
            --service-account-issuer={url} --service-account-key-file=key.pem
            --service-account-signing-key-file=key.pem
        """
        containers.start("api", [program("kube-apiserver"), *flags.split()], {})
        containers.wait_for("api", self._ready)

    def ask(self, path, body=None):
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": "application/json"}
        with contextlib.closing(http.client.HTTPSConnection("127.0.0.1", self._port, context=self._tls)) as server:
            server.request("POST" if body else "GET", path, body and json.dumps(body), headers)
            answer = server.getresponse()
            return answer.status, answer.read().decode()

    def create(self, path, body):
        code, text = self.ask(f"{path}?fieldValidation=Strict", body)
        assert code == 201, text

    def _ready(self):
        with contextlib.suppress(OSError):
            return self.ask("/readyz")[0] == 200


@pytest.fixture
def api(containers, backends):
    """It knows the operators' kinds, but not their schemas."""
    server = ApiServer(containers, backends.programs.free_port)
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    for group, version, kind in OPERATORS_KINDS:
        names = {"kind": kind, "plural": f"{kind.lower()}s"}
        versions = [{"name": version, "served": True, "storage": True, "schema": schema}]
        spec = {"group": group, "scope": "Namespaced", "names": names, "versions": versions}
        definition = {"metadata": {"name": f"{names['plural']}.{group}"}, "spec": spec}
        server.create("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition)
    return server


def test_the_chart_installs_and_upgrades_and_its_pods_are_admitted(api):
    levels = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}
    api.create("/api/v1/namespaces", {"metadata": {"name": "crawl", "labels": levels}})
    api.create("/api/v1/namespaces/crawl/serviceaccounts", {"metadata": {"name": "default"}})
    pods = "/api/v1/namespaces/crawl/pods"
    place = ["--kubeconfig", api.kubeconfig, "--namespace", "crawl"]

    for values in ({}, EVERY_OPTION):
        done = helm("upgrade", "--install", "farm", CHART, *place, values=values)
        assert "STATUS: deployed" in output(done)
        assert "warning" not in done.stderr.lower()
        # The level is enforced on pods alone, and no controller runs here to make them.
        paths = ["/apis/apps/v1/namespaces/crawl/deployments", "/apis/batch/v1/namespaces/crawl/cronjobs"]
        templates = [pod_of(workload) for path in paths for workload in json.loads(api.ask(path)[1])["items"]]
        assert len(templates) == 6
        for pod in templates:
            pod["metadata"]["generateName"] = "farm-"
            api.create(pods, pod)

    del pod["spec"]["containers"][0]["securityContext"]
    code, text = api.ask(pods, pod)
    assert code == 403
    assert "restricted" in text
