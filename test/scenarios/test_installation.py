"""What `cmake --install` and the package put on a machine, and the unit under a real systemd."""

import os
import re
import signal
import subprocess

import pytest

from support.machine import Machine, write
from support.node import Node
from support.program import BUILD, ROOT, wait_for
from support.servers import need
from support.v1_pool import Pool

pytestmark = pytest.mark.not_sanitized(reason="only the shipped binary is installed and packaged")


def output(*command, **options):
    return subprocess.run(list(map(str, command)), text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, **options).stdout


def install(prefix, destination=""):
    subprocess.check_call(["cmake", "--install", BUILD, "--prefix", prefix, "--strip"],
                          env=os.environ | {"DESTDIR": str(destination)})


def test_the_unit_is_valid_and_well_confined(hashwarp):
    install(hashwarp.folder)
    unit, analyze = hashwarp.folder / "lib/systemd/system/hashwarp.service", need("systemd-analyze")
    assert subprocess.run([analyze, "verify", "--man=no", "--recursive-errors=no",
                           unit]).returncode == 0
    report = output(analyze, "security", "--offline=yes", unit)
    assert float(re.search(r"exposure level for \S+ ([\d.]+)", report)[1]) <= 2.0


def test_the_package_satisfies_lintian_and_its_demo_runs(hashwarp):
    lintian = need("lintian")
    install("/usr/local", hashwarp.folder)
    subprocess.check_call([ROOT / "systemd/debian/build.sh", hashwarp.folder / "usr/local",
                           hashwarp.folder])
    package, = hashwarp.folder.glob("*.deb")
    assert re.findall(r"^E: .*", output(lintian, package),
                      re.M) == ["E: hashwarp: no-copyright-file"]
    subprocess.check_call(["dpkg-deb", "-x", package, hashwarp.folder / "root"])
    unit = (hashwarp.folder / "root/usr/lib/systemd/system/hashwarp.service").read_text()
    assert re.findall(r"^Exec\w+=(\S+)", unit, re.M) == ["/usr/bin/hashwarp"] * 2
    assert "The pool checked and accepted" in output(
        hashwarp.folder / "root/usr/bin/hashwarp", "demo", "--seconds", 1, "--gpus", "none",
        "--cpu-threads", 1, cwd="/", env=hashwarp.env)


CONFIG = "/etc/hashwarp/hashwarp.toml"
ONE_THREAD = "[mining]\ngpus = []\ncpu_threads = 1\n"


@pytest.fixture
def machine(hashwarp):
    """A machine that runs systemd, with hashwarp in /usr/local."""
    need("systemctl")
    machine = Machine(hashwarp.folder, systemd=True)
    install("/usr/local", machine.files)
    write(machine.files / "etc/pool-password", "from-a-credential\n")
    write(machine.files / "etc/systemd/system/hashwarp.service.d/test.conf",
          "[Service]\nWatchdogSec=4\nRestartSec=0\nTimeoutAbortSec=1\nLimitCORE=0\n"
          "LoadCredential=password:/etc/pool-password\n")
    with machine:
        machine.run("systemd-sysusers", "hashwarp.conf")
        yield machine


def test_the_unit_mines_reloads_is_revived_by_the_watchdog_and_stops(machine):
    machine.write(CONFIG, "typo = 1")
    machine.run("systemctl", "start", "hashwarp", status=1)
    assert list(map(machine.unit, ["ActiveState", "ExecMainStatus", "NRestarts"])) == [
        "failed", "78", "0"]

    with Pool() as pool:
        good = (f'{ONE_THREAD}[[pool]]\nurl = "{pool.url}"\nuser = "me"\n'
                'password_file = "password"\n')
        machine.write(CONFIG, good)
        machine.run("systemctl", "start", "hashwarp")
        pool.wait_accepted(3)
        assert pool.connections[0].password == "from-a-credential"
        machine.write(CONFIG, "typo = 1")
        machine.run("systemctl", "reload", "hashwarp", status=1)
        machine.write(CONFIG, good + 'name = "renamed"')
        machine.run("systemctl", "reload", "hashwarp")
        wait_for(lambda: "H/s on renamed" in machine.unit("StatusText"))
        assert "renamed" in machine.run("hashwarp", "status")

        machine.run("sh", "-c", f"kill -{signal.SIGSTOP:d} {machine.unit('MainPID')}")
        pool.wait_accepted(3, lambda share: share.connection == 1)
        assert machine.unit("NRestarts") == "1"
        machine.run("systemctl", "stop", "hashwarp")
        assert (machine.unit("Result"), machine.unit("ExecMainStatus")) == ("success", "0")


def test_the_unit_mines_solo_once_its_user_is_in_the_group_of_the_cookie(machine):
    cookie = "/var/lib/bitcoind/.cookie"
    with Node(login=b"__cookie__:secret") as node:
        machine.write(cookie, node.login, mode=0o640)  # as with rpccookieperms=group
        machine.run("systemd-sysusers", "--inline", "g bitcoin")
        machine.run("chgrp", "-R", "bitcoin", "/var/lib/bitcoind")
        machine.run("chmod", "710", "/var/lib/bitcoind")
        machine.write(CONFIG, f'{ONE_THREAD}[[pool]]\nurl = "http://127.0.0.1:{node.port}"\n'
                              f'cookie_file = "{cookie}"\npayout_address = "{node.address}"\n')
        machine.run("systemctl", "start", "hashwarp")
        wait_for(lambda: "rpccookieperms=group" in machine.run("hashwarp", "status", status=None))

        machine.run("systemd-sysusers", "--inline", "m hashwarp bitcoin")
        machine.run("systemctl", "restart", "hashwarp")
        node.wait_accepted(1)
        wait_for(lambda: "accepted" in machine.run("hashwarp", "blocks"))
