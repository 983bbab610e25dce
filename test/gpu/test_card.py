"""What only a real card can show. Skipped without one."""

import json
import os
import re
import shutil
import signal
import statistics
import subprocess

import pytest

from support import chain
from support.program import BINARY, BUILD
from support.v1_pool import Pool

FIRST = {"gpus": [0]}
DIFFICULTY = 2**-6


@pytest.fixture(autouse=True)
def card(hashwarp, tmp_path_factory):
    """The first GPU. Tests share the driver's cache, as compiling the variants takes seconds."""
    hashwarp.env.setdefault("CUDA_CACHE_PATH", str(tmp_path_factory.getbasetemp() / "cuda"))
    listing = hashwarp.run("devices", "--json")
    if listing.returncode:
        pytest.skip(listing.stderr.strip())
    return json.loads(listing.stdout)["devices"][0]


def test_every_variant_gives_exactly_the_hits_of_the_reference(hashwarp, card):
    assert subprocess.run([BUILD / "test/kernel/test_kernel_card", card["uuid"]],
                          env=hashwarp.env).returncode == 0


@pytest.mark.parametrize("use", ["with version rolling", "without"])
def test_over_a_minute_at_full_power_every_hit_is_right_and_none_is_missing(hashwarp, card, use):
    """For the variant that this card mines with. Tuning must have left none out."""
    tuned = hashwarp.run("tune", "--gpus", card["uuid"], "--seconds", 1)
    assert tuned.returncode == 0 and "warning" not in tuned.stdout
    variant = re.search(rf"chosen {use}: (\w+)", tuned.stdout)[1]
    totals = json.loads(subprocess.check_output(
        [BUILD / "test/kernel/full_power", card["uuid"], variant, "60"], env=hashwarp.env))
    expected = totals["hashes"] * (totals["threshold"] + 1) / 2**32
    print(variant, totals, f"expected {expected:.0f}")
    assert totals["hits"] == pytest.approx(expected, abs=5 * expected**0.5)  # 5 sigma


@pytest.mark.parametrize("mask", [chain.ROLLING_MASK, 0x10002000, None])
def test_hashes_are_counted_exactly_while_jobs_cut_launches_short(hashwarp, mask):
    with Pool(difficulty=2**-8, mask=mask, job_interval=0.05) as pool:
        status = hashwarp.start(pool, mining=FIRST).wait_accepted(2000)
        difficulty = status["pools"][0]["mining_difficulty"]
        found = sum(status["shares"].values()) * difficulty * chain.HASHES_PER_DIFFICULTY
        assert found == pytest.approx(status["hashes"], rel=0.12)  # 5 sigma
        assert not pool.rejected and status["hardware_errors"] == 0


def test_a_killed_worker_comes_back_and_its_sensors_agree_with_nvidia_smi(hashwarp, card):
    with Pool(difficulty=DIFFICULTY) as pool:
        daemon = hashwarp.start(pool, mining=FIRST)
        os.kill(daemon.wait_accepted()["devices"][0]["pid"], signal.SIGKILL)
        back = daemon.wait_status(lambda s: s["devices"][0]["restarts"] and s["state"] == "mining")
        device = daemon.wait_status(lambda s: s["uptime"] > back["uptime"] + 3)["devices"][0]
        told = subprocess.check_output(
            ["nvidia-smi", "-i", card["uuid"], "--format=csv,noheader,nounits",
             "--query-gpu=index,temperature.gpu,power.draw,clocks.sm,clocks.mem"], text=True)
        assert [device[key] for key in ("index", "temperature", "power", "core_clock",
                                        "memory_clock")] == pytest.approx(
            [float(value) for value in told.split(",")], rel=0.15)
        assert device["restarts"] == 1 and not pool.rejected


def test_the_energy_that_is_counted_agrees_with_the_power_that_nvidia_smi_shows(hashwarp, card):
    with Pool(difficulty=DIFFICULTY) as pool:
        daemon = hashwarp.start(pool, mining=FIRST)
        began = daemon.wait_accepted()["uptime"]
        first = last = daemon.wait_status(lambda s: s["uptime"] > began + 2)
        watts = []
        while last["uptime"] < first["uptime"] + 15:
            watts.append(float(subprocess.check_output(
                ["nvidia-smi", "-i", card["uuid"], "--format=csv,noheader,nounits",
                 "--query-gpu=power.draw"], text=True)))
            last = daemon.status()
        joules = last["energy_joules"] - first["energy_joules"]
        expected = statistics.mean(watts) * (last["uptime"] - first["uptime"])
        print(f"{joules:.0f} J counted; {expected:.0f} J from {len(watts)} readings of the power")
        assert joules == pytest.approx(expected, rel=0.1)  # the counter is read once a second


@pytest.mark.parametrize("tool", ["memcheck", "synccheck", "initcheck"])
def test_compute_sanitizer_finds_nothing(hashwarp, card, tool):
    sanitizer = shutil.which("compute-sanitizer") or pytest.skip("compute-sanitizer is missing")
    done = subprocess.run([sanitizer, "--tool", tool, "--target-processes", "all", BINARY, "tune",
                           "--gpus", card["uuid"], "--seconds", "1"],
                          env=hashwarp.env, capture_output=True, text=True)
    if "not supported" in done.stdout:
        pytest.skip("compute-sanitizer refuses this machine")
    assert "warning" not in done.stdout
    assert "chosen without" in done.stdout and "ERROR SUMMARY: 0 errors" in done.stdout


def test_grind_finds_a_real_block_s_nonce_and_says_when_there_is_none(hashwarp):
    block = bytes.fromhex(  # Bitcoin's 125552
        "0100000081cd02ab7e569e8bcd9317e2fe99f2de44d49ab2b8851ba4a308000000000000e320b6c2"
        "fffc8d750423db8b1eb942ae710e951ed797f7affc8892b0f1fc122bc7f5d74df2b9441a42a14695")
    assert hashwarp.run("grind", block[:76].hex() + "00000000").stdout == block.hex() + "\n"
    done = hashwarp.run("grind", "02" + block[1:].hex())
    assert done.returncode == 1 and "no nonce" in done.stderr


def test_genesis_makes_the_same_block_on_the_gpu_and_on_the_cpu(hashwarp):
    flags = ["--message", "a new chain", "--script", "6a", "--bits", "1d3fffff",
             "--time", 1798761600, "--nonce", 2**32 - 1000]
    on_gpu = hashwarp.run("genesis", *flags, "--gpus", 0)
    on_cpu = hashwarp.run("genesis", *flags, "--gpus", "none")
    assert "1798761601" in on_gpu.stdout and on_gpu.stdout == on_cpu.stdout
