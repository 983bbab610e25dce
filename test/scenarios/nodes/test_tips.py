"""Following a node's tip, at little cost to the node."""

import json
import time

import pytest

from support.node import Node, reload_and_restart
from support.program import wait_for
from support.state import waiting_blocks


def wait_height(daemon, height):
    # A tip that was missed would still be seen at the next refresh of the template, after 20 s.
    daemon.wait_status(lambda s: (s["pools"][0]["payout"] or {}).get("height") == height,
                       timeout=12)


@pytest.mark.parametrize("unknown", [[], ["getbestblockhash"]], ids=str)
def test_a_new_tip_and_a_step_back_are_followed(hashwarp, unknown):
    with Node(last_height=0, unknown=unknown) as node:
        daemon = hashwarp.start(node.table())
        daemon.wait_status(lambda s: s["hashes"])
        node.advance(5)
        wait_height(daemon, 6)
        node.invalidate(node.best[4])
        wait_height(daemon, 4)


def test_a_node_with_four_threads_and_a_still_tip_outlasts_reloads_and_restarts(hashwarp):
    with Node(last_height=0, threads=4) as node:
        daemon = hashwarp.start(node.table())
        reload_and_restart(daemon, node, 10)
        daemon.stop()
        assert all(node.free_threads.acquire(timeout=10) for _ in range(4))
        assert "longpollid" not in json.dumps(node.requests)


def test_a_still_tip_costs_the_node_only_cheap_calls(hashwarp):
    with Node(last_height=0) as node:
        hashwarp.start(node.table()).wait_status(lambda s: s["hashes"])
        started, first = time.monotonic(), len(node.requests)
        wait_for(lambda: len(node.requests) >= first + 8)
        methods = [each["method"] for each in node.requests[first:first + 8]]
        assert methods.count("getbestblockhash") >= 7 and time.monotonic() - started > 1


def test_one_block_is_found_for_each_tip_across_reloads_and_outages(hashwarp):
    with Node(bits=0x207fffff, waiting=0) as node:
        daemon = hashwarp.start(node.table())
        for turn in range(4):
            node.wait_accepted(len(node.accepted) + 2)
            node.busy_for = ["submitblock"]
            logins = wait_for(lambda: waiting_blocks(daemon.state_dir)
                              and daemon.log.count("logged in"))
            daemon.configure(node.table(coinbase_tag=f"turn {turn}"))
            daemon.command("reload")
            wait_for(lambda: daemon.log.count("logged in") > logins)
            node.busy_for = []
        node.wait_accepted(len(node.accepted) + 2)
        assert not node.refused
