"""Mining at some times of day. Each test makes up a time zone that has the hour it needs."""

import time

import pytest

from support.program import free_port
from support.v1_pool import Pool

HOUR = 3600


def zone(moment, shows):
    """A value of TZ under which the clock shows `shows` at the Unix time `moment`."""
    hour, minute = map(int, shows.split(":"))
    behind = (moment - hour * HOUR - minute * 60) % (24 * HOUR)
    return "STD" + time.strftime("%H:%M:%S", time.gmtime(behind))


def summer_time_from(moment):
    """A zone whose clock jumps from 02:00 to 03:00 at `moment`."""
    standard = zone(moment, "02:00")
    hours, minutes, seconds = map(int, standard[3:].split(":"))
    day = time.gmtime(moment - hours * HOUR - minutes * 60 - seconds).tm_yday - 1
    return f"{standard}DST,{day}/2,{(day + 180) % 365}/3"


@pytest.mark.parametrize("make_zone, hours", [
    (lambda moment: zone(moment, "22:00"), ["12:00-13:00", "22:00-06:00"]),
    (summer_time_from, "02:30-04:00"),
], ids=["evening", "daylight_saving"])
def test_devices_rest_until_the_hours_begin(hashwarp, make_zone, hours):
    start = int(time.time()) + 4
    with Pool() as pool:
        daemon = hashwarp.start(pool, mining={"hours": hours}, env={"TZ": make_zone(start)})
        status = daemon.status()
        if status["time"] < start:  # unless this machine was very slow to start it
            assert (status["state"], status["devices"][0]["paused_until"]) == ("paused", start)
        first = pool.wait_accepted()[0]
        assert first.time + time.time() - time.monotonic() >= start


def test_mining_stops_at_the_end_of_the_hours_whatever_resume_says(hashwarp):
    end = int(time.time()) + 3
    with Pool() as pool:
        daemon = hashwarp.start(pool, arguments=["--sched-start", "22:00", "--sched-stop", "6:00"],
                                env={"TZ": zone(end, "06:00")})
        daemon.wait_log("outside the mining hours; all devices rest until")
        assert time.time() >= end and " 22:00:00 STD" in daemon.log
        assert "mining waits until" in daemon.command("resume").stdout
        status = daemon.wait_status(lambda s: s["hashrate"] == 0 and s["pools"][0]["up"])
        device = status["devices"][0]
        assert (device["state"], device["paused_until"]) == ("paused", end + 16 * HOUR)
        assert "outside the mining hours" in device["reason"] and not status["problems"]


def test_a_pause_that_ends_outside_the_hours_lasts_until_they_begin_and_a_reload_counts(hashwarp):
    noon = int(time.time())
    with Pool() as pool:
        daemon = hashwarp.start(pool, mining={"hours": "11:00-13:00"},
                                env={"TZ": zone(noon, "12:00")})
        daemon.command("pause", "--for", "2h")
        assert daemon.status()["devices"][0]["paused_until"] == noon + 23 * HOUR
        daemon.configure(pool, mining={"hours": "14:00-15:00"})
        daemon.command("reload")
        daemon.command("resume")
        assert daemon.status()["devices"][0]["paused_until"] == noon + 2 * HOUR
        daemon.configure(pool)
        daemon.command("reload")
        daemon.wait_accepted(3)


def test_doctor_tries_the_devices_outside_the_hours_too(hashwarp):
    with Pool() as pool:
        env = {"TZ": zone(int(time.time()), "12:00")}
        daemon = hashwarp.start(pool, mining={"hours": "22:00-06:00"}, env=env)
        daemon.stop()
        assert "cpu: passed" in hashwarp.run("doctor", "--config", daemon.config, env=env).stdout


@pytest.mark.parametrize("flags, words", [
    (["--hours", "10pm-6am"], '--hours must give a start and a different end on the 24-hour'),
    (["--sched-start", "8:00", "--sched-stop", "8:00"], "--sched-start with --sched-stop must"),
    (["--sched-stop", "8:00"], "use --time-limit"),
    (["--sched-start", "8:00", "--sched-stop", "9:00", "--hours", "1:00-2:00"], "or else --hours"),
])
def test_hours_that_are_unclear_are_refused(hashwarp, flags, words):
    done = hashwarp.run("run", "--url", f"127.0.0.1:{free_port()}", "--user", "me", *flags)
    assert done.returncode == 2 and words in done.stderr
