"""Control for test networks: `block_interval`, `max_difficulty` and `--stop-after-blocks`."""

import time

import pytest

from support.node import Node, NodeWithMempool
from support.program import wait_for
from support.serialization import Block
from support.signet import Signet

AT_ONCE = 0x207fffff  # regtest's bits, which half of all hashes meet


@pytest.mark.parametrize("count, threads", [(1, 1), (25, 2)])
def test_stop_after_blocks_leaves_the_chain_exactly_that_much_higher(hashwarp, count, threads):
    with Node(bits=AT_ONCE) as node:
        daemon = hashwarp.start(node.table(), arguments=["--stop-after-blocks", count], wait=False,
                                mining={"cpu_threads": threads})
        assert daemon.wait() == 0
        assert node.height == 1 + count and len(node.calls("submitblock")) == count
        assert [each["state"] for each in daemon.listed_blocks()] == ["accepted"] * count
        assert f"{count} accepted, 0 rejected, 0 stale" in daemon.log


def test_a_block_that_is_not_accepted_does_not_count_towards_the_goal(hashwarp):
    with Node(bits=AT_ONCE) as node:
        node.is_parked = lambda block: not node.refused
        daemon = hashwarp.start(node.table(), arguments=["--stop-after-blocks", 2], wait=False)
        assert daemon.wait() == 0 and len(node.accepted) == 2 and node.refused == ["parked"]


def test_block_interval_is_the_least_time_between_blocks_and_is_no_fault(hashwarp):
    with Node(bits=AT_ONCE) as node:
        started = time.monotonic()
        daemon = hashwarp.start(node.table(block_interval=2), mining={"job_timeout": 1})
        node.wait_accepted(3)
        assert time.monotonic() - started >= 3  # block times are in whole seconds
        assert "warning" not in daemon.log and daemon.log.count("logged in") == 1


def test_a_run_that_begins_with_a_rest_shows_the_next_block_and_when_it_is_due(hashwarp):
    with Node(bits=AT_ONCE, height=8, tip_age=100) as node:
        daemon = hashwarp.start(node.table(block_interval=600))
        pool = daemon.wait_status(lambda s: s["pools"][0]["state"] == "resting")["pools"][0]
        assert pool["payout"]["height"] == 8 and pool["block_interval"] == 600
        assert pool["rest_until"] == pytest.approx(node.times[node.tip] + 600, abs=2)
        node.advance()
        daemon.wait_status(lambda s: s["pools"][0]["payout"]["height"] == 9)


def mine_one(hashwarp, node):
    done = hashwarp.run("-t", 1, "-o", node.url, "--coinbase-addr", node.address,
                        "--stop-after-blocks", 1)
    assert done.returncode == 0, done.stderr
    return Block(node.accepted[-1]).transactions[1:]


def test_each_run_confirms_what_was_sent_before_it_though_the_node_s_clock_stands(hashwarp):
    with NodeWithMempool(bits=AT_ONCE, mock_time=int(time.time())) as node:
        for _ in range(3):
            sent = node.send()
            assert mine_one(hashwarp, node) == [sent]


def test_a_run_outwaits_the_template_that_the_node_made_for_another_caller(hashwarp):
    with NodeWithMempool(bits=AT_ONCE) as node:
        node.kept = (node.tip, node.now() - 4, [])
        sent = node.send()
        assert mine_one(hashwarp, node) == [sent]


class BusyNode(NodeWithMempool):
    """Someone sends a transaction each time that it is asked for its tip."""

    owed = ()  # for each accepted block, the mempool when its template was last asked for

    def rpc_getbestblockhash(self):
        self.send()
        return super().rpc_getbestblockhash()

    def template(self):
        self.owed = (*self.owed[:self.height - 1], list(self.mempool))
        return super().template()


def test_a_paced_block_confirms_what_was_sent_during_the_rest_before_it(hashwarp):
    with BusyNode(bits=AT_ONCE, mock_time=int(time.time())) as node:
        hashwarp.start(node.table(block_interval=1))
        node.wait_accepted(3)
        mined = [Block(block).transactions[1:] for block in node.accepted[1:3]]
        assert all(mined) and mined == list(node.owed[1:3])


def test_max_difficulty_goes_before_block_interval_and_keeps_to_the_node_s_clock(hashwarp):
    # The difficulty is half of the limit, so blocks may come twice as fast as usual.
    with Signet(bits=0x1e0377ae, mock_time=1_700_000_000, last_height=1) as node:
        daemon = hashwarp.start(node.table(block_interval=1, max_difficulty=0.002253),
                                mining={"job_timeout": 1})
        node.mock_time += 300
        templates = len(node.calls("getblocktemplate"))
        wait_for(lambda: len(node.calls("getblocktemplate")) > templates + 3)
        status = daemon.status()
        assert status["pools"][0]["block_interval"] == 301 and not status["hashes"]
        node.mock_time += 1
        node.wait_accepted(1)
        assert Block(node.accepted[0]).time == 1_700_000_301 and not daemon.status()["problems"]


def test_status_and_doctor_say_where_a_signet_s_pace_will_take_its_difficulty(hashwarp):
    with Signet(bits=0x1e0377ae, height=3000, waiting=0) as node:
        daemon = hashwarp.start(node.table(block_interval=30))
        status = daemon.wait_status(lambda s: s["problems"])
        forecast = status["pools"][0]["difficulty_forecast"]
        assert forecast["difficulty"] > 0.01 and 86400 < forecast["seconds"] < 60 * 86400
        shown = daemon.command("status")
        daemon.stop()
        for done in (shown, hashwarp.run("doctor", "--config", daemon.config)):
            assert "will rise from 0.001127 to" in done.stdout and "max_difficulty" in done.stdout
