"""The shipped manifests and image, on a real cluster. support/cluster.py says what that needs."""

import json
import urllib.parse

import pytest
import yaml

from support.clients import get
from support.cluster import NODE, STARTUP, cluster
from support.node import Node
from support.program import ROOT, wait_for
from support.release import LONG, made_by
from support.roots import conda_forge
from support.v1_pool import Pool

pytestmark = pytest.mark.timeout(LONG)

MANIFESTS = ROOT / "systemd/kubernetes/hashwarp.yaml"
PODS = ["hashwarp-0", "hashwarp-1"]
ONE_THREAD = "[mining]\ngpus = []\ncpu_threads = 1\n"
# The usual job for pods that ask to be scraped through their annotations.
ANNOTATION = "__meta_kubernetes_pod_annotation_prometheus_io_"
PROMETHEUS = {"global": {"scrape_interval": "3s"}, "scrape_configs": [{
    "job_name": "pods", "kubernetes_sd_configs": [{"role": "pod", "kubeconfig_file": "kubeconfig"}],
    "relabel_configs": [
        {"source_labels": [ANNOTATION + "scrape"], "regex": "true", "action": "keep"},
        {"source_labels": ["__meta_kubernetes_pod_ip", ANNOTATION + "port"], "separator": ":",
         "target_label": "__address__"},
        {"source_labels": ["__meta_kubernetes_pod_name"], "target_label": "pod"}]}]}


def add_storage(kube):
    """A default storage class, with a volume on the node for each pod."""
    kube.apply({"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass",
                "metadata": {"name": "local", "annotations": {
                    "storageclass.kubernetes.io/is-default-class": "true"}},
                "provisioner": "kubernetes.io/no-provisioner",
                "volumeBindingMode": "WaitForFirstConsumer"})
    for name in "first", "second":
        kube.machine.run("mkdir", f"/var/lib/{name}")
        volume = {"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": name}}
        kube.apply(volume | {"spec": {
            "storageClassName": "local", "capacity": {"storage": "1Gi"},
            "accessModes": ["ReadWriteOnce"], "local": {"path": f"/var/lib/{name}"},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [
                {"key": "kubernetes.io/hostname", "operator": "Exists"}]}]}}}})


def manifests(image, url, more=""):
    """The shipped manifests as a user fills them in, with a CPU thread in the place of the GPU."""
    config, secret, daemons = yaml.safe_load_all(MANIFESTS.read_text())
    config["data"]["hashwarp.toml"] = ONE_THREAD + config["data"]["hashwarp.toml"].replace(
        "stratum+tcp://pool.example:3333", url) + more
    secret["stringData"]["password"] = "secret"
    daemons["spec"]["replicas"] = len(PODS)
    container, = daemons["spec"]["template"]["spec"]["containers"]
    container["image"] = f"localhost/hashwarp:{image.name.split('-')[1]}"
    del container["resources"]["limits"]["nvidia.com/gpu"]
    return config, secret, daemons


def wait_for_rollout(kube):
    kube.ctl("rollout", "status", f"--timeout={STARTUP}s", "statefulset/hashwarp")


def scraped(query):
    reply = json.loads(get(9090, "/api/v1/query?query=" + urllib.parse.quote(query))[1])
    return sorted(each["metric"]["pod"] for each in reply["data"]["result"])


def ask(kube, pod, command):
    return json.loads(kube.ctl("exec", pod, "--", "hashwarp", command, "--json"))


def test_a_fleet_mines_is_scraped_is_updated_and_keeps_the_blocks_of_a_deleted_pod(hashwarp):
    image, prometheus = made_by("image"), conda_forge("prometheus") / "prometheus"
    with cluster(hashwarp.folder, image) as kube, Pool(host=NODE) as pool:
        kube.ctl("label", "namespace", "default", "pod-security.kubernetes.io/enforce=restricted")
        add_storage(kube)
        kube.apply(*manifests(image, pool.url))
        wait_for_rollout(kube)
        for pod in PODS:
            pool.wait_accepted(3, lambda share: share.user == f"account.{pod}")
        assert [client.password for client in pool.clients] == ["secret"] * len(PODS)

        (kube.machine.shared / "prometheus.yml").write_text(json.dumps(PROMETHEUS))
        with kube.serve(9090, prometheus, "--web.listen-address=127.0.0.1:9090"):
            wait_for(lambda: get(9090, "/-/ready")[0] == 200, "Prometheus")
            wait_for(lambda: scraped("sum by (pod) (hashwarp_hashes_total) > 0") == PODS, "metrics",
                     STARTUP)

        # The update leads to a node that lets only the first pod in, and is too busy for its block.
        with Node(host=NODE, last_height=1, busy_for=["submitblock"],
                  login=b"account.hashwarp-0:secret") as node:
            before = {pod["metadata"]["uid"] for pod in kube.get("pods")}
            accepted = ask(kube, PODS[1], "status")["lifetime"]["accepted"]
            kube.apply(*manifests(image, f"http://{NODE}:{node.port}",
                                  f'payout_address = "{node.address}"\n'))
            kube.ctl("rollout", "restart", "statefulset/hashwarp")
            wait_for_rollout(kube)
            assert not before & {pod["metadata"]["uid"] for pod in kube.get("pods")}
            assert ask(kube, PODS[1], "status")["lifetime"]["accepted"] >= accepted >= 3
            found = wait_for(lambda: ask(kube, PODS[0], "blocks")["blocks"], "a block")

            node.last_height = 0
            kube.ctl("delete", "pod", PODS[0])
            assert not node.accepted
            node.busy_for = ()
            wait_for(lambda: node.accepted, "the block at the node", STARTUP)
            wait_for_rollout(kube)
            assert ({block["hash"] for block in found}
                    <= {block["hash"] for block in ask(kube, PODS[0], "blocks")["blocks"]})
