"""Whenever the daemon is killed, its records agree with the node, and every block is told of."""

import json
import random
import re
import signal
import subprocess
import time

from support import chain
from support.block_tree import shown
from support.node import Node
from support.program import BINARY, PATIENCE, wait_for
from support.state import query, waiting_blocks
from support.webhook import Receiver

KILLS, SIBLING_BLOCKS = 15, 40


def hashes_of(node):
    return [shown(chain.sha256d(block[:80])) for block in node.accepted]


def told(receiver, state):
    return {notice["subject"] for notice in receiver.notices() if notice["state"] == state}


def test_kills_at_random_moments_beside_a_second_run_lose_nothing(hashwarp):
    delays, folder = random.Random(21), hashwarp.folder / "hashwarp"
    with Node(bits=0x207fffff, waiting=0) as node, Node(waiting=0, bits=0x1f00ffff) as other, \
            Receiver() as receiver:
        daemon = hashwarp.start(node.table(name="home"), daemon={"state_dir": folder},
                                notify=[receiver.table(events=["block"])])
        daemon.state_dir = folder
        with subprocess.Popen(
                [BINARY, "run", "-o", other.url, "--coinbase-addr", other.address, "-d", "none",
                 "-t", "1", "--pool-name", "other", "--stop-after-blocks", str(SIBLING_BLOCKS),
                 "--report", "-"], env=hashwarp.env, stdout=subprocess.PIPE) as sibling:
            try:
                other.wait_accepted(1)
                for _ in range(KILLS):
                    node.wait_accepted(len(node.accepted) + 1)
                    time.sleep(delays.uniform(0, 0.04))
                    daemon.stop(signal.SIGKILL)
                    daemon.start()
                assert json.loads(sibling.communicate(timeout=PATIENCE)[0])["exit_status"] == 0
            finally:
                sibling.kill()
        node.last_height = node.height
        wait_for(lambda: node.height > node.last_height)
        # A block waits only 0.1 s for the disk, and a busy machine may take longer to save it.
        hurried = set(re.findall(r"block (\w+) is sent before the disk", daemon.log))
        assert len(hurried) < len(node.accepted) / 2
        wait_for(lambda: told(receiver, "accepted") >= set(hashes_of(node)) - hurried, "notices")
        assert daemon.stop() == 0
        daemon.start()
        status = daemon.status()
    assert not node.refused and not other.refused and len(other.accepted) == SIBLING_BLOCKS
    blocks = daemon.listed_blocks()
    ours = [block["hash"] for block in blocks if block["source"] == "home"]
    assert ours == [each for each in hashes_of(node) if each in ours or each not in hurried]
    assert [block["hash"] for block in blocks if block["source"] == "other"] == hashes_of(other)
    assert {block["state"] for block in blocks} <= {"accepted", "confirmed"}
    assert told(receiver, "found") >= set(ours) - hurried
    assert told(receiver, "accepted") <= set(hashes_of(node))
    # A kill can come between a block's finding and its saving. Such a block has never been sent.
    assert all(daemon.log.count(each) <= 1 for each in told(receiver, "found") - {*hashes_of(node)})
    [total] = status["totals"]
    assert total["blocks"] == status["lifetime"]["blocks"] == len(blocks)
    assert total["confirmed_units"] + total["maturing_units"] == len(blocks) * Node.reward
    assert query(folder, "PRAGMA integrity_check") == [("ok",)]


def test_a_run_without_the_node_does_not_keep_a_waiting_block_from_one_that_has_it(hashwarp):
    folder = hashwarp.folder / "hashwarp"
    with Node(last_height=1, busy_for=["submitblock"]) as node:
        daemon = hashwarp.start(node.table(), daemon={"state_dir": folder})
        [stored] = wait_for(lambda: waiting_blocks(folder))
        daemon.stop(signal.SIGKILL)
        with subprocess.Popen([BINARY, "run", "-o", "127.0.0.1:1", "-u", "me", "-d", "none", "-t",
                               "1"], env=hashwarp.env, stderr=subprocess.DEVNULL) as bystander:
            try:
                wait_for(lambda: query(folder, "SELECT * FROM blocks WHERE reason LIKE '%a node%'"))
                node.busy_for = []
                assert hashwarp.run("-o", node.url, "--coinbase-addr", node.address, "-d", "none",
                                    "-t", 1, "--stop-after-blocks", 1).returncode == 0
            finally:
                bystander.kill()
    assert [block.hex() for block in node.accepted] == [stored]
