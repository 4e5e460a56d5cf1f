import json
import re

import kubernetes_validate
import pytest
import yaml

from stream.core.settings import SECRETS
from tests.deploy.rendered import ALERTS, DASHBOARD, RefusedError, helm, manifests, of_kind, run

pytestmark = pytest.mark.servers

ON = {"enabled": True}
EVERYTHING = {
    "worker": {"autoscaling": ON, "nodeSelector": {"pool": "batch"}},
    "endpoint": {"autoscaling": ON, "podAnnotations": {"team": "search"}},
    "ingress": {**ON, "host": "suggest.example.org", "tlsSecret": "tls", "className": "nginx"},
    "serviceMonitor": {**ON, "labels": {"release": "prometheus"}},
    "alerts": ON,
    "serviceAccount": {"create": True, "annotations": {"eks.amazonaws.com/role-arn": "arn"}},
    "podLabels": {"azure.workload.identity/use": "true", "app.kubernetes.io/name": "other"},
    "podAnnotations": {"team": "platform", "mesh": "on"},
    "extraEnv": [{"name": "AWS_REGION", "value": "eu-west-3"}],
    "extraEnvFrom": [{"configMapRef": {"name": "proxy"}}],
    "dashboard": ON,
    "volumes": [{"name": "ca", "secret": {"secretName": "kafka-ca"}}],
    "volumeMounts": [{"name": "ca", "mountPath": "/etc/kafka", "readOnly": True}],
}


@pytest.mark.parametrize("values", [{}, EVERYTHING], ids=["defaults", "everything"])
@pytest.mark.parametrize("kubernetes", ["1.27", "1.37"])
def test_the_chart_lints_and_fits_the_kubernetes_schemas(values, kubernetes):
    helm("lint", "--strict", values=values)
    built_in = [m for m in manifests(values) if not m["apiVersion"].startswith("monitoring.")]
    assert len(built_in) >= 6
    for manifest in built_in:
        kubernetes_validate.validate(manifest, kubernetes, strict=True)


def test_the_longest_release_name_gives_valid_and_different_names():
    names = [(m["kind"], m["metadata"]["name"]) for m in manifests(EVERYTHING, "r" * 53)]
    assert len(set(names)) == len(names)
    assert max(len(name) for _, name in names) <= 63


@pytest.mark.parametrize("secret", sorted(SECRETS))
def test_a_secret_among_the_values_is_refused(secret):
    with pytest.raises(RefusedError, match=secret):
        manifests({"settings": {secret: "x"}})


def test_an_upgrade_stops_the_old_workers_first_and_keeps_the_endpoints_up():
    strategies = {
        m["metadata"]["name"].rpartition("-")[2]: m["spec"]["strategy"]
        for m in of_kind("Deployment", {})
    }
    assert strategies["worker"] == {"type": "Recreate"}
    assert strategies["endpoint"]["rollingUpdate"]["maxUnavailable"] == 0


def test_a_misspelt_value_is_refused():
    with pytest.raises(RefusedError, match="replcas"):
        manifests({"worker": {"replcas": 3}})


def test_pods_take_an_identity_labels_annotations_and_variables():
    (account,) = of_kind("ServiceAccount", EVERYTHING)
    assert account["metadata"]["annotations"] == EVERYTHING["serviceAccount"]["annotations"]
    for deployment in of_kind("Deployment", EVERYTHING):
        about, pod = map(deployment["spec"]["template"].get, ("metadata", "spec"))
        (container,) = pod["containers"]
        assert pod["serviceAccountName"] == account["metadata"]["name"]
        assert about["labels"]["azure.workload.identity/use"] == "true"
        assert about["labels"].items() >= deployment["spec"]["selector"]["matchLabels"].items()
        team = "search" if container["name"] == "endpoint" else "platform"
        assert about["annotations"] == {"team": team, "mesh": "on"}
        assert container["env"][-1:] == EVERYTHING["extraEnv"]
        assert container["envFrom"][1:] == EVERYTHING["extraEnvFrom"]


@pytest.mark.parametrize("name", ["", "ours"])
def test_no_account_is_made_unless_asked_for(name):
    values = {"serviceAccount": {"name": name}}
    assert not of_kind("ServiceAccount", values)
    pods = [deployment["spec"]["template"]["spec"] for deployment in of_kind("Deployment", values)]
    assert {pod.get("serviceAccountName", "") for pod in pods} == {name}


def test_no_exact_path_has_a_character_that_ingress_nginx_refuses():
    (ingress,) = of_kind("Ingress", EVERYTHING)
    types = {p["path"]: p["pathType"] for p in ingress["spec"]["rules"][0]["http"]["paths"]}
    assert types["/suggest"] == types["/picks"] == "Exact"
    for path, kind in types.items():
        assert kind == ("Exact" if re.fullmatch(r"[\w/-]+", path) else "ImplementationSpecific")


def test_the_ingress_needs_a_host():
    with pytest.raises(RefusedError, match=r"ingress\.host"):
        manifests({"ingress": ON})


def test_each_service_and_budget_selects_the_pods_of_one_deployment():
    pods = [d["spec"]["template"]["metadata"]["labels"] for d in of_kind("Deployment", {})]
    budgets = of_kind("PodDisruptionBudget", {})
    assert [service["spec"]["selector"] for service in of_kind("Service", {})] in (pods, pods[::-1])
    assert [budget["spec"]["selector"]["matchLabels"] for budget in budgets] in (pods, pods[::-1])


def test_an_upgrade_leaves_the_number_of_replicas_to_the_autoscaler():
    deployments = of_kind("Deployment", EVERYTHING)
    scalers = of_kind("HorizontalPodAutoscaler", EVERYTHING)
    assert not any("replicas" in deployment["spec"] for deployment in deployments)
    assert {scaler["spec"]["scaleTargetRef"]["name"] for scaler in scalers} == {
        deployment["metadata"]["name"] for deployment in deployments
    }


def test_the_rules_watch_the_stack_that_the_service_monitor_labels(tmp_path):
    values = {**EVERYTHING, "alerts": {**ON, "disabled": ["QuerygramNoSearches"]}}
    (monitor,) = of_kind("ServiceMonitor", values)
    (rule_file,) = of_kind("PrometheusRule", values)
    stack = monitor["spec"]["endpoints"][0]["relabelings"][0]["replacement"]
    rules = rule_file["spec"]["groups"][0]["rules"]
    assert len(rules) == len(ALERTS) - 1
    assert all(f'stack="{stack}"' in rule["expr"] for rule in rules)
    assert not any('stack="querygram"' in rule["expr"] for rule in rules)
    (tmp_path / "rules.yml").write_text(yaml.safe_dump(rule_file["spec"]))
    run("promtool", "check", "rules", tmp_path / "rules.yml")


def test_the_dashboard_reaches_its_config_map_whole():
    (config_map,) = of_kind("ConfigMap", EVERYTHING)
    assert json.loads(config_map["data"]["querygram.json"]) == DASHBOARD
