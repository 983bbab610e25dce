"""A found block is followed until it matures, and every view tells the same of it."""

import json

import pytest

from support import chain
from support.block_tree import shown
from support.clients import get
from support.node import Node
from support.other_nodes import BitcoinCash, Btcd, Peercoin
from support.program import free_port, wait_for


def wait_confirmations(daemon, count):
    return daemon.wait_status(
        lambda s: s["found_blocks"][0]["confirmations"] == count)["found_blocks"][0]


@pytest.mark.parametrize("model, maturity", [(Node, 100), (Peercoin, 60)])
def test_a_block_is_accepted_until_it_matures_and_then_confirmed(hashwarp, model, maturity):
    with model(last_height=1, waiting=0) as node:
        daemon = hashwarp.start(node.table())
        daemon.wait_blocks("accepted")
        node.advance(maturity - 2)
        assert wait_confirmations(daemon, maturity - 1)["state"] == "accepted"
        daemon.stop()
        node.advance(2)
        daemon.start()
        daemon.wait_blocks("confirmed")


@pytest.mark.parametrize("model", [Node, Btcd])
def test_a_block_that_leaves_the_best_chain_is_orphaned_until_it_returns(hashwarp, model):
    with model(last_height=1) as node:
        daemon = hashwarp.start(node.table())
        daemon.wait_blocks("accepted")
        ours, node.last_height = node.tip, 0
        node.advance(2, replacing=1)
        daemon.wait_blocks("orphaned")
        assert daemon.status()["block_warning"]
        node.advance(2, parent=ours)
        daemon.wait_blocks("accepted")
        assert not daemon.status()["block_warning"]


def test_after_invalidateblock_ours_is_orphaned_and_its_height_is_mined_again(hashwarp):
    with Node(last_height=1) as node:
        daemon = hashwarp.start(node.table())
        daemon.wait_blocks("accepted")
        node.invalidate(node.tip)
        found = daemon.wait_blocks("orphaned", "accepted")
        assert [each["height"] for each in found] == [1, 1]


def test_a_block_that_is_taken_in_silence_but_kept_off_the_chain_is_never_accepted(hashwarp):
    with Node(parks=True) as node:
        daemon = hashwarp.start(node.table())
        status = daemon.wait_status(lambda s: s["block_warning"])
        assert not status["block_states"]["accepted"] and "is accepted" not in daemon.log


@pytest.mark.parametrize("model", [Node, Btcd])
def test_a_block_that_another_miner_beat_is_stale(hashwarp, model):
    with model(last_height=1, busy_for=["submitblock"]) as node:
        daemon = hashwarp.start(node.table())
        wait_for(lambda: node.calls("submitblock"))
        node.advance()
        node.busy_for = []
        daemon.wait_blocks("stale")
        assert not daemon.status()["block_warning"]


@pytest.mark.parametrize("model, reason", [
    (Node, "bad-cb-amount"), (Btcd, "coinbase transaction for block pays"),
    (Peercoin, "Block failed CheckBlock()")])
def test_each_node_s_way_of_rejecting_a_block_is_a_rejection_with_its_reason(
        hashwarp, model, reason):
    with model(last_height=1, busy_for=["submitblock"]) as node:
        daemon = hashwarp.start(node.table())
        wait_for(lambda: node.calls("submitblock"))
        node.reward, node.last_height, node.busy_for = 1, 0, []
        assert reason in daemon.wait_blocks("rejected")[0]["reason"]
        assert daemon.status()["block_warning"]


@pytest.mark.parametrize("methods", [["submitblock"], ["getblockheader"]], ids=str)
def test_a_node_whose_release_has_expired_gives_no_verdict(hashwarp, methods):
    with BitcoinCash(last_height=1, expired_for=methods) as node:
        daemon = hashwarp.start(node.table())
        assert "RPC is disabled" in daemon.wait_blocks("unanswered")[0]["reason"]
        node.expired_for = []
        daemon.wait_blocks("accepted")
        assert "is rejected" not in daemon.log


def test_all_views_show_the_same_blocks_and_a_lost_one_is_not_health(hashwarp):
    port = free_port()
    with Node(last_height=2) as node:
        daemon = hashwarp.start(node.table(name="home"),
                                monitoring={"metrics": f"127.0.0.1:{port}"})
        daemon.wait_blocks("accepted", "accepted")
        node.last_height = 0
        node.advance(2, replacing=1)
        daemon.wait_blocks("accepted", "orphaned")
        first = wait_confirmations(daemon, 3)
        assert first.items() >= {
            "height": 1, "hash": shown(chain.sha256d(node.accepted[0][:80])), "reward": 3.125,
            "coin": "BTC", "source": "home"}.items()
        found = daemon.status()["found_blocks"]
        assert json.loads(daemon.command("blocks", "--json").stdout)["blocks"] == found
        assert "orphaned" in daemon.command("status").stdout
        metrics = get(port, "/metrics")[1].splitlines()
        assert {'hashwarp_found_blocks{state="accepted"} 1', "hashwarp_block_lost 1",
                'hashwarp_found_blocks{state="orphaned"} 1'} <= set(metrics)
        daemon.stop()
        doctor = hashwarp.run("doctor", "--config", daemon.config)
    assert doctor.returncode == 1 and "orphaned" in doctor.stdout
    assert [(each["hash"], each["state"]) for each in daemon.listed_blocks()] == [
        (each["hash"], each["state"]) for each in found]
    lines = hashwarp.run("blocks", "--config", daemon.config).stdout.splitlines()
    assert any(all(word in line for word in (first["hash"], "regtest BTC", "home", "accepted"))
               for line in lines)
