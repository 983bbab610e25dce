"""Choosing machine code, and falling back from it to PTX, on a fake card of compute capability 9.0.

The fake runs its own kernel in place of every variant; test/native and test/gpu test the real code.
"""

import pytest

from support.fake_gpu import DIFFICULTY, FakeGpus, store_rates
from support.v1_pool import Pool

LEFT_OUT = "kernel sm90_many is left out"


@pytest.fixture
def pool():
    with Pool(difficulty=DIFFICULTY) as pool:
        yield pool
        assert not pool.rejected


@pytest.fixture
def gpus(hashwarp):
    """A fault that is set touches only machine code. The driver is the oldest that is served."""
    return FakeGpus(hashwarp, major=9, cuda_version=12000, faulty="sm90_many", delay=0)


@pytest.fixture
def tuning_file(hashwarp, gpus):
    """Holds machine code as the winner."""
    assert hashwarp.run("tune", "--seconds", 1).returncode == 0
    path, = hashwarp.folder.glob("hashwarp/tuning-*")
    store_rates(path, sm90_many=1_000_000, sm90_one=900_000)
    return path


def start(hashwarp, pool):
    return hashwarp.start(pool, mining={"gpus": "all"},
                          daemon={"state_dir": hashwarp.folder / "hashwarp"})


def kinds_of(status):
    return {problem["kind"] for problem in status["problems"]}


def variant_of(status):
    return status["devices"][0]["variant"]


@pytest.mark.not_sanitized(reason="it waits for slow variants, in code that the next tests run")
def test_machine_code_is_chosen_only_where_it_is_faster_and_made_for_the_card(hashwarp, gpus):
    def tune(**settings):
        gpus.set(**settings)
        return hashwarp.run("tune", "--seconds", 1).stdout

    assert "rolling: sm90_many" in tune(slow="many", fast="sm90_many", delay=150_000)
    timed = tune(slow="sm90_many", fast="")
    assert "  sm90_many" in timed and "rolling: sm90_many" not in timed
    other_card = tune(major=12)
    assert "chosen" in other_card and "sm90" not in other_card


@pytest.mark.parametrize("settings, cause", [
    ({"jit_error": 200}, "CUDA error 200"), ({"fault": "wrong"}, "failed the self-test"),
    ({"fault": "blind"}, "failed the self-test"), ({"fault": "error"}, "CUDA error 719")])
def test_tune_says_why_it_leaves_machine_code_out(hashwarp, gpus, settings, cause):
    gpus.set(**settings)
    done = hashwarp.run("tune", "--seconds", 1)
    assert done.returncode == 0 and done.stdout.count(LEFT_OUT) == 1 and cause in done.stdout
    assert ": sm90_many" not in done.stdout


@pytest.mark.parametrize("fault, restarts", [("wrong", 0), ("error", 1), ("hang", 1)])
def test_machine_code_that_fails_gives_way_to_ptx_until_it_is_tried_again(hashwarp, gpus, pool,
                                                                          tuning_file, fault,
                                                                          restarts):
    daemon = start(hashwarp, pool)
    assert variant_of(daemon.wait_accepted()) == "sm90_many"
    stored = tuning_file.read_text()
    gpus.set(fault=fault)
    daemon.wait_status(lambda s: "sm90" not in variant_of(s) and s["state"] == "mining")
    status = daemon.wait_accepted(3)
    assert (status["hardware_errors"], status["devices"][0]["restarts"]) == (0, restarts)
    assert "kernel_left_out" in kinds_of(status) and LEFT_OUT in daemon.log
    assert tuning_file.read_text() == stored

    gpus.set(fault="")
    daemon.command("resume")
    daemon.wait_status(lambda s: variant_of(s) == "sm90_many" and s["state"] == "mining"
                       and "kernel_left_out" not in kinds_of(s))


def test_one_card_s_fault_leaves_the_others_alone_and_doctor_shows_it(hashwarp, gpus, pool,
                                                                      tuning_file):
    gpus.set(count=2)
    gpus.set(1, fault="wrong")
    daemon = start(hashwarp, pool)
    status = daemon.wait_status(lambda s: all(d["state"] == "mining" for d in s["devices"]))
    assert [device["variant"] == "sm90_many" for device in status["devices"]] == [True, False]
    assert [problem["subject"] for problem in status["problems"]
            if problem["kind"] == "kernel_left_out"] == ["gpu1"]
    gpus.set(1, fault="")
    doctor = hashwarp.run("doctor", "--config", daemon.config)
    assert "gpu1 may be below its best speed" in doctor.stdout


@pytest.mark.parametrize("fault", ["blind", "error"])
def test_a_stored_choice_is_tested_again_at_each_start(hashwarp, gpus, pool, tuning_file, fault):
    gpus.set(fault=fault)
    status = start(hashwarp, pool).wait_accepted()
    assert "sm90" not in variant_of(status) and "kernel_left_out" in kinds_of(status)


def test_a_variant_that_failed_while_it_was_tuned_is_timed_at_the_next_start(hashwarp, gpus):
    gpus.set(fault="error")
    assert LEFT_OUT in hashwarp.run("tune", "--seconds", 1).stdout
    path, = hashwarp.folder.glob("hashwarp/tuning-*")
    assert "sm90" not in path.read_text()
    gpus.set(fault="")
    assert hashwarp.run("bench", "--seconds", 1).returncode == 0
    assert "sm90_many" in path.read_text() and "sm90_one" in path.read_text()


@pytest.mark.parametrize("mask, variant", [(0x0000e000, "sm90_one"), (0x0001e000, "sm90_many")])
def test_under_sixteen_versions_each_is_mined_by_itself(hashwarp, tuning_file, mask, variant):
    with Pool(difficulty=DIFFICULTY, mask=mask) as pool:
        status = start(hashwarp, pool).wait_accepted(10)
        assert variant_of(status) == variant and not pool.rejected
        assert (status["hardware_errors"], status["devices"][0]["restarts"]) == (0, 0)
