"""A state folder of format 1 or 2 opens whole, whatever happens during its import.

Release 0.1.0 wrote fixtures/state-format-1-mined. Of a node's blocks, three were accepted, two
rejected and one stale, and one was waiting at the stop. A pool accepted one more.
"""

import contextlib
import json
import shutil
import signal
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.block_tree import parse_hash
from support.fake_system import FakeSystem
from support.node import Node
from support.program import ROOT, wait_for
from support.state import query, saved_total, waiting_blocks, write_old_history
from support.webhook import Receiver

FIXTURES = ROOT / "test/fixtures"
# The end of each hash, oldest first, with its source and its state.
BLOCKS = [("c46e", "home", "accepted"), ("1871", "home", "accepted"), ("a08d", "home", "rejected"),
          ("4033", "home", "rejected"), ("011b", "home", "stale"), ("f5ad", "home", "accepted"),
          ("66a7", "pool", "accepted"), ("009d", "home", "unanswered")]


@pytest.fixture
def state(hashwarp):
    return shutil.copytree(FIXTURES / "state-format-1-mined", hashwarp.folder / "state")


def listed(hashwarp, state):
    done = hashwarp.run("blocks", "--json", "--state-dir", state)
    assert done.returncode == 0 and not done.stderr
    return {each["hash"][-4:]: each for each in json.loads(done.stdout)["blocks"]}


def contents(folder):
    return {path.relative_to(folder): path.read_bytes()
            for path in folder.rglob("*") if path.is_file()}


def test_they_are_listed_and_left_as_they_are(hashwarp, state):
    blocks = listed(hashwarp, state)
    assert {(end, each["source"]) for end, each in blocks.items()} == {row[:2] for row in BLOCKS}
    assert all(blocks[end]["state"] == was for end, _, was in BLOCKS[:-1])
    assert [end for end, each in blocks.items() if each["waiting"]] == ["009d"]
    assert (blocks["009d"]["height"], blocks["009d"]["reward_units"]) == (4, Node.reward)
    assert int(blocks["c46e"]["time"]) == 1798275630
    assert contents(state) == contents(FIXTURES / "state-format-1-mined")


def test_their_node_gets_the_one_that_waited_and_tells_the_heights_of_the_rest(hashwarp, state):
    ours = {end: parse_hash(each["hash"]) for end, each in listed(hashwarp, state).items()}
    with Node(last_height=0, waiting=1, bits=0x1f00ffff) as node:
        node.checks = lambda block: {}  # The blocks' times may lie ahead of this machine's clock.
        with node.changed:
            for end in ("c46e", "1871", "f5ad"):
                node.attach(ours[end], node.tip)
        daemon = hashwarp.start(node.table(name="home"), daemon={"state_dir": state})
        daemon.wait_status(lambda s: s["lifetime"]["blocks"] == 5)
        wait_for(lambda: listed(hashwarp, state)["c46e"]["confirmations"] == 4)
        daemon.stop()
        assert node.tip == ours["009d"] and len(node.calls("submitblock")) == 1
    blocks = listed(hashwarp, state)
    assert all(blocks[end]["state"] == was for end, _, was in BLOCKS[:-1]) and len(blocks) == 8
    assert [blocks[end]["height"] for end in ("c46e", "1871", "f5ad", "009d")] == [1, 2, 3, 4]
    assert {str(path).replace(".imported-1", ""): data for path, data in contents(state).items()
            if ".imported-1" in str(path)} == {
        str(path): data for path, data in contents(FIXTURES / "state-format-1-mined").items()}
    for end in ("a08d", "4033", "011b"):
        assert hashwarp.run("blocks", "--state-dir", state, "--hex", blocks[end]["hash"]).stdout


def test_a_total_that_counts_blocks_without_a_line_is_kept_across_restarts(hashwarp):
    state = shutil.copytree(FIXTURES / "state-format-1", hashwarp.folder / "state")
    with Node(last_height=1, genesis="11" * 32) as node:
        daemon = hashwarp.start(node.table(), daemon={"state_dir": state})
        daemon.wait_status(lambda s: s["blocks"] == 1 and s["lifetime"]["blocks"] == 3)
        daemon.stop()
        daemon.start()
        assert daemon.wait_status(lambda s: s["hashes"])["lifetime"]["blocks"] == 3


def test_the_records_of_format_2_are_listed_before_and_after_their_import(hashwarp):
    state = shutil.copytree(FIXTURES / "state-format-2", hashwarp.folder / "state")
    before = listed(hashwarp, state)
    keys = ("height", "state", "confirmations", "reward_units", "coin", "source", "waiting")
    assert [tuple(each[key] for key in keys) for each in before.values()] == [
        (1, "confirmed", 63, 49990000, "PPC", "home", False),
        (2, "orphaned", None, 49990000, "PPC", "home", False),
        (65, "unanswered", None, 49990000, "PPC", "home", True)]
    daemon = hashwarp.start({"url": "127.0.0.1:1"}, daemon={"state_dir": state})
    lifetime = daemon.status()["lifetime"]
    assert (lifetime["hashes"], lifetime["accepted"], lifetime["blocks"]) == (16445440, 2, 1)
    daemon.stop()
    assert [each | {"reason": ""} for each in listed(hashwarp, state).values()] == [
        each | {"reason": ""} for each in before.values()]


def test_waiting_notices_are_imported_and_delivered(hashwarp):
    (state := hashwarp.folder / "state").mkdir()
    notice = {"format": 1, "event": "block", "state": "accepted", "text": "an old notice"}
    (state / "notices.json").write_text(json.dumps({"format": 1, "webhooks": {"0" * 32: [notice]}}))
    with Receiver() as receiver:
        hashwarp.start({"url": "127.0.0.1:1"}, daemon={"state_dir": state},
                       notify=[receiver.table()])
        assert receiver.wait_notice(event="block") == notice


def test_what_is_corrupt_costs_no_other_record_and_a_whole_temporary_file_counts(hashwarp, state):
    waiting = next(state.glob("blocks/*.json"))
    waiting.rename(f"{waiting}.tmp-abcdef")
    (state / "blocks/0-cut.json").write_text('{"format": 1')
    (state / "lifetime.json").write_text("{damaged")
    (state / "blocks.jsonl").write_text('{"form\n' + (state / "blocks.jsonl").read_text())
    daemon = hashwarp.start({"url": "127.0.0.1:1"}, daemon={"state_dir": state})
    assert any("is corrupt" in each["cause"] for each in daemon.status()["problems"])
    blocks = listed(hashwarp, state)
    assert len(blocks) == 8 and blocks["009d"]["waiting"]
    assert (state / "lifetime.json.imported-1").read_text() == "{damaged"


def test_a_file_that_cannot_be_read_leaves_all_of_them_for_the_next_start(hashwarp, state):
    (state / "blocks/0-unreadable.json").mkdir()
    daemon = hashwarp.start({"url": "127.0.0.1:1"}, daemon={"state_dir": state})
    daemon.wait_log("are not imported: cannot read")
    daemon.stop()
    assert not query(state, "SELECT * FROM blocks") and not list(state.glob("*.imported-*"))
    (state / "blocks/0-unreadable.json").rmdir()
    daemon.start()
    assert len(query(state, "SELECT * FROM blocks")) == 8


def test_a_node_s_own_folder_of_blocks_is_never_renamed(hashwarp, state):
    (state / "blocks/blk00000.dat").touch()
    hashwarp.start({"url": "127.0.0.1:1"}, daemon={"state_dir": state}).stop()
    assert (state / "blocks/blk00000.dat").exists() and len(listed(hashwarp, state)) == 8


@pytest.mark.parametrize("call, part", [("fread", "lifetime.json"), ("rename", "blocks.jsonl"),
                                        ("rename", "lifetime.json")])
def test_a_kill_during_the_import_loses_nothing_and_counts_nothing_twice(hashwarp, state, call,
                                                                         part):
    before, system = listed(hashwarp, state), FakeSystem(hashwarp)
    system.hang(call, part)
    daemon = hashwarp.start({"url": "127.0.0.1:1"}, daemon={"state_dir": state}, wait=False)
    system.wait_hung(call)
    daemon.stop(signal.SIGKILL)
    system.release(call)
    assert listed(hashwarp, state) == before
    daemon.start()
    daemon.stop()
    assert list(listed(hashwarp, state)) == list(before) and saved_total(state, "accepted") == 4
    assert len(list(state.glob("*.imported-1"))) == 3 and not (state / "lifetime.json").exists()


def test_a_block_that_is_found_while_the_import_hangs_is_kept(hashwarp, state):
    system = FakeSystem(hashwarp)
    system.hang("fread", "lifetime.json")
    with Node(last_height=1, genesis="11" * 32) as node:
        daemon = hashwarp.start(node.table(), daemon={"state_dir": state})
        daemon.wait_blocks("accepted")
        assert "the folder is being upgraded" in daemon.log and "stood still" not in daemon.log
        system.release("fread")
        daemon.wait_status(lambda s: s["lifetime"]["blocks"] == 5)
        assert daemon.stop() == 0
    assert len(listed(hashwarp, state)) == 9


def test_a_stop_during_a_long_import_keeps_an_unsent_block_and_the_history(hashwarp):
    write_old_history(state := hashwarp.folder / "state", 4000, source="former")
    system = FakeSystem(hashwarp)
    system.hang("open", "blocks.jsonl")
    with Node(last_height=1, genesis="11" * 32, busy_for=["submitblock"]) as node:
        daemon = hashwarp.start(node.table(), daemon={"state_dir": state})
        daemon.wait_blocks("unanswered")
        system.release("open")
        assert daemon.stop() == 0
        assert waiting_blocks(state) == node.calls("submitblock")[0]
        node.busy_for = []
        daemon.start()
        daemon.wait_status(lambda s: s["lifetime"]["blocks"] == 4001)


def test_short_runs_that_start_together_on_a_long_history_record_all_their_blocks(hashwarp):
    write_old_history(state := hashwarp.folder / "hashwarp", 5000)
    with Node() as first, Node() as second, ThreadPoolExecutor() as runs:
        for done in runs.map(lambda node: hashwarp.run(
                "-o", node.url, "--coinbase-addr", node.address, "--pool-name", node.port,
                "-d", "none", "-t", 1, "--stop-after-blocks", 3), (first, second)):
            assert done.returncode == 0 and "warning" not in done.stderr
    assert query(state, "SELECT state, count(*) FROM blocks GROUP BY state") == [
        ("accepted", 6), ("confirmed", 5000)]
    assert saved_total(state, "accepted") == 5006


def test_a_run_that_loses_the_race_to_make_the_tables_waits_out_the_winner_s_import(hashwarp):
    """The test plays the winner, which takes the lock again as soon as it has made the tables."""
    write_old_history(state := hashwarp.folder / "hashwarp", 10)
    with Node() as node, ThreadPoolExecutor() as runs, contextlib.closing(
            sqlite3.connect(state / "hashwarp.db", isolation_level=None)) as winner:
        winner.executescript("PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; PRAGMA user_version = 3;"
                             + (ROOT / "daemon/base/database/schema.sql").read_text())
        run = runs.submit(hashwarp.run, "-o", node.url, "--coinbase-addr", node.address,
                          "-d", "none", "-t", 1, "--stop-after-blocks", 1)
        time.sleep(1)
        winner.execute("COMMIT")
        winner.execute("BEGIN IMMEDIATE")
        time.sleep(3)  # longer than a run waits for an ordinary commit
        winner.execute("ROLLBACK")
        assert run.result().returncode == 0 and "warning" not in run.result().stderr
    assert saved_total(state, "accepted") == 11
