"""Runs from a command line alone: side by side, and against a node whose cookie is not named."""

import fcntl
import json
import os
import signal
import subprocess
import threading

import pytest

from support.node import Node
from support.program import BINARY, PATIENCE, to_toml, wait_for
from support.state import saved_total
from support.v1_pool import Pool


class Run:
    def __init__(self, hashwarp, name, *arguments):
        self.log_file = hashwarp.folder / f"{name}.log"
        with self.log_file.open("w") as log:
            self.process = subprocess.Popen(
                [BINARY, "run", *map(str, arguments), "-d", "none", "-t", "1"], env=hashwarp.env,
                stdout=subprocess.PIPE, stderr=log)

    def wait_log(self, text):
        wait_for(lambda: text in self.log_file.read_text(), f"{text!r} in the log")

    def report(self):
        return json.loads(self.process.communicate(timeout=PATIENCE)[0])


@pytest.fixture
def start(hashwarp):
    runs = []

    def start(*arguments):
        runs.append(Run(hashwarp, len(runs), *arguments))
        return runs[-1]

    yield start
    for run in runs:
        run.process.terminate()
        run.process.communicate()
        print(run.log_file.read_text()[-3000:])


def found_by_status(hashwarp):
    return json.loads(hashwarp.run("status", "--json").stdout)["pid"]


def test_runs_that_start_together_each_have_a_socket_and_add_to_the_totals(hashwarp, start):
    with Pool() as pool:
        runs = [start("-o", pool.url, "-u", "me", "--strict", "--shares", 5, "--report", "-")
                for _ in range(4)]
        reports = [run.report() for run in runs]
    assert [report["exit_status"] for report in reports] == [0] * 4
    assert saved_total(hashwarp.folder / "hashwarp", "accepted") == sum(
        report["shares"]["accepted"] for report in reports)
    assert not any("state:" in run.log_file.read_text() for run in runs)


def test_status_finds_the_first_run_and_then_the_one_that_is_left(hashwarp, start):
    with Pool(silent=True) as pool:
        runs = []
        for socket in ("control.sock", "control.sock.2", "control.sock.3"):
            runs.append(start("-o", pool.url, "-u", "me"))
            runs[-1].wait_log(f"/{socket}\n")
        for run, how in zip(runs, (signal.SIGTERM, signal.SIGKILL, signal.SIGTERM)):
            assert found_by_status(hashwarp) == run.process.pid
            run.process.send_signal(how)
            run.process.wait()
        assert "no daemon answers" in hashwarp.run("status").stderr


@pytest.fixture
def mine(start):
    return lambda node, blocks: start("-o", node.url, "--coinbase-addr", node.address,
                                      "--stop-after-blocks", blocks, "--report", "-")


def listed_states(hashwarp):
    blocks = json.loads(hashwarp.run("blocks", "--json").stdout)["blocks"]
    return [block["state"] for block in blocks]


def test_each_run_s_blocks_are_listed_and_counted_by_a_later_run(hashwarp, mine):
    with Node() as first, Node() as second:
        assert [run.report()["blocks"] for run in (mine(first, 3), mine(second, 4))] == [3, 4]
        assert listed_states(hashwarp) == ["accepted"] * 7
        assert mine(second, 1).report()["lifetime"]["blocks"] == 8
        assert listed_states(hashwarp) == ["accepted"] * 8


class SlowNode(Node):
    """It gives no verdict on a block until `answers` is set, and then loses the first."""

    def __init__(self):
        super().__init__()
        self.answers = threading.Event()

    def reply_to(self, call, path):
        if call["method"] == "submitblock" and not self.answers.is_set():
            self.answers.wait(PATIENCE)
            return {"result": None, "error": {"code": -1, "message": "lost"}, "id": call["id"]}
        return super().reply_to(call, path)


def test_a_block_on_its_way_is_left_to_its_run_while_that_lives(hashwarp, mine):
    with SlowNode() as slow, Node() as other:
        finder = mine(slow, 1)
        wait_for(lambda: listed_states(hashwarp) == ["submitted"])
        sibling = mine(other, 2)
        assert sibling.report()["blocks"] == 2 and "stored" not in sibling.log_file.read_text()
        assert slow.calls("submitblock")[0] not in other.calls("submitblock")
        finder.process.kill()
        finder.process.wait()
        slow.answers.set()
        mine(slow, 1).report()
        assert slow.accepted[0].hex() == slow.calls("submitblock")[0][0]


def test_a_one_off_runs_beside_the_user_s_daemon_but_a_second_daemon_does_not(hashwarp, start):
    with Pool() as pool:
        (path := hashwarp.folder / "own.toml").write_text(
            to_toml({"pool": [{"url": pool.url, "user": "me"}]}))
        daemon = start("-c", path)
        daemon.wait_log("has started")
        assert start("-o", pool.url, "-u", "me", "--shares", 1).process.wait(PATIENCE) == 0
        assert found_by_status(hashwarp) == daemon.process.pid
        assert start("-c", path).process.wait(PATIENCE) == 1


@pytest.mark.parametrize("flag", ["--state-dir", "--socket"])
def test_a_named_folder_or_socket_still_takes_one_run(hashwarp, start, flag):
    with Pool(silent=True) as pool:
        line = ["-o", pool.url, "-u", "me", flag, hashwarp.folder / "named"]
        start(*line).wait_log("has started")
        second = start(*line)
        assert second.process.wait(PATIENCE) == 1 and "another" in second.log_file.read_text()


def test_a_folder_that_another_user_s_daemon_holds_is_refused(hashwarp, start):
    if os.geteuid():
        pytest.skip("needs root")
    (folder := hashwarp.folder / "hashwarp").mkdir()
    os.chown(folder, 65534, 65534)
    fcntl.flock(held := os.open(folder, os.O_RDONLY), fcntl.LOCK_EX)
    with Pool(silent=True) as pool:
        assert start("-o", pool.url, "-u", "me").process.wait(PATIENCE) == 1
    os.close(held)
    assert not (folder / "hashwarp.db").exists()


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_cookie_in_its_usual_place_is_found_once_it_is_there(hashwarp, start, host):
    with Node() as node:
        run = start("-o", f"http://{host}:{node.port}", "--coinbase-addr", node.address)
        run.wait_log("no cookie in a usual place")
        assert not node.requests
        (cookie := hashwarp.folder / ".bitcoin/regtest/.cookie").parent.mkdir(parents=True)
        (hashwarp.folder / ".bitcoin/bitcoin.conf").write_text(f"[regtest]\nrpcport={node.port}\n")
        for node.login in (b"__cookie__:hunter1", b"__cookie__:hunter2"):
            cookie.write_bytes(node.login)
            node.wait_accepted(len(node.accepted) + 3)
        assert str(cookie) in run.log_file.read_text() and "hunter" not in run.log_file.read_text()


@pytest.mark.parametrize("pool, is_valid", [
    ({"url": "http://[::1]:8332"}, True), ({"url": "http://127.0.0.2:8332"}, True),
    ({"url": "http://node.example:8332"}, False), ({"url": "http://127.0.0.1.example:8332"}, False),
    ({"url": "http://127.0.0.1:8332", "proxy": "127.0.0.1:9050"}, False),
    ({"url": "http://127.0.0.1:8332", "password": "x"}, False), ({"url": "127.0.0.1:3333"}, False)])
def test_only_a_node_on_this_machine_may_go_without_a_log_in(hashwarp, pool, is_valid):
    (path := hashwarp.folder / "own.toml").write_text(to_toml({"pool": [pool]}))
    done = hashwarp.run("check", "-c", path)
    assert (done.returncode == 0, "user is missing" in done.stderr) == (is_valid, not is_valid)
