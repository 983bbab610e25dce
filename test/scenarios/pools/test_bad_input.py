"""Stratum V1: input at and past its limits, malformed input, and refused shares."""

import json

import pytest

from support import chain
from support.program import wait_for
from support.v1_pool import Pool


@pytest.mark.parametrize("first, second, branches, outputs", [
    (0, 8, 0, 1), (4, 0, 1, 1), (9, 1, 13, 1), (28, 2, 2, 1), (5, 3, 2, 500), (64, 32, 32, 2000)])
def test_every_size_within_the_limits_gives_valid_shares(hashwarp, first, second, branches,
                                                         outputs):
    with Pool(extranonce1=bytes(range(first)), extranonce1_size=first, extranonce2_size=second,
              branch_count=branches, outputs=[(1, chain.POOL_SCRIPT)] * outputs) as pool:
        pool.new_job(job_id='"\\' + "j" * 126)
        hashwarp.start(pool)
        pool.wait_accepted(20)
        assert not pool.rejected


@pytest.mark.parametrize("act, words", [
    (lambda pool: pool.send(b" " * 300_000), "line over the limit of 256 KiB"),
    (lambda pool: pool.new_job(branch_count=33), "branches is 33, over the limit of 32"),
    (lambda pool: pool.new_job(job_id="j" * 129), "over the limit of 128"),
    (lambda pool: pool.new_job(outputs=[(1, bytes(70_000))]), "over the limit of 65536"),
    (lambda pool: pool.notify("mining.set_extranonce", "00", 33), "over the limit of 32"),
])
def test_input_past_a_limit_drops_the_connection_and_says_so(hashwarp, act, words):
    with Pool() as pool:
        daemon = hashwarp.start(pool)
        daemon.wait_accepted()
        act(pool)
        daemon.wait_log(words)
        wait_for(lambda: not pool.connections[0].open)


def test_malformed_lines_and_jobs_leave_the_last_good_state_and_do_not_flood_the_log(hashwarp):
    with Pool() as pool:
        daemon = hashwarp.start(pool)
        daemon.wait_accepted()
        good = pool.job.params(True)
        for _ in range(50):
            pool.send(b"{id:null,result:[]}\n\r\n[1]\n\x00\x1b[2J\xff\n")
            for index in range(8):
                pool.notify("mining.notify", *good[:index], {}, *good[index + 1:])
            pool.send({"id": None, "result": [], "error": True})
            pool.send({"method": "mining.notify"})
        pool.wait_accepted(5)
        job = pool.new_job()
        pool.wait_accepted(5, lambda share: share.job is job)
        assert len(pool.connections) == 1 and not pool.rejected
        assert daemon.log.count("\n") < 25 and "\x1b" not in daemon.log


@pytest.mark.parametrize("reply, reason", [
    ({"result": None, "error": [23, "Low", None]}, "Low"),
    ({"result": None, "error": [21, "Job not found", ""]}, "Job not found"),
    ({"result": None, "error": [21, "time-too-old", None]}, "time-too-old"),
    ({"result": False, "error": None, "reject-reason": "Stale"}, "Stale"),
    ({"result": False, "error": "Invalid\nmask"}, "Invalid mask"),
    ({"result": False, "error": {"code": 22, "message": "dup"}}, "dup"),
    ({"result": True, "error": [20]}, "error 20"),
    ({"result": False}, "no reason given"),
])
def test_each_shape_of_refusal_is_counted_once_with_its_reason(hashwarp, reply, reason):
    class Once(Pool):
        def on_submit(self, connection, request):
            if not vars(self).setdefault("has_refused", False):
                self.has_refused = True
                connection.send({"id": request["id"], "method": "mining.ping", "params": []})
                connection.send((json.dumps({"id": request["id"]} | reply) + "\n").encode() * 2)
            else:
                super().on_submit(connection, request)

    with Once() as pool:
        daemon = hashwarp.start(pool)
        daemon.wait_status(lambda s: s["shares"]["rejected"])
        status = daemon.wait_accepted(3)["pools"][0]
        assert (status["shares"]["rejected"], status["shares"]["stale"]) == (1, 0)
        assert status["last_reject"] == reason
