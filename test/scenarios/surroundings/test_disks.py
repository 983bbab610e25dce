"""Disks that hang, and FIFOs in place of files. Each costs a warning at most."""

import os
import signal

import pytest

from support.fake_gpu import DIFFICULTY, FakeGpus
from support.fake_system import FakeSystem
from support.program import wait_for
from support.state import saved_total
from support.v1_pool import Pool


@pytest.fixture
def system(hashwarp):
    return FakeSystem(hashwarp)


@pytest.fixture
def pool():
    with Pool() as pool:
        yield pool


@pytest.mark.parametrize("call", ["flock", "pread64", "pwrite64", "fdatasync", "rename"])
def test_each_call_on_the_state_folder_may_hang(hashwarp, system, pool, call):
    state_dir = hashwarp.folder / "kept"
    state_dir.mkdir()
    (state_dir / "hashwarp.db").write_text("damaged" * 1000)
    system.hang(call, state_dir)
    daemon = hashwarp.start(pool, daemon={"state_dir": state_dir})
    system.wait_hung(call)
    daemon.wait_accepted(3)
    assert daemon.command("reload").returncode == 0
    assert daemon.stop_in_time() == 0
    assert "a disk or a driver did not answer in time" in daemon.log


def test_a_disk_that_hangs_for_a_while_is_warned_of_and_loses_nothing(hashwarp, system, pool):
    disk = hashwarp.folder / "slow"
    disk.mkdir()
    system.hang("disk", disk)
    daemon = hashwarp.start(pool, daemon={"state_dir": disk, "share_log": disk / "shares"})
    daemon.wait_log(f"the state folder {disk} has taken over 5 s")
    daemon.wait_log(f"writing {disk}/shares has taken over 5 s")
    accepted = daemon.wait_accepted()["shares"]["accepted"]
    system.release("disk")
    daemon.wait_log("has ended at last")
    assert daemon.stop() == 0
    saved = saved_total(disk, "accepted")
    assert saved == (disk / "shares").read_text().count('"accepted"') >= accepted


@pytest.mark.parametrize("call", ["open", "fstat", "pread", "write", "close"])
def test_a_share_log_that_hangs_holds_up_no_other_file(hashwarp, system, pool, call):
    path = hashwarp.folder / "shares.jsonl"
    system.hang(call, path)
    daemon = hashwarp.start(pool, daemon={"share_log": path})
    system.wait_hung(call)
    accepted = daemon.wait_accepted(3)["shares"]["accepted"]
    assert daemon.stop_in_time() == 0
    assert saved_total(daemon.state_dir, "accepted") >= accepted


def test_with_every_file_hung_it_mines_fails_over_and_restarts_a_gpu(hashwarp, system):
    """The configuration, the socket, the log and the state are all on that disk."""
    FakeGpus(hashwarp)
    with Pool(difficulty=DIFFICULTY) as first, Pool(difficulty=DIFFICULTY) as second:
        daemon = hashwarp.start(first, second, mining={"gpus": "all"})
        worker = daemon.wait_accepted()["devices"][0]["pid"]
        system.hang("disk", daemon.folder)
        daemon.process.send_signal(signal.SIGHUP)
        os.kill(worker, signal.SIGKILL)
        first.stop()
        daemon.wait_status(lambda s: s["devices"][0]["restarts"] and s["state"] == "mining")
        second.wait_accepted(3)
        assert daemon.stop_in_time() == 0


def test_a_reload_that_hangs_ends_when_the_disk_answers(hashwarp, system, pool):
    with Pool() as other:
        daemon = hashwarp.start(pool)
        system.hang("fread", daemon.config)
        daemon.configure(other)
        daemon.process.send_signal(signal.SIGHUP)
        system.wait_hung("fread")
        daemon.wait_accepted(3)
        system.release("fread")
        other.wait_accepted()


@pytest.mark.parametrize("call, part", [
    ("open", "hashwarp.toml"), ("fopen", "report.json"), ("getgrnam", "hashwarp"),
    ("lstat", "control.sock"), ("chmod", "control.sock")])
def test_a_start_that_hangs_can_be_stopped(hashwarp, system, pool, call, part):
    system.hang(call, part)
    daemon = hashwarp.start(pool, arguments=["--report", "report.json"], wait=False)
    system.wait_hung(call)
    assert daemon.stop_in_time() == 0


@pytest.mark.parametrize("name", ["hashwarp.db", "lifetime.json", "shares.jsonl"])
def test_a_fifo_in_place_of_a_stored_file_is_a_warning(hashwarp, pool, name):
    os.mkfifo(hashwarp.folder / name)
    daemon = hashwarp.start(pool, daemon={"state_dir": hashwarp.folder,
                                          "share_log": hashwarp.folder / "shares.jsonl"})
    wait_for(lambda: any("warning" in line and name in line for line in daemon.log.splitlines()))
    daemon.wait_accepted(3)
    assert daemon.stop_in_time() == 0


def test_a_fifo_in_place_of_a_password_file_fails_that_reload_and_not_the_next(hashwarp, pool):
    daemon = hashwarp.start(pool)
    os.mkfifo(hashwarp.folder / "secret")
    daemon.configure({"url": pool.url, "password_file": hashwarp.folder / "secret"})
    done = daemon.command("reload")
    assert done.returncode == 1 and "FIFO" in done.stderr
    daemon.configure(pool)
    assert daemon.command("reload").returncode == 0


def test_a_ca_file_that_hangs_holds_up_no_other_pool(hashwarp, system, pool):
    daemon = hashwarp.start(pool)
    authority = hashwarp.folder / "authority.pem"
    authority.touch()
    system.hang("fread", authority)
    daemon.configure({"url": pool.url.replace("+tcp", "+ssl"), "ca_file": authority}, pool)
    assert daemon.command("reload").returncode == 0
    system.wait_hung("fread")
    pool.drop()
    pool.wait_accepted(3)
    assert daemon.stop_in_time() == 0
