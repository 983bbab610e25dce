"""A node that is loading, reindexing or catching up gets no block, and gives no verdict."""

import contextlib

import pytest

from support.node import Node
from support.program import wait_for

AT_ONCE = 0x207fffff  # regtest's bits, which half of all hashes meet


def wait_reason(daemon, words):
    return daemon.wait_status(lambda s: words in s["pools"][0]["reason"])


@pytest.mark.parametrize("settings, words", [
    ({"is_loading": True}, "still loading"),
    ({"height": 51, "headers_ahead": 150}, "catching up, and has reached block 50 of 200 (25%)"),
    ({"headers_ahead": 1, "unknown": ["getmempoolinfo"]}, "block 0 of 1"),
    ({"is_loading": True, "unknown": ["getblockchaininfo"]}, "still loading")])
def test_mining_waits_until_the_node_has_caught_up(hashwarp, settings, words):
    with Node(bits=AT_ONCE, **settings) as node:
        daemon = hashwarp.start(node.table())
        assert not wait_reason(daemon, words)["hashes"] and not node.calls("getblocktemplate")
        node.is_loading, node.headers_ahead = False, 0
        node.wait_accepted(1)


def test_the_header_of_a_block_that_is_on_its_way_does_not_stop_mining(hashwarp):
    with Node(bits=AT_ONCE, height=50, headers_ahead=1) as node:
        daemon = hashwarp.start(node.table())
        node.wait_accepted(1)
        assert "is down" not in daemon.log


class SuddenNode(Node):
    """Begins a reindex just before it answers the method `trigger`."""

    trigger = reindex = None  # the second is the ExitStack that ends the reindex

    def reply_to(self, call, path):
        if call["method"] == self.trigger:
            self.trigger = None
            self.reindex.enter_context(self.reindexing(1))
        return super().reply_to(call, path)


@pytest.mark.parametrize("method", ["getbestblockhash", "getblockchaininfo", "getblocktemplate"])
def test_a_reindex_that_begins_between_two_calls_orphans_nothing_and_is_not_mined_on(
        hashwarp, method):
    with SuddenNode(bits=AT_ONCE, last_height=4) as node:
        daemon = hashwarp.start(node.table(), mining={"job_timeout": 3})
        daemon.wait_status(lambda s: 4 in [each["confirmations"] for each in s["found_blocks"]])
        # By the next template, the daemon has finished asking about its blocks.
        templates = len(node.calls("getblocktemplate"))
        wait_for(lambda: len(node.calls("getblocktemplate")) > templates + 1)
        with contextlib.ExitStack() as node.reindex:
            node.trigger = method
            wait_reason(daemon, "reindexing or loading blocks, and has reached block 1 of 4")
        daemon.wait_status(lambda s: s["pools"][0]["up"])
        daemon.wait_blocks(*["accepted"] * 4)
        assert len(node.calls("submitblock")) == 4 and "orphaned" not in daemon.log


def test_a_waiting_block_is_held_back_until_the_reindex_is_over(hashwarp):
    with Node(bits=AT_ONCE, last_height=4, busy_for=["submitblock"]) as node:
        node.advance(3)
        daemon = hashwarp.start(node.table())
        wait_for(lambda: node.calls("submitblock"))
        daemon.stop()
        node.requests, node.busy_for = [], []
        with node.reindexing(1):
            daemon.start()
            daemon.wait_status(lambda s: s["pools"][0]["failures"] >= 3)
            assert not node.calls("submitblock")
        daemon.wait_blocks("accepted")
