"""A real node is never harmed, and what its operator does to its chain is followed."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.node import reload_and_restart
from support.program import wait_for
from support.real_nodes import KINDS, OP_TRUE, RealBtcd, RealNode, Relay


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind is not RealBtcd])
def test_four_threads_and_a_still_tip_outlast_reloads_and_restarts(hashwarp, kind):
    with kind(hashwarp.folder, "-rpcthreads=4") as node, Relay(node=node, threads=64) as relay:
        node.generate(1)
        daemon = hashwarp.start(relay.table())
        reload_and_restart(daemon, relay, 20)
        # While three threads wait, only a fourth that is free can answer.
        with ThreadPoolExecutor(3) as others:
            waits = [others.submit(node.call, "waitfornewblock", 40_000) for _ in range(3)]
            hashes = daemon.status()["hashes"]
            daemon.wait_status(lambda s: s["hashes"] > hashes + 10**7)
            assert node.height and not any(each.done() for each in waits)
            node.generate(1)
        assert "longpollid" not in json.dumps(relay.requests)


@pytest.mark.parametrize("kind", KINDS)
def test_after_invalidateblock_ours_is_orphaned_and_after_reconsiderblock_accepted(hashwarp, kind):
    with kind(hashwarp.folder) as node, Relay(node=node) as relay:
        node.generate(1)
        daemon = hashwarp.start(node.table(node.address_of(OP_TRUE)), wait=False,
                                arguments=["--stop-after-blocks", 1])
        assert daemon.wait() == 0
        daemon.configure(relay.table())
        daemon.start()
        ours = daemon.wait_blocks("accepted")[0]
        node.call("invalidateblock", ours["hash"])
        daemon.wait_blocks("orphaned")
        daemon.wait_status(lambda s: s["pools"][0]["payout"]["height"] == ours["height"])
        node.call("reconsiderblock", ours["hash"])
        daemon.wait_blocks("accepted")


@pytest.mark.parametrize("option", ["-reindex", "-reindex-chainstate"])
def test_a_node_that_reindexes_while_we_mine_keeps_its_chain_and_our_blocks(hashwarp, option):
    with RealNode(hashwarp.folder) as node:
        for _ in range(15):
            node.generate(100)
        daemon = hashwarp.start(node.table(node.address_of(OP_TRUE), block_interval=1))
        wait_for(lambda: node.height >= 1503)
        height = node.height
        kept = node.call("getblockhash", height)
        node.stop()
        node.options = (option,)
        node.start()
        daemon.wait_status(lambda s: "loading" in s["pools"][0]["reason"])
        wait_for(lambda: node.height >= height + 2)
        daemon.stop()
        assert node.call("getblockhash", height) == kept and node.call("verifychain", 4, 0)
        assert len(node.call("getchaintips")) == 1 and "orphaned" not in daemon.log
        assert all(each["height"] > 1500 for each in daemon.listed_blocks())
