"""The archive as a custom miner, used as HiveOS's hive/miners/custom/README.md describes.

No rig takes part: a Debian root stands in for HiveOS, and the fake driver for its cards.
Needs $MICROMAMBA and $MMDEBSTRAP.
"""

import json
import os
import shutil
import signal

import pytest

from support.fake_gpu import DIFFICULTY, FAKE, FakeGpus, uuid
from support.machine import Machine, write
from support.program import wait_for
from support.release import LONG, made_by, unpack
from support.roots import debian
from support.v1_pool import Pool

pytestmark = pytest.mark.timeout(LONG)

DRIVER = {"LD_LIBRARY_PATH": "/mnt", "FAKE_CUDA": "/mnt/fake"}
LOG = "/var/log/miner/custom/hashwarp.log"


@pytest.fixture
def rig(hashwarp):
    """A machine with two GPUs, in which the archive is installed at `rig.miner`."""
    archive, rig = made_by("dist"), Machine(hashwarp.folder, debian(11, "jq", "mount"))
    name = unpack(archive, rig.files / "hive/miners/custom")
    assert name == archive.name.rpartition("-")[0]  # HiveOS takes the rest as a version
    rig.miner = f"/hive/miners/custom/{name}"
    shutil.copytree(FakeGpus(hashwarp, count=2, fan=70).folder, rig.shared / "fake")
    for library in "libcuda.so.1", "nvml/libnvidia-ml.so.1":
        shutil.copy(FAKE / library, rig.shared)
    write(rig.files / "usr/bin/nvidia-smi",
          f"#!/bin/sh\necho {uuid(1)}, 0x03; echo {uuid(0)}, 0x0A\n", mode=0o755)
    with rig:
        yield rig


def shell(rig, script, **options):
    return rig.run("bash", "-c", script, rig.miner, **options)


def configure(rig, **sheet):
    """The manifest and h-config.sh are sourced, by a shell that must live on."""
    return shell(rig, 'source $0/h-manifest.conf; source $0/h-config.sh; echo "status $?"',
                 env={f"CUSTOM_{key.upper()}": text for key, text in sheet.items()})


def statistics(rig):
    """$khs and $stats, once h-stats.sh has been sourced."""
    return json.loads(shell(rig, 'source $0/h-stats.sh; echo "[$khs, $stats]"'))


def test_the_manifest_names_the_folder_the_version_and_the_log(rig):
    name, version, log = shell(
        rig, "source $0/h-manifest.conf; echo $CUSTOM_NAME $CUSTOM_VERSION $CUSTOM_LOG_BASENAME"
    ).split()
    assert rig.miner.endswith(f"/{name}") and f"{log}.log" == LOG
    assert rig.run(f"{rig.miner}/hashwarp", "--version").split()[1] == version


def test_a_flight_sheet_mines_reports_fails_over_and_stops_at_ctrl_c(rig):
    with Pool(difficulty=DIFFICULTY) as main, Pool(difficulty=DIFFICULTY) as backup:
        assert configure(rig, url=f"127.0.0.1:{main.port}\r\n{backup.url}", template="wallet.rig1",
                         user_config="--duty '100'\r\n", **{"pass": "d=1 $(true) *"}) == "status 0"
        miner = rig.start("miner", f"{rig.miner}/h-run.sh", env=DRIVER)
        main.wait_accepted(3)
        assert (main.clients[0].user, main.clients[0].password) == ("wallet.rig1", "d=1 $(true) *")

        wait_for(lambda: (stats := statistics(rig)[1]) and all(stats["hs"] + stats["temp"]))
        khs, stats = statistics(rig)
        assert len(stats["hs"]) == 2 and khs == pytest.approx(sum(stats["hs"]))
        assert stats["hs_units"] == "khs" and stats["bus_numbers"] == [10, 3]
        assert stats["fan"] == [70, 70]
        assert 0 < stats["ar"][0] <= len(main.accepted) and stats["ar"][1] == 0
        assert isinstance(stats["uptime"], int) and stats["ver"] in rig.miner

        main.stop()
        backup.wait_accepted(1)
        os.killpg(miner.pid, signal.SIGINT)
        wait_for(lambda: "stopped, " in rig.path(LOG).read_text())
        wait_for(lambda: statistics(rig) == [0, None])
        assert rig.path("/var/lib/hashwarp/hashwarp.db").exists()


def test_extra_arguments_with_an_open_quote_are_refused_whole(rig):
    said = configure(rig, url="127.0.0.1:3333", template="me", user_config="--duty 50 --gpus '0")
    assert "check their quotes" in said and said.endswith("status 1")
    assert "arguments: No such file" in rig.run(f"{rig.miner}/h-run.sh", status=1)
