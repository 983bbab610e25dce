"""The image of `./dev image`, under podman. Needs $MICROMAMBA, podman and crun."""

import json
import shutil

import pytest

from support.certificates import AUTHORITY, PEM, certify, write_pems
from support.fake_gpu import DIFFICULTY, FAKE, FakeGpus
from support.machine import Machine
from support.node import Node
from support.program import PATIENCE, wait_for
from support.release import LONG, made_by
from support.servers import need, serving
from support.v1_pool import Pool

pytestmark = pytest.mark.timeout(LONG)

ONE_THREAD = ["--gpus", "none", "--cpu-threads", 1]
PODMAN = ["podman", "--runtime=crun", "--cgroup-manager=cgroupfs", "--events-backend=none"]
# The container shares the machine's network, which has only loopback.
RUN = [*PODMAN, "run", "--name=miner", "--rm", "--pull=never", "--network=host",
       "--cgroups=disabled", "--ulimit=host", "--read-only", "--read-only-tmpfs=false",
       "--cap-drop=all"]


@pytest.fixture
def machine(hashwarp):
    """A machine whose podman has loaded the image, which is named in `machine.image`."""
    need("podman"), need("crun")
    image, machine = made_by("image"), Machine(hashwarp.folder)
    shutil.copy(image, machine.shared / "image.tar")
    with machine:
        machine.write("/etc/containers/policy.json",
                      '{"default": [{"type": "insecureAcceptAnything"}]}')
        machine.run("sh", "-c", "mkdir /var/tmp; touch /etc/resolv.conf /etc/hosts")
        machine.image = machine.run(*PODMAN, "load", "--quiet", "--input=/mnt/image.tar",
                                    timeout=300).split()[-1]
        yield machine


def test_it_mines_from_variables_alone_as_a_plain_user_and_stops_cleanly(machine):
    with Pool() as pool:
        miner = machine.start("miner", *RUN, f"--env=HASHWARP_URL={pool.url}",
                              "--env=HASHWARP_USER=me", machine.image, "run", *ONE_THREAD)
        assert pool.wait_accepted(3)[0].user == "me"
        status = json.loads(machine.run(*PODMAN, "exec", "miner", "hashwarp", "status", "--json"))
        assert status["state_dir"] == "/var/lib/hashwarp" and not status["problems"]
        pid = machine.run(*PODMAN, "inspect", "--format={{.State.Pid}}", "miner")
        assert "\nUid:\t65532\t" in machine.run("cat", f"/proc/{pid}/status")
        machine.run(*PODMAN, "stop", "miner")
        assert miner.wait(PATIENCE) == 0


def test_it_mines_from_flags_alone_and_a_volume_keeps_its_blocks(machine):
    run = [*RUN, "--volume=hashwarp:/var/lib/hashwarp", machine.image]
    with Node() as node:
        machine.run(*run, "-o", node.url, "--payout-address", node.address, *ONE_THREAD,
                    "--stop-after-blocks", 1)
    blocks = json.loads(machine.run(*run, "blocks", "--json"))["blocks"]
    assert [block["state"] for block in blocks].count("accepted") == len(node.accepted) > 0


def test_its_demo_runs_and_a_missing_variable_is_named(machine):
    assert "The pool checked and accepted" in machine.run(
        *RUN, "--tmpfs=/tmp", machine.image, "demo", "--seconds", 2)
    assert "HASHWARP_URL" in machine.run(*RUN, machine.image, status=78)


def test_it_checks_a_tls_pool_against_its_own_certificates(hashwarp, machine):
    write_pems(hashwarp.folder, certify("localhost", AUTHORITY))
    machine.write("/etc/hosts", "127.0.0.1 localhost\n")
    machine.write("/tmp/authority", AUTHORITY[1].public_bytes(PEM))
    name = machine.run("openssl", "x509", "-noout", "-hash", "-in", "/tmp/authority")
    mine = [machine.image, "-o", "stratum+ssl://localhost:3334", "-u", "me", *ONE_THREAD]
    with Pool() as pool, serving(
            3334, need("socat"),
            f"OPENSSL-LISTEN:3334,bind=127.0.0.1,fork,verify=0,cert={hashwarp.folder}/server.pem",
            f"TCP:127.0.0.1:{pool.port}"):
        doubter = machine.start("doubter", *RUN, *mine)
        wait_for(lambda: "is not trusted" in (machine.shared / "doubter.log").read_text())
        machine.run(*PODMAN, "stop", "miner")
        doubter.wait(PATIENCE)
        machine.start("miner", *RUN, f"--volume=/tmp/authority:/etc/ssl/certs/{name}.0:ro", *mine)
        pool.wait_accepted(3)


def test_a_runtime_can_bring_in_the_driver(hashwarp, machine):
    """As NVIDIA's does, this one mounts the library under its full version and runs ldconfig."""
    shutil.copytree(FakeGpus(hashwarp).folder, machine.shared / "fake")
    (machine.shared / "fake").chmod(0o777)
    shutil.copy(FAKE / "libcuda.so.1", machine.shared)
    # crun makes the root read-only before it runs a hook, and runc does so afterwards.
    hook = ('root=$(jq -r .root.path "$(jq -r .bundle)/config.json"); '
            'mount -o remount,bind,rw "$root" && ldconfig -r "$root"')
    machine.write("/etc/cdi/fake.json", json.dumps({
        "cdiVersion": "0.5.0", "kind": "example.org/gpu",
        "devices": [{"name": "all", "containerEdits": {
            "env": ["FAKE_CUDA=/mnt"],
            "mounts": [{"hostPath": "/mnt/fake", "containerPath": "/mnt", "options": ["bind"]},
                       {"hostPath": "/mnt/libcuda.so.1", "options": ["bind", "ro"],
                        "containerPath": "/usr/lib/x86_64-linux-gnu/libcuda.so.580.0"}],
            "hooks": [{"hookName": "createContainer", "path": "/bin/sh", "args": ["sh", "-c", hook],
                       "env": ["PATH=/usr/bin:/usr/sbin"]}]}}]}))
    with Pool(difficulty=DIFFICULTY) as pool:
        machine.start("miner", *RUN, "--device=example.org/gpu=all", machine.image, "-o", pool.url,
                      "-u", "me")
        pool.wait_accepted(1)
