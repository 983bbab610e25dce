"""A Kubernetes cluster of one node, in a machine of the test's own, with no route to the outside.

    with cluster(folder, image) as kube:
        kube.ctl("get", "pods")

The node is a real kubelet with containerd, runc and a bridge for the pods. Kubernetes and etcd come
from conda-forge, and the rest from this system. The node sets up no cgroups, since the machine may
have no controllers to give it, so a pod's limits are not enforced.
"""

import contextlib
import io
import json
import os
import shutil
import subprocess
import tarfile
from hashlib import sha256
from pathlib import Path

import pytest

from .machine import Machine, write
from .program import wait_for
from .roots import conda_forge
from .servers import need, serving

NODE = "192.0.2.1"  # the node's address on the pods' bridge, where a test's servers can listen
STARTUP = 300  # seconds for anything that the cluster does
CNI = Path("/usr/lib/cni")
CONTAINERD = f"""
version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "localhost/pause:1"
disable_cgroup = true
disable_apparmor = true
restrict_oom_score_adj = true
cni.bin_dir = "{CNI}"
"""
NETWORK = {"cniVersion": "0.4.0", "name": "pods", "plugins": [{
    "type": "bridge", "bridge": "pods", "ipam": {"type": "host-local", "subnet": "192.0.2.0/24"}}]}
KUBELET = {
    "apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration",
    "containerRuntimeEndpoint": "unix:///run/containerd/containerd.sock",
    "authentication": {"anonymous": {"enabled": True}, "webhook": {"enabled": False}},
    "authorization": {"mode": "AlwaysAllow"},
    "cgroupsPerQOS": False, "enforceNodeAllocatable": [], "failSwapOn": False, "resolvConf": "",
    "localStorageCapacityIsolation": False, "evictionHard": {}, "makeIPTablesUtilChains": False,
    "imageGCHighThresholdPercent": 100}
# The kubelet insists on these, and the machine may not change the kernel. Plain files stand in.
KERNEL_SETTINGS = {"vm/overcommit_memory": 1, "vm/panic_on_oom": 0, "kernel/panic": 10,
                   "kernel/panic_on_oops": 1, "kernel/keys/root_maxkeys": 1000000,
                   "kernel/keys/root_maxbytes": 25000000}
KUBECONFIG = {
    "apiVersion": "v1", "kind": "Config", "current-context": "test",
    "clusters": [{"name": "test", "cluster": {"server": "https://127.0.0.1:6443",
                                              "insecure-skip-tls-verify": True}}],
    "users": [{"name": "test", "user": {"token": "token"}}],
    "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}]}


def tar(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, contents in files.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode = len(contents), 0o755
            archive.addfile(entry, io.BytesIO(contents))
    return buffer.getvalue()


def pause_image():
    """The image that holds a pod's namespaces. A cluster usually gets it from a registry."""
    layer = tar({"pause": Path(need("catatonit")).read_bytes()})
    config = {"architecture": "amd64", "os": "linux", "config": {"Entrypoint": ["/pause", "-P"]},
              "rootfs": {"type": "layers", "diff_ids": ["sha256:" + sha256(layer).hexdigest()]}}
    manifest = [{"Config": "config", "Layers": ["layer"], "RepoTags": ["localhost/pause:1"]}]
    return tar({"layer": layer, "config": json.dumps(config).encode(),
                "manifest.json": json.dumps(manifest).encode()})


class Cluster:
    def __init__(self, machine, programs):
        self.machine, self.programs = machine, programs
        self.kubeconfig = machine.shared / "kubeconfig"

    def try_ctl(self, *arguments, input=""):
        return subprocess.run([self.programs / "kubectl", "--kubeconfig", self.kubeconfig,
                               "--cache-dir", self.machine.folder / "cache", *arguments],
                              input=input, text=True, capture_output=True, timeout=STARTUP)

    def ctl(self, *arguments, **options):
        done = self.try_ctl(*arguments, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def apply(self, *objects):
        self.ctl("apply", "--validate=strict", "--warnings-as-errors", "-f", "-",
                 input="\n".join(map(json.dumps, objects)))

    def get(self, kind):
        return json.loads(self.ctl("get", kind, "-o", "json"))["items"]

    @contextlib.contextmanager
    def serve(self, port, name, *arguments):
        """Run a program in the machine's network, with its log among the machine's."""
        with (self.machine.shared / f"{Path(name).name}.log").open("w") as log, serving(
                port, self.programs / name, *arguments, cwd=self.machine.shared, stdout=log,
                stderr=log, env={"PATH": os.environ["PATH"]}):
            yield

    def start_control_plane(self, stack):
        write(self.machine.shared / "tokens", "token,tester,1,system:masters\n")
        subprocess.check_call(["openssl", "genrsa", "-out", self.machine.shared / "key"])
        stack.enter_context(self.serve(2379, "etcd", "--unsafe-no-fsync"))
        stack.enter_context(self.serve(
            6443, "kube-apiserver", "--etcd-servers=http://127.0.0.1:2379", "--cert-dir=.",
            "--bind-address=127.0.0.1", f"--advertise-address={NODE}",
            "--endpoint-reconciler-type=none",
            "--token-auth-file=tokens", "--service-account-key-file=key",
            "--service-account-signing-key-file=key", "--service-account-issuer=test",
            "--kubelet-preferred-address-types=InternalIP"))
        wait_for(lambda: self.try_ctl("get", "--raw=/readyz").returncode == 0, "the API", STARTUP)
        for port, name in (10257, "kube-controller-manager"), (10259, "kube-scheduler"):
            stack.enter_context(self.serve(port, name, "--kubeconfig=kubeconfig",
                                           "--bind-address=127.0.0.1", "--leader-elect=false"))

    def start_node(self, image):
        machine = self.machine
        machine.run("ip", "link", "add", "pods", "up", "type", "bridge")
        machine.run("ip", "address", "add", f"{NODE}/24", "dev", "pods")
        for name, value in KERNEL_SETTINGS.items():
            machine.write(f"/run/sys/{name}", f"{value}\n")
            machine.run("mount", "--bind", f"/run/sys/{name}", f"/proc/sys/{name}")
        machine.write("/dev/kmsg", "")
        machine.write("/etc/hosts", "127.0.0.1 localhost\n")
        machine.write("/etc/machine-id", "1" * 32 + "\n")
        machine.write("/etc/containerd/config.toml", CONTAINERD)
        machine.write("/etc/cni/net.d/pods.conflist", json.dumps(NETWORK))
        machine.write("/etc/kubelet.json", json.dumps(KUBELET))
        machine.write("/tmp/pause.tar", pause_image())
        shutil.copy(image, machine.path("/tmp/image.tar"))
        shutil.copy(self.programs / "kubelet", machine.path("/usr/local"))
        machine.start("containerd", "containerd")
        wait_for(machine.path("/run/containerd/containerd.sock").exists, "containerd", STARTUP)
        for name in "pause", "image":
            machine.run("ctr", "--namespace=k8s.io", "images", "import", f"/tmp/{name}.tar",
                        timeout=STARTUP)
        kubelet = machine.start("kubelet", "/usr/local/kubelet", "--config=/etc/kubelet.json",
                                "--kubeconfig=/mnt/kubeconfig", "--hostname-override=node",
                                f"--node-ip={NODE}")

        def is_ready():
            assert kubelet.poll() is None, "the kubelet exited"
            return not self.try_ctl("wait", "--for=condition=Ready", "node/node").returncode
        wait_for(is_ready, "the node", STARTUP)


@contextlib.contextmanager
def cluster(folder, image):
    """A cluster whose node holds `image`."""
    for program in "containerd", "runc", "catatonit", "ip":
        need(program)
    if not CNI.exists():
        pytest.skip("containernetworking-plugins is not installed")
    programs = conda_forge("kubernetes-server=1.34", "kubernetes-node=1.34",
                           "kubernetes-client=1.34", "etcd")
    with Machine(folder) as machine, contextlib.ExitStack() as stack:
        kube = Cluster(machine, programs)
        write(kube.kubeconfig, json.dumps(KUBECONFIG))
        kube.start_control_plane(stack)
        stack.callback(lambda: print(kube.try_ctl("get", "events").stdout, kube.try_ctl(
            "logs", "--prefix", "--selector=app.kubernetes.io/name").stdout))
        kube.start_node(image)
        yield kube
