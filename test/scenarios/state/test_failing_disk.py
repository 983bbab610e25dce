"""A disk that refuses writes, and a database that is corrupt, newer or gone."""

import contextlib
import re
import shutil
import sqlite3

import pytest

from support.fake_system import FakeSystem
from support.node import Node
from support.program import wait_for
from support.state import query, saved_total, waiting_blocks
from support.webhook import Receiver

FAILURES = [("pwrite64", "disk is full"), ("fdatasync", "I/O error")]


def storage_problems(status, kind="storage_failed"):
    return [each["cause"] for each in status["problems"] if each["kind"] == kind]


@pytest.mark.parametrize("call, words", FAILURES)
def test_what_the_disk_refuses_is_not_taken_as_saved_and_is_written_later(hashwarp, call, words):
    system = FakeSystem(hashwarp)
    with Node(last_height=0) as node, Receiver(None) as receiver:
        daemon = hashwarp.start(node.table(), notify=[receiver.table(events=["block"])])
        system.fail(call, daemon.state_dir)
        node.last_height = 4
        node.advance()
        daemon.wait_blocks("accepted", "accepted", "accepted")
        assert words in daemon.wait_status(storage_problems)["problems"][0]["cause"]
        assert not query(daemon.state_dir, "SELECT * FROM blocks")
        assert len(daemon.command("blocks").stdout.split("accepted")) == 4
        system.mend(call)
        daemon.wait_status(lambda s: not storage_problems(s))
        assert query(daemon.state_dir, "SELECT state FROM blocks") == [("accepted",)] * 3
        assert query(daemon.state_dir, "SELECT count(*) FROM notices") == [(6,)]
        assert daemon.stop() == 0 and "not saved" not in daemon.log
    assert saved_total(daemon.state_dir, "accepted") == 3


@pytest.mark.parametrize("trouble", ["pwrite64", "fdatasync", "hang"])
def test_a_stop_says_what_was_not_saved_and_logs_a_waiting_block_whole(hashwarp, trouble):
    system = FakeSystem(hashwarp)
    with Node(last_height=0, waiting=100, busy_for=["submitblock"]) as node:
        daemon = hashwarp.start(node.table())
        if trouble == "hang":
            system.hang("pwrite64", daemon.state_dir)
        else:
            system.fail(trouble, daemon.state_dir)
        node.last_height = 2
        node.advance()
        [block] = daemon.wait_blocks("unanswered")
        assert daemon.stop_in_time() == 0
    assert "changes to blocks, totals or notices were not saved" in daemon.log
    assert f"it was not saved that block {block['hash']}, of height 2, is unanswered" in daemon.log
    parts = re.findall(rf"block {block['hash']}, bytes from \d+: (\w+)", daemon.log)
    assert len(parts) > 1 and ["".join(parts)] == node.calls("submitblock")[0]


def test_a_stored_block_is_sent_although_the_disk_is_full(hashwarp):
    system = FakeSystem(hashwarp)
    with Node(last_height=1, busy_for=["submitblock"]) as node:
        daemon = hashwarp.start(node.table())
        [stored] = wait_for(lambda: waiting_blocks(daemon.state_dir))
        daemon.stop()
        system.fail("pwrite64", "hashwarp.db-wal")
        node.busy_for = []
        daemon.start()
        node.wait_accepted(1)
        assert node.accepted[0].hex() == stored


def test_a_corrupt_database_is_set_aside_each_time_and_shown_as_a_problem(hashwarp):
    with Node() as node:
        daemon = hashwarp.start(node.table())
        for number in (1, 2):
            daemon.stop()
            (daemon.state_dir / "hashwarp.db").write_text(damage := f"damage {number}" * 1000)
            done = hashwarp.run("blocks", "--state-dir", daemon.state_dir)
            assert done.returncode == 1 and "not a database" in done.stderr
            daemon.start()
            aside = daemon.state_dir / f"hashwarp.db.corrupt-{number}"
            assert str(aside) in wait_for(
                lambda: storage_problems(daemon.status(), "records_missing"))[0]
            assert aside.read_text() == damage
            wait_for(daemon.listed_blocks)


def test_a_later_release_s_database_is_left_alone(hashwarp):
    (state := hashwarp.folder / "state").mkdir()
    with contextlib.closing(sqlite3.connect(state / "hashwarp.db")) as database:
        database.executescript("PRAGMA user_version = 99; CREATE TABLE novelty (a)")
    before = (state / "hashwarp.db").read_bytes()
    with Node() as node:
        daemon = hashwarp.start(node.table(), daemon={"state_dir": state})
        node.wait_accepted(2)
        assert "a later release" in storage_problems(daemon.status())[0]
        assert daemon.stop() == 0
    assert "a later release" in hashwarp.run("blocks", "--state-dir", state).stderr
    assert {path.name: path.read_bytes() for path in state.iterdir()} == {"hashwarp.db": before}


def test_a_folder_that_is_deleted_gets_the_waiting_block_and_the_totals_back(hashwarp):
    with Node(last_height=1, busy_for=["submitblock"]) as node:
        daemon = hashwarp.start(node.table())
        stored = wait_for(lambda: waiting_blocks(daemon.state_dir))
        daemon.wait_blocks("unanswered")
        daemon.stop()
        daemon.start()
        wait_for(lambda: len(node.calls("submitblock")) > 1)
        hashes = daemon.status()["lifetime"]["hashes"]
        shutil.rmtree(daemon.state_dir)
        daemon.stop()
    assert waiting_blocks(daemon.state_dir) == stored
    assert saved_total(daemon.state_dir, "hashes") >= hashes > 0


def test_on_a_network_file_system_it_uses_no_shared_memory(hashwarp):
    FakeSystem(hashwarp).set(nfs="state")
    with Node(last_height=2) as node:
        daemon = hashwarp.start(node.table())
        daemon.wait_blocks("accepted", "accepted")
        assert daemon.stop() == 0
    assert len(daemon.listed_blocks()) == 2
    assert not list(daemon.state_dir.glob("*-wal")) + list(daemon.state_dir.glob("*-shm"))
