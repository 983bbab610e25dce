"""Whenever the daemon is killed, its records agree with the node, and every block is told of."""

import json
import random
import signal
import subprocess
import time

from support import chain
from support.block_tree import shown
from support.node import Node
from support.program import BINARY, PATIENCE, wait_for
from support.state import query
from support.webhook import Receiver

KILLS, SIBLING_BLOCKS = 15, 40


def hashes_of(node):
    return [shown(chain.sha256d(block[:80])) for block in node.accepted]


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
        wait_for(lambda: {notice["subject"] for notice in receiver.notices()
                          if notice["state"] == "accepted"} == set(hashes_of(node)), "the notices")
        assert daemon.stop() == 0
        daemon.start()
        status = daemon.status()
    assert not node.refused and not other.refused and len(other.accepted) == SIBLING_BLOCKS
    blocks = daemon.listed_blocks()
    for name, each in {"home": node, "other": other}.items():
        assert [block["hash"] for block in blocks if block["source"] == name] == hashes_of(each)
    assert {block["state"] for block in blocks} <= {"accepted", "confirmed"}
    assert {notice["subject"] for notice in receiver.notices()
            if notice["state"] == "found"} == set(hashes_of(node))
    [total] = status["totals"]
    assert total["blocks"] == status["lifetime"]["blocks"] == len(blocks)
    assert total["confirmed_units"] + total["maturing_units"] == len(blocks) * Node.reward
    assert query(folder, "PRAGMA integrity_check") == [("ok",)]
