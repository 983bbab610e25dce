"""The archive of `./dev dist`, on systems that have nothing of ours.

Needs $MICROMAMBA and $MMDEBSTRAP.
"""

import contextlib
import json
import os
import pty
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support.bitcoind import Bitcoind
from support.certificates import AUTHORITY, PEM, certify, write_pems
from support.clients import get
from support.fake_gpu import DIFFICULTY, FAKE, FakeGpus
from support.machine import NOBODY, Machine
from support.node import Node
from support.program import BINARY, ROOT, wait_for
from support.release import LONG, made_by, unpack
from support.roots import RELEASES, debian
from support.servers import need, serving
from support.v1_pool import Pool

pytestmark = pytest.mark.timeout(LONG)

FOLDER = "/opt/my miners: née"  # the loader gives meaning to spaces and colons
USER = {"user": NOBODY, "env": {"HOME": "/tmp", "TERM": "xterm-256color", "LANG": "C.UTF-8"}}
ONE_THREAD = ["--gpus", "none", "--cpu-threads", 1]
SOCKET = ["--socket", "/tmp/socket"]
GLIBC = re.compile(r"/(ld|lib(c|m|dl|rt|pthread|resolv|nss_\w+))[-.]")
SCENARIOS = ["pools/test_tls_and_proxy", "pools/test_stratum2", "surroundings/test_names",
             "nodes/test_block_delivery", "monitoring/test_notify", "monitoring/test_ports",
             "monitoring/test_web", "state/test_import", "commands/test_top", "test_configuration"]
BUILT = ROOT / "build-dist"


def bare(hashwarp, release):
    """A machine in which the archive is unpacked, and `hashwarp` is a link to its program."""
    machine = Machine(hashwarp.folder, debian(release, "ca-certificates", "mount"))
    machine.top = f"{FOLDER}/{unpack(made_by('dist'), machine.files / FOLDER[1:])}"
    (machine.files / "usr/local/bin").mkdir(parents=True)
    (machine.files / "usr/local/bin/hashwarp").symlink_to(f"{machine.top}/hashwarp")
    return machine


@contextlib.contextmanager
def tls_pool(folder):
    write_pems(folder, certify("localhost", AUTHORITY))
    with Pool() as pool, serving(
            3334, need("socat"),
            f"OPENSSL-LISTEN:3334,bind=127.0.0.1,fork,verify=0,cert={folder}/server.pem",
            f"TCP:127.0.0.1:{pool.port}"):
        yield pool, ["hashwarp", "-o", "stratum+ssl://localhost:3334", "-u", "me", *ONE_THREAD]


def draws_top(machine):
    """Whether top, in a terminal, shows the pool in colour."""
    ours, theirs = pty.openpty()
    with subprocess.Popen(machine.command("hashwarp", "top", *SOCKET, **USER),
                          stdin=theirs, stdout=theirs), open(ours, "r+b", buffering=0) as terminal:
        os.close(theirs)
        screen = b""
        while b"quit" not in screen:
            screen += terminal.read(4096)
        terminal.write(b"q")
        with contextlib.suppress(OSError):  # which is how a terminal ends
            terminal.readall()
    return b"localhost" in screen and b"\x1b[32m" in screen


def mapped_libraries(machine, pid):
    return set(re.findall(r" (/.*\.so\b.*)", machine.path(f"/proc/{pid}/maps").read_text()))


def status_of(machine):
    return json.loads(machine.run("hashwarp", "status", "--json", *SOCKET, **USER))


def test_it_is_small_matches_its_checksum_and_holds_all_that_a_user_needs(tmp_path):
    archive = made_by("dist")
    assert re.fullmatch(r"hashwarp-[\d.]+-linux-x86_64.tar.gz", archive.name)
    assert archive.stat().st_size < 15e6
    subprocess.check_call(["sha256sum", "--check", f"{archive}.sha256"], cwd=archive.parent)
    top = tmp_path / "new" / unpack(archive, tmp_path / "new")
    for name in ["share/hashwarp/hashwarp.toml", "lib/systemd/system/hashwarp.service",
                 "share/man/man1/hashwarp.1", "share/man/man5/hashwarp.toml.5"]:
        assert (top / name).stat().st_size
    notices = top / "share/doc/hashwarp/third-party"
    assert "Daniel Stenberg" in (notices / "libcurl/COPYING").read_text()
    assert (notices / "tomlplusplus/LICENSE").exists() and (notices / "gnutls/recipe").exists()

    images = re.findall(r'"(.*)"', (BUILT / "cmake/cuda/kernel/images.inc").read_text())
    program = (top / "bin/hashwarp").read_bytes()
    assert all(Path(image).read_bytes() in program for image in images)
    for ending in ".ptx", "/sm90_many.cubin", ".sm_120.cubin":  # the last needs ptxas 13.3
        assert any(image.endswith(ending) for image in images)
    # A library would look for its settings there, on a machine where anyone might own that path.
    assert not [file for file in (top / "lib/hashwarp").iterdir()
                if bytes(BUILT) in file.read_bytes()]


@pytest.mark.parametrize("release", RELEASES)
def test_a_plain_user_runs_the_demo_a_tls_pool_the_page_top_and_a_node(hashwarp, release):
    with bare(hashwarp, release) as machine:
        assert "The pool checked and accepted" in machine.run(
            "hashwarp", "demo", "--seconds", 2, *ONE_THREAD, **USER)

        with tls_pool(hashwarp.folder) as (pool, mine):
            doubter = machine.start("doubter", *mine, **USER)
            wait_for(lambda: "is not trusted" in (machine.shared / "doubter.log").read_text())
            os.killpg(doubter.pid, signal.SIGKILL)
            machine.write("/usr/local/share/ca-certificates/test.crt",
                          AUTHORITY[1].public_bytes(PEM))
            machine.run("update-ca-certificates")
            machine.start("miner", *mine, "--web", "127.0.0.1:8420", *SOCKET, **USER)
            pool.wait_accepted(3)
            status, page = get(8420, "/")
            assert status == 200 and "<title>" in page
            assert draws_top(machine)
            outside = [path for path in mapped_libraries(machine, status_of(machine)["pid"])
                       if not path.startswith(machine.top)]
            assert outside and all(map(GLIBC.search, outside))

        with Node() as node:
            machine.run("hashwarp", "-o", node.url, "--payout-address", node.address, *ONE_THREAD,
                        "--stop-after-blocks", 1, **USER)
            assert node.accepted


@pytest.mark.parametrize("release", RELEASES)
def test_a_plain_user_mines_on_bitcoin_core(hashwarp, release):
    node = Bitcoind(hashwarp.folder)
    with bare(hashwarp, release) as machine, node:
        machine.run("hashwarp", "-o", node.url, "-u", node.user, "-p", node.password, *ONE_THREAD,
                    "--payout-address", "bcrt1qw508d6qejxtdg4y5r3zarvary0c5xw7kygt080",
                    "--stop-after-blocks", 2, **USER)
        assert node.height >= 2


def test_certificates_and_terminal_types_are_found_where_red_hat_keeps_them(hashwarp):
    """Arch keeps its certificates as Debian does, and its terminal types as Red Hat does."""
    with bare(hashwarp, 12) as machine, tls_pool(hashwarp.folder) as (pool, mine):
        machine.run("sh", "-c", "rm -r /etc/ssl /usr/share/terminfo && mv /lib/terminfo /usr/share")
        machine.write("/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
                      certify("another")[1].public_bytes(PEM) + AUTHORITY[1].public_bytes(PEM))
        machine.start("miner", *mine, *SOCKET, **USER)
        pool.wait_accepted(3)
        assert draws_top(machine)


def test_the_demo_runs_on_glibc_2_28_alone(hashwarp):
    machine = bare(hashwarp, 12)
    sysroot = BUILT / "toolchain/x86_64-conda-linux-gnu/sysroot"
    shutil.copytree(sysroot / "lib64", machine.files / "opt/lib64", symlinks=True,
                    ignore=lambda folder, names: [name for name in names if ".so" not in name])
    with machine:
        machine.run("sh", "-ec", "cd /opt; mkdir -p tmp proc dev; mount --bind /proc proc; "
                                 "mount --bind /dev dev")
        assert "version 2.28" in machine.run("chroot", "/opt", "/lib64/libc.so.6")
        assert "The pool checked and accepted" in machine.run(
            "chroot", "/opt", machine.top.removeprefix("/opt") + "/hashwarp", "demo",
            "--seconds", 2, *ONE_THREAD)


def test_its_libraries_and_those_of_the_driver_do_not_take_each_others_place(hashwarp):
    machine = bare(hashwarp, 12)
    shutil.copytree(FakeGpus(hashwarp).folder, machine.shared / "fake")
    (machine.shared / "fake").chmod(0o777)
    driver = shutil.copy(FAKE / "libcuda.so.1", machine.shared)
    subprocess.check_call([BUILT / "toolchain/bin/patchelf", "--add-needed", "libz.so.1", driver])
    for name in ("libcurl.so.4", "libssl.so.3", "libuv.so.1"):
        (machine.shared / name).write_text("a library that would not do")
    with machine, Pool(difficulty=DIFFICULTY) as pool:
        machine.start("miner", "hashwarp", "-o", pool.url, "-u", "me", *SOCKET,
                      user=NOBODY,
                      env={"HOME": "/tmp", "LD_LIBRARY_PATH": "/mnt", "FAKE_CUDA": "/mnt/fake"})
        pool.wait_accepted(1)
        worker = wait_for(lambda: status_of(machine)["devices"][0]["pid"])
        assert [path for path in mapped_libraries(machine, worker)
                if path.startswith("/usr/lib/x86_64-linux-gnu/libz.so")]


def test_the_scenarios_that_lean_on_its_libraries_pass(tmp_path):
    """These are much newer than Debian 12's, with which all other tests run."""
    top = tmp_path / "new" / unpack(made_by("dist"), tmp_path / "new")
    (top / "test").symlink_to(BINARY.parent / "test")  # the fake driver and the fake system
    subprocess.check_call(
        [sys.executable, "-m", "pytest", "--numprocesses=2", "--tb=short",
         *(f"scenarios/{name}.py" for name in SCENARIOS)],
        cwd=ROOT / "test", env=os.environ | {"HASHWARP_BUILD": str(top)})
