"""Finding, choosing and tuning GPUs, on the fake driver."""

import ctypes.util
import itertools
import json
import re
import subprocess
import time

import pytest

from support.fake_gpu import DIFFICULTY, FakeGpus, uuid
from support.program import BINARY
from support.v1_pool import Pool

ALL = {"gpus": "all"}
NOWHERE = ["--url", "127.0.0.1:1", "--user", "me"]


@pytest.mark.parametrize("mask", [0x1fffe000, 0x10a42000, 0x2000, None])
def test_a_gpu_finds_shares_with_any_mask(hashwarp, mask):
    FakeGpus(hashwarp, jit_log="warning: this is no error")
    with Pool(difficulty=DIFFICULTY, mask=mask) as pool:
        daemon = hashwarp.start(pool, mining=ALL)
        for _ in range(3):
            pool.new_job(clean=False)
            daemon.wait_accepted(10)
        device = daemon.status()["devices"][0]
        assert (device["kind"], device["hardware_errors"], device["restarts"]) == ("cuda", 0, 0)
        assert not pool.rejected


def test_a_hit_is_sent_while_its_launch_still_runs(hashwarp):
    gpus = FakeGpus(hashwarp)
    with Pool(difficulty=2**-28) as pool:  # one hash in 16 is a share
        pool.start_work = lambda connection: None  # no job comes until the worker is ready
        daemon = hashwarp.start(pool, mining=ALL)
        daemon.wait_status(lambda s: s["devices"][0]["state"] == "idle" and pool.connections
                           and pool.connections[-1].user)
        gpus.set(fault="endless")
        with pool.lock:
            Pool.start_work(pool, pool.connections[-1])
        status = daemon.wait_status(lambda s: s["shares"]["accepted"])
        assert status["hashes"] == 0, "no launch has ended"


def test_status_names_the_variant_that_the_pool_s_mask_calls_for(hashwarp):
    FakeGpus(hashwarp)
    with Pool(difficulty=DIFFICULTY, mask=None) as pool:
        daemon = hashwarp.start(pool, mining=ALL)
        variant = daemon.wait_accepted()["devices"][0]["variant"]
        assert variant.endswith("_one")
        assert f"\nkernel: {variant} on gpu0\n" in daemon.command("status").stdout
        pool.mask = 0x1fffe000
        pool.drop()
        daemon.wait_status(lambda s: s["devices"][0]["variant"].endswith("_many"))


def test_launches_keep_to_the_grid_limit_and_to_the_hit_buffer(hashwarp):
    FakeGpus(hashwarp, max_grid=4, delay=20_000)
    with Pool(difficulty=1e-15) as pool:
        status = hashwarp.start(pool, mining=ALL).wait_accepted(2000)
        assert status["devices"][0]["restarts"] == 0 and not pool.rejected


@pytest.mark.parametrize("nvml", [True, False])
def test_gpus_are_listed_in_the_order_of_nvidia_smi(hashwarp, nvml):
    FakeGpus(hashwarp, 3, nvml).set(1, name=b"Odd \x1b[31m\xff name")
    devices = json.loads(hashwarp.run("devices", "--json").stdout)["devices"]
    assert [(d["index"], d["uuid"], d["pci_address"]) for d in devices] == [
        (i, uuid(i), f"0000:0{i + 1}:00.0") for i in range(3)]
    text = hashwarp.run("devices").stdout
    assert "gpu1: Odd ?[31m? name" in text and "compute capability 7.0" in text


def test_mig_instances_are_chosen_by_their_names_and_have_their_card_s_sensors(hashwarp):
    gpus = FakeGpus(hashwarp, 2, name="Fake A30 MIG 1g.6gb", card=0)
    gpus.set(0, temperature=61)
    names = [uuid(gpu).replace("GPU", "MIG") for gpu in range(2)]
    devices = json.loads(hashwarp.run("devices", "--json").stdout)["devices"]
    assert [(d["index"], d["uuid"]) for d in devices] == list(enumerate(names))
    with Pool(difficulty=DIFFICULTY) as pool:
        daemon = hashwarp.start(pool, mining={"gpus": [names[1]]})
        daemon.wait_accepted()
        device, = daemon.wait_status(lambda s: s["devices"][0]["temperature"])["devices"]
        assert (device["uuid"], device["temperature"]) == (names[1], 61)


def test_pascal_is_served_under_driver_525(hashwarp):
    FakeGpus(hashwarp, major=6, cuda_version=12000)
    with Pool(difficulty=DIFFICULTY) as pool:
        hashwarp.start(pool, mining=ALL).wait_accepted()


def test_a_list_selects_by_two_digit_index_and_by_uuid(hashwarp):
    FakeGpus(hashwarp, 13)
    with Pool() as pool:
        daemon = hashwarp.start(pool, mining=ALL, arguments=["--gpus", f"10, 12,{uuid(3).lower()}"])
        assert [d["uuid"] for d in daemon.status()["devices"]] == [uuid(3), uuid(10), uuid(12)]


@pytest.mark.parametrize("names, status, words", [
    ("13", 69, "no GPU 13"), ("1,1", 2, "twice"), ("1x", 2, "1x"), (f"1,{uuid(1)}", 69, "twice"),
    (uuid(20), 69, "there is no GPU"), ("none", 69, "no device is chosen")])
def test_a_bad_list_is_refused(hashwarp, names, status, words):
    FakeGpus(hashwarp, 13)
    done = hashwarp.run("run", *NOWHERE, "--gpus", names)
    assert done.returncode == status and words in done.stderr


@pytest.mark.parametrize("settings, words", [
    ({"count": 0}, "finds no GPU"),
    ({"init_error": 34}, "stub"),
    ({"init_error": 803}, "reboot"),
    ({"init_error": 802}, "cuInit failed with CUDA error 802"),
    ({"cuda_version": 11080}, "driver 999.1 (CUDA 11.8) is too old"),
    ({"major": 5}, "compute capability is 5.0"),
    ({"compute_mode": 2}, "compute mode is Prohibited"),
    ({"max_threads": 128}, "256 threads a block"),
    ({"jit_error": 218, "jit_log": b"line 1\n\xff\x1b[2J"}, "line 1 ??[2J"),
    ({"fault": "wrong"}, "failed the self-test"),
    ({"fault": "crash"}, "died of signal 11"),
])
def test_without_a_usable_gpu_the_cause_is_named(hashwarp, settings, words):
    FakeGpus(hashwarp, **settings)
    done = hashwarp.run("run", *NOWHERE)
    assert done.returncode == 69 and words in done.stderr


def test_a_library_of_the_wrong_architecture_is_named(hashwarp):
    FakeGpus(hashwarp)
    if ctypes.util.find_library("cuda"):
        pytest.skip("the loader would go on to this machine's driver")
    hashwarp.env["LD_LIBRARY_PATH"] = str(hashwarp.folder)
    assert "library is missing" in hashwarp.run("devices").stderr
    (hashwarp.folder / "libcuda.so.1").write_bytes(b"\x7fELF\x01\x01\x01" + bytes(1000))
    done = hashwarp.run("devices")
    assert done.returncode == 69 and "wrong architecture" in done.stderr


def bench_variant(hashwarp):
    """The variant that a worker runs, and whether it had to time them first."""
    done = hashwarp.run("bench", "--json", "--seconds", 1)
    return json.loads(done.stdout)["devices"][0]["variant"], "timing" in done.stderr


@pytest.mark.not_sanitized(reason="it waits for slow variants, in code that the next test runs")
def test_the_fastest_variant_is_chosen_and_remembered_until_the_driver_changes(hashwarp):
    gpus = FakeGpus(hashwarp, slow="many", fast="integer_many", delay=150_000)
    assert bench_variant(hashwarp) == ("integer_many", True)
    gpus.set(fast="fp32_many", delay=0)
    assert bench_variant(hashwarp) == ("integer_many", False)
    gpus.set(cuda_version=99000, delay=150_000)
    assert bench_variant(hashwarp) == ("fp32_many", True)
    gpus.set(fast="integer_many")
    assert "with version rolling: integer_many" in hashwarp.run("tune", "--seconds", 1).stdout
    assert bench_variant(hashwarp) == ("integer_many", False)


def timed_variants(hashwarp, use="many"):
    return set(re.findall(rf"(\w+)_{use} \d", next(hashwarp.folder.glob("hashwarp/tuning-*"))
                          .read_text()))


def test_a_start_does_not_load_more_carryless_variants_once_one_is_slow(hashwarp):
    FakeGpus(hashwarp, major=8, cuda_version=13030, slow="clmad24", delay=150_000,
             faulty="clmad32", jit_error=218)
    done = hashwarp.run("bench", "--json", "--seconds", 1)
    assert "clmad" not in json.loads(done.stdout)["devices"][0]["variant"]
    assert timed_variants(hashwarp) == {"integer", "fp32", "plain", "clmad24"}
    assert "left out" not in done.stderr


def test_a_start_times_the_winner_s_like_for_one_version_and_not_the_losers(hashwarp):
    FakeGpus(hashwarp, major=8, cuda_version=13030, slow="many", fast="clmad32_many", delay=150_000)
    assert bench_variant(hashwarp) == ("clmad32_many", True)
    assert timed_variants(hashwarp, "one") == {"integer", "clmad32"}


@pytest.mark.parametrize("major, cuda_version, brings", [
    (7, 12000, False), (8, 12080, True), (12, 12080, True), (8, 13030, False), (9, 12000, False)])
def test_devices_says_where_a_newer_driver_would_be_faster(hashwarp, major, cuda_version, brings):
    """Machine code needs no newer driver, and a card before Ampere has no use for one."""
    gpus = FakeGpus(hashwarp, major=major, cuda_version=cuda_version)
    wanted = json.loads(hashwarp.run("devices", "--json").stdout)["devices"][0][
        "faster_cuda_version"]
    assert wanted in (("13.0", "13.3") if brings else (None,))
    assert (f"a driver for CUDA {wanted} or later" in hashwarp.run("devices").stdout) == brings
    if major == 12:
        gpus.set(cuda_version=13000 + 10 * int(wanted[-1]), delay=0)
        timed = hashwarp.run("tune", "--seconds", 1).stdout
        assert "  clmad40_one" in timed and "warning" not in timed


def test_tune_prints_a_report_with_every_variant_and_without_the_uuid(hashwarp):
    FakeGpus(hashwarp, faulty="plain_one", jit_error=218, delay=0)
    done = hashwarp.run("tune", "--json", "--seconds", 1)
    report = json.loads(done.stdout)
    device, = report["devices"]
    assert report["build"]["version"] in hashwarp.run("--version").stdout
    assert (device["name"], device["driver"], device["error"]) == ("Fake GPU", "999.1", None)
    rates = {each["name"]: each["hashrate"] for each in device["variants"]}
    assert list(rates) == ["integer_many", "integer_one", "fp32_many", "fp32_one", "plain_many"]
    assert rates[device["chosen_without"]] == max(rates["integer_one"], rates["fp32_one"])
    assert device["chosen_with_version_rolling"].endswith("_many")
    assert "plain_one is left out" in device["warnings"][0] and uuid(0) not in done.stdout


def test_tune_gives_no_power_for_trials_that_the_energy_counter_is_too_coarse_for(hashwarp):
    """An H100 that may draw 700 W showed 794 W in a trial of 0.4 s."""
    gpus = FakeGpus(hashwarp, joules=0)
    with subprocess.Popen([BINARY, "tune", "--json", "--seconds", "2"], env=hashwarp.env,
                          stdout=subprocess.PIPE) as tune:
        for joules in itertools.count(0, 20):
            if tune.poll() is not None:
                break
            gpus.set(joules=joules)
            time.sleep(0.1)
        device, = json.load(tune.stdout)["devices"]
    assert {variant["power"] for variant in device["variants"]} == {None}


def test_a_corrupt_or_unwritable_cache_does_not_stop_mining(hashwarp):
    FakeGpus(hashwarp)
    assert hashwarp.run("tune", "--seconds", 1).returncode == 0
    cache, = hashwarp.folder.glob("hashwarp/tuning-*")
    assert cache.read_text().startswith("format 1\n")
    cache.write_bytes(cache.read_bytes()[:-3])
    assert bench_variant(hashwarp)[1]
    cache.unlink()
    cache.mkdir()
    assert bench_variant(hashwarp)[1]
