"""The package of `./dev package`, under each Debian's own systemd.

Needs $MICROMAMBA and $MMDEBSTRAP.
"""

import json
import re
import shutil
import subprocess

import pytest

from support.bitcoind import Bitcoind
from support.machine import Machine
from support.node import Node
from support.program import wait_for
from support.release import LONG, made_by, unpack
from support.roots import RELEASES, debian
from support.servers import need
from support.v1_pool import Pool

pytestmark = pytest.mark.timeout(LONG)

CONFIG = "/etc/hashwarp/hashwarp.toml"
ONE_THREAD = "[mining]\ngpus = []\ncpu_threads = 1\n"


def boot(hashwarp, release, *packages):
    return Machine(hashwarp.folder, debian(release, "systemd", "init-system-helpers", *packages),
                   systemd=True)


def install(machine, package):
    """A question from dpkg would fail this, since there is nobody to answer it."""
    shutil.copy(package, machine.shared / "hashwarp.deb")
    machine.run("apt-get", "install", "-y", "--no-install-recommends", "/mnt/hashwarp.deb",
                timeout=300)


def mine_on(machine, pool):
    machine.path(CONFIG).write_text(f'{ONE_THREAD}[[pool]]\nurl = "{pool.url}"\nuser = "me"\n')
    machine.run("systemctl", "start", "hashwarp")
    pool.wait_accepted(3)


def reply(machine, command):
    return json.loads(machine.run("hashwarp", command, "--json"))


@pytest.mark.parametrize("release", RELEASES)
def test_it_installs_mines_as_a_service_and_leaves_only_the_state_after_a_purge(hashwarp, release):
    package = made_by("package")
    with boot(hashwarp, release) as machine, Pool() as pool:
        install(machine, package)
        assert machine.unit("ActiveState") == "inactive"
        assert machine.run("stat", "-c", "%U %G %a", CONFIG) == "root hashwarp 640"
        mine_on(machine, pool)

        machine.run("apt-get", "purge", "-y", "hashwarp")
        assert not pool.clients
        left = machine.run("find", "/usr", "/etc", "/var/lib", "-name", "hashwarp").split()
        assert left == ["/var/lib/hashwarp"] and list(machine.path(left[0]).iterdir())


def test_the_archive_installs_as_a_service_too(hashwarp):
    machine = boot(hashwarp, 11)
    top = unpack(made_by("dist"), machine.shared / "new")
    with machine, Pool() as pool:
        machine.run("sh", "-ec", f"""cd /mnt/new/{top}
            cp -r --remove-destination bin lib share /usr/local
            systemd-sysusers hashwarp.conf
            install -D -m 0640 -g hashwarp share/hashwarp/hashwarp.toml {CONFIG}""")
        mine_on(machine, pool)


def test_an_upgrade_keeps_the_configuration_the_blocks_and_the_totals(hashwarp):
    """$PREVIOUS_PACKAGE is the last release's package, as built on Debian 12."""
    previous, package = need("PREVIOUS_PACKAGE"), made_by("package")
    depends = subprocess.check_output(["dpkg-deb", "-f", previous, "Depends"], text=True)
    with boot(hashwarp, 12, *re.findall(r"\blib[\w.+-]+", depends)) as machine, Node(
            last_height=3) as node:
        install(machine, previous)
        config = (f'{ONE_THREAD}[[pool]]\nurl = "{node.url}"\npayout_address = "{node.address}"\n')
        machine.path(CONFIG).write_text(config)
        machine.run("systemctl", "start", "hashwarp")
        wait_for(lambda: [block["state"] for block in reply(machine, "blocks")["blocks"]]
                 == ["accepted"] * 3)
        wait_for(lambda: reply(machine, "status")["lifetime"]["hashes"])
        before, blocks = reply(machine, "status"), reply(machine, "blocks")["blocks"]

        install(machine, package)
        after = reply(machine, "status")
        assert after["pid"] != before["pid"] and "problems" in after
        assert after["lifetime"]["blocks"] == 3
        assert after["lifetime"]["hashes"] >= before["lifetime"]["hashes"] > 0
        assert ([(block["hash"], block["state"]) for block in reply(machine, "blocks")["blocks"]]
                == [(block["hash"], "accepted") for block in blocks])
        assert machine.path(CONFIG).read_text() == config
        assert machine.run("stat", "-c", "%U %G %a", CONFIG) == "root hashwarp 640"

        machine.run("apt-get", "purge", "-y", "hashwarp")
        assert "hashwarp" not in machine.run("dpkg-statoverride", "--list", status=None)


def test_the_service_mines_on_bitcoin_core_with_its_cookie_as_the_manual_says(hashwarp):
    package, machine = made_by("package"), boot(hashwarp, 13)
    node = Bitcoind(machine.shared, "-rpccookieperms=group")
    with machine:
        install(machine, package)
        # The node runs outside. The folder's setgid bit gives its cookie the node's group.
        machine.run("sh", "-ec", """systemd-sysusers --inline 'g bitcoin'; mkdir /var/lib/bitcoind
            mount --bind /mnt/node /var/lib/bitcoind
            chgrp bitcoin /var/lib/bitcoind; chmod 2700 /var/lib/bitcoind""")
        machine.path(CONFIG).write_text(
            f'{ONE_THREAD}[[pool]]\nurl = "{node.url}"\ncookie_file = "/var/lib/bitcoind/cookie"\n'
            'payout_address = "bcrt1qw508d6qejxtdg4y5r3zarvary0c5xw7kygt080"\n')
        with node:
            machine.run("systemctl", "start", "hashwarp")
            wait_for(lambda: "rpccookieperms" in reply(machine, "status")["pools"][0]["reason"])
            machine.run("systemd-sysusers", "--inline", "m hashwarp bitcoin")
            machine.run("chmod", "g+x", "/var/lib/bitcoind")
            machine.run("systemctl", "restart", "hashwarp")
            wait_for(lambda: node.height >= 2)
        with node:  # which now has a new cookie
            goal = node.height + 2
            wait_for(lambda: node.height >= goal)
