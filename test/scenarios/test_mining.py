"""The main path: from a pool's job to an accepted share, and what status says of it."""

import json
import os
import signal
from pathlib import Path

import pytest

from support import chain
from support.program import wait_for
from support.v1_pool import DIFFICULTY, Pool


def test_version_rolled_shares_are_accepted_and_counted(hashwarp):
    with Pool() as pool:
        daemon = hashwarp.start(pool)
        shares = pool.wait_accepted(50)
        assert len({share.version for share in shares}) > 10
        daemon.command("pause")
        status = daemon.wait_status(lambda s: s["shares"]["accepted"] == len(pool.accepted)
                                    and s["state"] == "paused")
        assert not pool.rejected and status["shares"]["rejected"] == 0
        assert status["best_share"] == pytest.approx(
            max(chain.difficulty_of(chain.hash_number(s.header)) for s in pool.accepted))
        assert status["pools"][0]["difficulty"] == pytest.approx(DIFFICULTY)
        assert status["devices"][0]["hardware_errors"] == 0


def test_counted_hashes_match_the_shares_found(hashwarp):
    with Pool(difficulty=2**-16) as pool:
        status = hashwarp.start(pool).wait_accepted(1000)
        expected = status["hashes"] / (2**-16 * chain.HASHES_PER_DIFFICULTY)
        assert sum(status["shares"].values()) == pytest.approx(expected, rel=0.2)  # 6 sigma


@pytest.mark.parametrize("mask", [None, 0, 0x2000, 0xe000, 0x10a42000])
def test_only_granted_version_bits_are_rolled(hashwarp, mask):
    with Pool(mask=mask, difficulty=DIFFICULTY / 2) as pool:
        hashwarp.start(pool)
        rolled = 0
        for share in pool.wait_accepted(60):
            rolled |= share.version ^ pool.version
        assert rolled == (mask or 0) and not pool.rejected


def test_flags_need_no_file_and_the_daemon_stops_after_so_many_shares(hashwarp):
    with Pool() as pool:
        done = hashwarp.run("run", "--url",
                            f"  STRATUM+TCP://me@home:p%40ss@127.0.0.1:{pool.port}/ ",
                            "--gpus", "none", "--cpu-threads", 1, "--stop-after-shares", 5)
        assert done.returncode == 0 and len(pool.accepted) >= 5
        assert (pool.connections[0].user, pool.connections[0].password) == ("me@home", "p@ss")


def test_nothing_is_hashed_without_a_job(hashwarp):
    with Pool() as pool:
        daemon = hashwarp.start(pool)
        daemon.wait_accepted()
        pool.stop()
        before = daemon.wait_status(lambda s: s["state"] == "waiting")
        after = daemon.wait_status(lambda s: s["uptime"] > before["uptime"] + 0.5)
        assert after["hashes"] == before["hashes"] and after["pools"][0]["state"] == "down"
        pool.listen()
        daemon.wait_accepted()


def test_an_absurdly_easy_target_is_mined_harder_and_unanswered_shares_are_capped(hashwarp):
    with Pool(difficulty=1e-12, answer_shares=False) as pool:
        daemon = hashwarp.start(pool)
        status = daemon.wait_status(lambda s: s["shares"]["withheld"])
        assert status["shares"]["pending"] <= 4096
        assert status["pools"][0]["mining_difficulty"] > status["pools"][0]["difficulty"]
        assert "difficulty_too_low" in [each["kind"] for each in status["problems"]]
        assert len(pool.accepted) < 1.5 * status["share_rate_limit"] * (status["uptime"] + 1)


def test_a_device_proves_itself_at_a_difficulty_that_gives_no_share(hashwarp):
    with Pool(difficulty=1e12) as pool:
        status = hashwarp.start(pool).wait_status(lambda s: s["devices"][0]["hits"] >= 5)
        assert status["expected_share_time"] == pytest.approx(
            1e12 * chain.HASHES_PER_DIFFICULTY / status["hashrate"])
        assert status["expected_block_time"] > status["expected_share_time"]
        assert not pool.accepted + pool.rejected


def test_status_reads_as_text_and_as_json(hashwarp):
    with Pool() as pool:
        daemon = hashwarp.start({"url": pool.url, "name": "main"})
        daemon.wait_accepted(5)
        text = daemon.command("status").stdout
        assert all(part in text for part in ("mining", "H/s", "accepted", "main", "cpu", "block"))
        assert json.loads(daemon.command("status", "--json").stdout)["format"] == 1


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_the_daemon(hashwarp, how):
    with Pool() as pool:
        daemon = hashwarp.start(pool)
        worker = daemon.wait_accepted()["devices"][0]["pid"]
        os.kill(worker, signal.SIGSTOP)
        assert daemon.stop(how) == (-how if how == signal.SIGKILL else 0)
        status = Path(f"/proc/{worker}/status")
        wait_for(lambda: not status.exists() or "zombie" in status.read_text(), "the worker's end")
        assert daemon.socket.exists() == (how == signal.SIGKILL)
