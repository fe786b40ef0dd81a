"""Renders the chart."""

import json
import tempfile

import yaml

from tests.deploy.programs import ROOT, attempt, output

CHART = ROOT / "deploy/helm/sitemill"
EXAMPLE = ROOT / "deploy/helm/example-values.yaml"
_PEERS = [{"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "other"}}}]
EVERY_OPTION = {
    "image": {"digest": f"sha256:{'0' * 64}", "pullSecrets": ["registry"]},
    "kafka": {
        "prefix": "prod.",
        "tls": {"enabled": True, "ca": {"existingSecret": "ca"}, "client": {"existingSecret": "client"}},
        "sasl": {"existingSecret": "kafka", "mechanism": "SCRAM-SHA-512"},
    },
    "store": {"existingSecret": "", "endpoint": "http://store.example.com:8333"},
    "serviceAccount": {"annotations": {"example.com/role": "crawler"}},
    "hooks": "house_hooks",
    "allowNetworks": ["10.1.0.0/16", "fd00::/8"],
    "pods": {
        "env": [{"name": "COMMON", "value": "1"}],
        "volumes": [{"name": "hooks", "configMap": {"name": "hooks"}}],
        "volumeMounts": [{"name": "hooks", "mountPath": "/work"}],
        "labels": {"team": "search"},
        "annotations": {"example.com/note": "1"},
        "nodeSelector": {"pool": "crawl"},
        "tolerations": [{"key": "spot", "operator": "Exists"}],
    },
    "fetcher": {"image": {"repository": "example.com/sitemill-browser"}, "env": [{"name": "OWN", "value": "2"}]},
    "networkPolicy": {
        "gatewayFrom": _PEERS,
        "metricsFrom": _PEERS,
        "backendsTo": _PEERS,
        "extraEgress": [{"ports": [{"port": 3128}]}],
    },
    "ingress": {"className": "public"},
    "serviceMonitor": {"enabled": True, "labels": {"release": "prometheus"}},
    "keda": {"enabled": True, "fetcher": {"enabled": True}},
}


def helm(*arguments, values=None):
    """With `values`, they are laid over the example's."""
    with tempfile.TemporaryDirectory() as home:
        with open(f"{home}/values.json", "w") as file:
            json.dump(values, file)
        files = [] if values is None else ["--values", EXAMPLE, "--values", file.name]
        return attempt("helm", *arguments, *files, HOME=home)


def render(values):
    """By kind, and by what follows `farm-sitemill-` in the name."""
    objects = filter(None, yaml.safe_load_all(output(helm("template", "farm", CHART, values=values))))
    return {(each["kind"], each["metadata"]["name"].removeprefix("farm-sitemill-")): each for each in objects}


def pod_of(workload):
    return workload["spec"].get("jobTemplate", workload)["spec"]["template"]
