"""A pause that ends by itself, and one that outlives the daemon."""

import signal
import time

import pytest

from support import fake_gpu
from support.program import wait_for
from support.state import query
from support.v1_pool import Pool


def test_status_shows_until_when_and_the_latest_pause_counts(hashwarp):
    with Pool() as pool:
        daemon = hashwarp.start(pool, env={"TZ": "UTC"})
        before = time.time()
        assert daemon.command("pause", "--for", "2h").stdout == "paused for 2.0 h\n"
        status = daemon.status()
        until = status["devices"][0]["paused_until"]
        assert status["state"] == "paused" and before <= until - 7200 <= time.time()
        assert time.strftime("at %F %T UTC", time.gmtime(until)) in daemon.command("status").stdout
        daemon.command("pause")
        assert daemon.status()["devices"][0]["paused_until"] is None
        daemon.command("pause", "cpu", "--for", "0.3")
        daemon.wait_log("cpu: resumed")
        device = daemon.wait_accepted(3)["devices"][0]
        assert (device["paused_until"], device["reason"]) == (None, "")


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL], ids=["restart", "crash"])
def test_a_pause_outlives_the_daemon_until_it_is_resumed(hashwarp, how):
    with Pool() as pool:
        daemon = hashwarp.start(pool, env={"TZ": "UTC"})
        daemon.command("pause", "--for", "2h")
        until = daemon.status()["devices"][0]["paused_until"]
        wait_for(lambda: query(daemon.state_dir, "SELECT * FROM pauses"))
        daemon.stop(how)
        daemon.start(env={"TZ": "UTC"})
        daemon.wait_log(time.strftime("cpu: still paused from an earlier run, until %F",
                                      time.gmtime(until)))
        status = daemon.wait_status(lambda s: s["pools"][0]["up"] and s["devices"][0]["variant"])
        assert status["devices"][0]["paused_until"] == pytest.approx(until, abs=1)
        assert (status["state"], status["hashes"]) == ("paused", 0)
        daemon.command("resume")
        daemon.stop()
        daemon.start()
        daemon.wait_accepted()
        assert daemon.log.count("still paused") == 1


def test_a_pause_whose_time_ran_out_while_the_daemon_was_stopped_is_over(hashwarp):
    with Pool() as pool:
        daemon = hashwarp.start(pool)
        daemon.command("pause", "--for", "0.5")
        until = time.time() + 0.5
        daemon.stop()
        wait_for(lambda: time.time() > until)
        daemon.start()
        daemon.wait_accepted()
        assert "still paused" not in daemon.log


def test_a_stored_pause_belongs_to_the_card_even_one_that_comes_later(hashwarp):
    fake_gpu.FakeGpus(hashwarp, count=3)
    with Pool(difficulty=fake_gpu.DIFFICULTY) as pool:
        daemon = hashwarp.start(pool, mining={"gpus": "all"})
        daemon.command("pause")
        daemon.command("resume", "gpu1")
        daemon.command("resume", "gpu2")
        daemon.command("pause", "gpu2")
        daemon.stop()
        daemon.configure(pool, mining={"gpus": [1]})
        daemon.start()
        daemon.wait_accepted()
        daemon.configure(pool, mining={"gpus": "all"})
        daemon.command("reload")
        assert [each["state"] == "paused" for each in daemon.status()["devices"]] == [1, 0, 1]


def test_a_one_off_run_neither_takes_a_pause_nor_leaves_one(hashwarp):
    with Pool() as pool:
        one_off = ["--url", pool.url, "--user", "me"]
        daemon = hashwarp.start(pool, arguments=one_off)
        daemon.command("pause")
        daemon.stop()
        daemon.start()
        daemon.wait_accepted()
        daemon.command("pause")
        daemon.stop()
        daemon.start(one_off)
        daemon.wait_accepted()
        daemon.command("resume")
        daemon.stop()
        daemon.start()
        daemon.wait_log('still paused from an earlier run, until "hashwarp resume"')


def test_a_request_with_a_bad_time_pauses_nothing(hashwarp):
    with Pool(silent=True) as pool:
        daemon = hashwarp.start(pool)
        for seconds in (0, -1, "2h", 1e300):
            assert '"seconds" must be' in daemon.request(command="pause", seconds=seconds)["error"]
        assert "takes no key" in daemon.request(command="resume", seconds=1)["error"]
        assert daemon.status()["state"] != "paused"


@pytest.mark.parametrize("text", ["0", "-5m", "1h30", "2 weeks", "400d", "nan", ""])
def test_a_time_that_is_unclear_or_too_long_is_refused(hashwarp, text):
    done = hashwarp.run("pause", "--for", text)
    assert done.returncode == 2 and "--for takes a time" in done.stderr
