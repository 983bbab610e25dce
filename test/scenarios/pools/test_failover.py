"""Which pool is mined, as pools fail and recover."""

import os
import socket

import pytest

from support.program import free_port, wait_for
from support.v1_pool import DIFFICULTY, Pool
from support.v2_pool import V2Pool

ADDRESS = "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4"  # BIP 173's example


def wait_states(daemon, *states):
    return daemon.wait_status(lambda s: [p["state"] for p in s["pools"]] == list(states), states)


def test_the_next_pool_stays_logged_in_and_takes_over_until_the_first_has_proved_itself(hashwarp):
    with Pool() as first, Pool() as second, Pool() as third:
        daemon = hashwarp.start(first, second, third, mining={"failback_delay": 2})
        first.wait_accepted(5)
        wait_states(daemon, "mining", "ready", "standby")
        assert not second.accepted
        first.stop()
        second.wait_accepted(5)
        wait_states(daemon, "down", "mining", "ready")
        first.listen()
        share = first.wait_accepted()[0]
        assert share.time - first.connections[share.connection].opened >= 2
        wait_states(daemon, "mining", "ready", "standby")
        assert len(second.connections) == 1 and not first.rejected + second.rejected


def test_after_a_routine_drop_the_first_pool_is_mined_again_without_delay(hashwarp):
    with Pool() as first, Pool() as second:
        hashwarp.start(first, second, mining={"failback_delay": 3600}).wait_accepted()
        first.drop()
        first.wait_accepted(5, lambda share: share.connection == 1)


@pytest.mark.parametrize("noise", [b"", b'{"id":42,"method":"mining.ping"}\n', b'{"id":'])
def test_a_pool_that_gives_no_job_is_left_whatever_else_it_sends(hashwarp, noise):
    class Mute(Pool):
        def on_tick(self, now):
            self.send(noise if self.silent else b"")
            super().on_tick(now)

    with Mute(job_interval=0.3) as first, Pool(job_interval=0.3) as second:
        daemon = hashwarp.start(first, second, mining={"job_timeout": 2})
        first.wait_accepted()
        first.silent = True
        second.wait_accepted(3)
        assert daemon.status()["pools"][0]["reason"] == "no job for 2 s"


@pytest.mark.parametrize("settings, words, connections", [
    ({"refuse_login": True}, "refused the log-in", 1),
    ({"reject_shares": True, "mask": None}, "rejects nearly every", 1),
    ({"reject_shares": True}, "rejects nearly every", 2),  # the second does without rolling
])
def test_a_pool_that_refuses_us_is_left_and_tried_again_slowly(hashwarp, settings, words,
                                                               connections):
    with Pool(**settings) as first, Pool() as second:
        daemon = hashwarp.start(first, second)
        daemon.wait_status(lambda s: words in s["pools"][0]["reason"])
        second.wait_accepted(40)
        assert len(first.connections) <= connections + daemon.status()["uptime"] / 15


def test_pools_that_answer_no_share_are_left_but_one_that_batches_is_kept(hashwarp):
    """One split holds them all, as each would take half a minute."""
    easy = DIFFICULTY / 8
    with (Pool(answer_shares=False, job_interval=1) as deaf,
          V2Pool(last_acknowledged=0, difficulty=easy / 4) as flooded,
          V2Pool(last_acknowledged=12, last_easy=14, difficulty=easy) as once_prompt,
          V2Pool(last_acknowledged=12, last_easy=14, difficulty=easy / 2,
                 first_delay=2.5) as once_late,
          V2Pool(batch=50, last_easy=1, difficulty=easy) as batching):
        daemon = hashwarp.start(deaf, flooded, once_prompt, once_late, batching,
                                mining={"strategy": "split"})
        daemon.wait_status(lambda s: {each["subject"] for each in s["problems"]
                                      if each["kind"] == "pool_silent"} >= {"pool0", "pool2"})
        status = daemon.wait_status(lambda s: all(p["failures"] for p in s["pools"][:4]))
        assert {p["reason"] for p in status["pools"][:4]} == {"it has answered no share for 30 s"}
        assert status["pools"][4]["state"] == "mining" and status["pools"][4]["shares"]["pending"]


def test_a_pool_that_stays_on_a_tip_that_another_has_left_is_a_problem_and_is_left(hashwarp):
    tip = os.urandom(32)
    with (Pool(first_tip=tip, job_interval=1) as stuck, Pool(first_tip=tip) as sound,
          Pool() as of_another_chain):
        daemon = hashwarp.start(stuck, sound, of_another_chain, mining={"strategy": "split"})
        wait_states(daemon, "mining", "mining", "mining")
        for _ in range(20):
            sound.new_job()
        status = wait_states(daemon, "ready", "mining", "mining")
        problem, = (each for each in status["problems"] if each["kind"] == "pool_behind")
        assert problem["subject"] == "pool0" and "20 behind the tip of pool1" in problem["cause"]


def test_a_pool_that_forgets_our_log_in_gets_another_at_once(hashwarp):
    with Pool() as pool:
        daemon = hashwarp.start(pool)
        for connection in range(2):
            pool.wait_accepted(3, lambda share: share.connection == connection)
            pool.clients[-1].user = None
        pool.wait_accepted(3, lambda share: share.connection == 2)
        status = daemon.status()["pools"][0]
        assert (status["failures"], status["shares"]["rejected"]) == (0, 2)


@pytest.mark.parametrize("goal", [[], ["--stop-after-shares", 2]], ids=["endless", "goal"])
def test_strict_fails_a_pool_that_calls_shares_of_its_only_job_stale(hashwarp, goal):
    class Fickle(Pool):
        def is_stale(self, connection, issue):
            return len(self.accepted) > len(self.stale)

    with Fickle() as pool:
        done = hashwarp.run("run", "--url", pool.url, "--user", "me", "--gpus", "none",
                            "--cpu-threads", 1, "--strict", *goal)
        assert done.returncode == 5 and "rejected a share: stale" in done.stderr


@pytest.mark.parametrize("settings, user, cause, advice", [
    ({"refuse_login": True}, "account", "refused the log-in", "wants your address"),
    ({"refuse_login": True}, ADDRESS, "refused the log-in", "of this pool's chain"),
    ({"refuse_login": True}, ADDRESS[:-1] + "5", "refused the log-in", "typing error"),
    ({"on_line": lambda connection, _: connection.close()}, "me", "no answer", "stratum+ssl://"),
    ({"on_line": lambda connection, _: connection.send(b"HTTP/1.1 400 Bad\r\n")}, "me",
     "speaks HTTP", "http://"),
], ids=["account", "address", "mistyped", "hangs_up", "http"])
def test_each_way_of_turning_us_away_has_its_own_cause_and_advice(hashwarp, settings, user, cause,
                                                                  advice):
    with Pool(**settings) as pool:
        status = hashwarp.start({"url": pool.url, "user": user}).wait_status(
            lambda s: s["pools"][0]["failures"])
        problem, = (each for each in status["problems"] if each["kind"] == "pool_down")
        assert cause in problem["cause"] and advice in problem["advice"]
        assert ("of no use" in problem["advice"]) == ("refuse_login" in settings)


def test_a_pool_that_hangs_up_after_each_log_in_is_down(hashwarp):
    class Abrupt(Pool):
        def start_work(self, connection):
            super().start_work(connection)
            connection.close()

    with Abrupt(difficulty=1e9) as first, Pool() as second:
        daemon = hashwarp.start(first, second)
        daemon.wait_status(lambda s: s["pools"][0]["failures"] >= 3)
        second.wait_accepted(5)
        assert daemon.log.count("\n") < 40


def skip_without_ipv6():
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("there is no IPv6 on loopback")


@pytest.mark.parametrize("zone", ["%lo", "%25lo", "%1"])
def test_an_ipv6_address_may_name_its_interface(hashwarp, zone):
    skip_without_ipv6()
    with Pool(host="::1") as pool:
        status = hashwarp.start({"url": f"[::1{zone}]:{pool.port}"}).wait_accepted()
        assert f"[::1{zone.replace('%25', '%')}]" in status["pools"][0]["url"]


def test_every_address_of_a_name_is_tried(hashwarp):
    skip_without_ipv6()
    for host in ("127.0.0.1", "::1"):
        with Pool(host=host) as pool:
            daemon = hashwarp.start({"url": f"127.0.0.1:{free_port()}"},
                                    {"url": f"localhost:{pool.port}"})
            daemon.wait_accepted()
            daemon.stop()


def test_a_split_mines_every_pool_with_a_weight_and_a_reserve_waits(hashwarp):
    """The simulation checks the proportions."""
    with Pool(job_interval=0.3) as big, Pool(mask=None) as small, Pool() as reserve:
        daemon = hashwarp.start({"url": reserve.url, "weight": 0}, {"url": big.url, "weight": 3},
                                small, mining={"strategy": "split"})
        wait_states(daemon, "standby", "mining", "mining")
        big.wait_accepted(3)
        small.wait_accepted(3)
        assert daemon.status()["pools"][0]["hashes"] == 0
        big.stop()
        wait_states(daemon, "ready", "down", "mining")
        small.stop()
        reserve.wait_accepted()
        assert not big.rejected + small.rejected + reserve.rejected


def test_switch_prefers_a_pool_until_it_is_undone(hashwarp):
    with Pool() as first, Pool() as second, Pool() as third:
        daemon = hashwarp.start(first, second, third)
        assert daemon.command("switch", "POOL2").returncode == 0
        wait_states(daemon, "ready", "standby", "mining")
        refused = daemon.command("switch", "pol1")
        assert refused.returncode == 1 and 'did you mean "pool1"' in refused.stderr
        daemon.command("switch", "auto")
        wait_states(daemon, "mining", "ready", "standby")


def test_twenty_daemons_on_one_pool_send_no_share_twice(hashwarp):
    with Pool(difficulty=2**-14) as pool:
        for number in range(20):
            hashwarp.start({"url": pool.url, "user": "{hostname}.${RIG}"}, env={"RIG": str(number)},
                           wait=False)
        users = {f"{socket.gethostname()}.{number}" for number in range(20)}
        wait_for(lambda: {share.user for share in pool.accepted} == users)
        pool.wait_accepted(300)
        assert not pool.rejected
