"""A run that gives a script its verdict: --time-limit, --strict and --report."""

import json
import re
import subprocess

import pytest

from support.dialects import DIALECTS
from support.node import Node
from support.program import BUILD, PATIENCE, ROOT, wait_for
from support.v1_pool import Pool


def run(hashwarp, pool, *flags):
    log_in = [] if "@" in pool.url else ["-u", "me", "-p", "hunter22"]
    done = hashwarp.run("-o", pool.url, *log_in, "-d", "none", "-t", 1, "--report", "-", *flags)
    report = json.loads(done.stdout)
    assert report["exit_status"] == done.returncode and "hunter22" not in done.stdout + done.stderr
    assert report["exit_reason"] in done.stderr
    return report


def follow_the_recipe(hashwarp, pool):
    recipe = re.search(r"```sh\n(.*?)```", (ROOT / "docs/scripts.md").read_text(), re.S)[1]
    done = subprocess.run(["sh", "-c", recipe], cwd=hashwarp.folder, timeout=2 * PATIENCE,
                          env=hashwarp.env | {"POOL": pool.url, "PATH": f"{BUILD}:/usr/bin:/bin"})
    return done.returncode, json.loads((hashwarp.folder / "report.json").read_text())


def test_the_manual_s_recipe_passes_a_sound_pool_and_fails_a_broken_one(hashwarp):
    with Pool() as pool:
        status, report = follow_the_recipe(hashwarp, pool)
        assert status == 0 and report["shares"]["accepted"] >= 20 and report["state"] == "stopped"
        assert report["breaches"] == report["rejections"] == [] and report["exit_reason"] == ""
    with Pool(reject_shares=True) as pool:
        status, report = follow_the_recipe(hashwarp, pool)
        first = report["rejections"][0]
        assert status == 5 and "rejected" in first["reason"]
        assert json.loads(first["message"])["error"][0] == 20


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_real_dialect_passes_strict(hashwarp, dialect):
    with dialect() as pool:
        assert run(hashwarp, pool, "--strict", "--stop-after-shares", 5)["exit_status"] == 0


@pytest.mark.parametrize("flags, status", [
    ([], 0), (["--stop-after-shares", 1], 3), (["--stop-after-blocks", 1], 3), (["--strict"], 3)])
def test_the_time_limit_ends_a_run_on_a_silent_pool(hashwarp, flags, status):
    with Pool(silent=True) as pool:
        assert run(hashwarp, pool, "--time-limit", 0.3, *flags)["exit_status"] == status


def test_a_goal_of_blocks_that_is_reached_in_time_exits_0(hashwarp):
    with Node() as node:
        report = run(hashwarp, node, "--coinbase-addr", node.address, "--strict",
                     "--stop-after-blocks", 2, "--time-limit", "1m")
        assert report["exit_status"] == 0 and report["uptime"] < 60


@pytest.mark.parametrize("flags, status", [
    ([], 0), (["--strict"], 3), (["--stop-after-shares", 1], 3), (["--stop-after-blocks", 1], 3)])
def test_a_signal_before_the_goal_fails_the_run(hashwarp, flags, status):
    with Pool(silent=True) as pool:
        assert hashwarp.start(pool, arguments=flags).stop() == status


def test_a_goal_is_given_up_at_once_when_every_source_refuses_a_setting(hashwarp):
    with Node() as node, Pool(refuse_login=True) as pool:
        mistyped = ["--coinbase-addr", node.address[:-1] + "b", "--stop-after-blocks", 101]
        report = run(hashwarp, node, *mistyped, "-o", f"me@127.0.0.1:{pool.port}")
        assert report["exit_status"] == 78 and "payout_address" in report["exit_reason"]
        pool.refuse_login = False
        report = run(hashwarp, node, *mistyped, "-o", f"me@127.0.0.1:{pool.port}", "--shares", 1)
        assert report["exit_status"] == 0


def test_a_refused_log_in_exits_4(hashwarp):
    with Pool(refuse_login=True) as pool:
        report = run(hashwarp, pool, "--strict")
        assert report["exit_status"] == 4 and json.loads(report["refused_logins"][0]["message"])


@pytest.mark.parametrize("flags, status", [(["--strict"], 6), ([], 0)])
def test_a_breach_is_reported_with_its_message_and_fails_only_under_strict(hashwarp, flags, status):
    path = hashwarp.folder / "report.json"
    with Pool() as pool:
        daemon = hashwarp.start({"url": pool.url, "password": "hunter22"},
                                arguments=["--report", path, *flags])
        daemon.wait_accepted()
        pool.clients[0].notify("mining.notify", "job", "hunter22 \x1b is no hash")
        wait_for(lambda: "mining.notify" in daemon.log)
        assert (daemon.wait() if flags else daemon.stop()) == status
    breach = json.loads(path.read_text())["breaches"][0]
    assert breach["pool"] == "pool0" and "mining.notify" in breach["reason"]
    assert json.loads(breach["message"])["params"] == ["job", "******** \x1b is no hash"]


def test_an_old_report_never_passes_for_that_of_a_run_that_could_not_begin(hashwarp):
    (path := hashwarp.folder / "report.json").write_text('{"exit_status": 0}')
    assert hashwarp.run("-o", "a:1", "-u", "me", "-d", "none", "--report", path).returncode == 69
    assert json.loads(path.read_text())["exit_status"] == 69


@pytest.mark.parametrize("path", ["missing/report.json", "/dev/full"])
def test_a_report_that_cannot_be_written_fails_the_run(hashwarp, path):
    with Pool(silent=True) as pool:
        done = hashwarp.run("-o", pool.url, "-u", "me", "-d", "none", "-t", 1, "--time-limit", 0.1,
                            "--report", path)
    assert done.returncode == 1 and f"cannot write {path}" in done.stderr
