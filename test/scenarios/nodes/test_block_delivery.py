"""No outage, reload, restart or failing disk loses a found block, or its verdict."""

import json
import shutil
import signal

import pytest

from support.node import Node
from support.other_nodes import Btcd, DigiByte
from support.program import ROOT, wait_for
from support.state import waiting_blocks


@pytest.mark.parametrize("extras", [{}, {"workid": 'é"\\\x1b' + "w" * 250}],
                         ids=["plain", "workid"])
def test_a_found_block_outlives_the_node_s_outage_and_our_own_death(hashwarp, extras):
    with Node(last_height=1, submit_refusal=(-28, "Loading"), extras=extras) as node:
        daemon = hashwarp.start(node.table())
        daemon.wait_log("is unanswered: Loading")
    stored = wait_for(lambda: waiting_blocks(daemon.state_dir))
    daemon.stop(signal.SIGKILL)
    daemon.start()
    daemon.wait_status(lambda s: s["pools"][0]["state"] == "down")
    node.submit_refusal, node.template_refusal = None, (-9, "not connected")
    with node:
        daemon.wait_status(lambda s: s["blocks"] == 1)
        assert [block.hex() for block in node.accepted] == stored
        wait_for(lambda: not waiting_blocks(daemon.state_dir))


def test_a_found_block_outlives_an_outage_even_where_it_cannot_be_stored(hashwarp):
    with Node(last_height=1, submit_refusal=(-28, "Loading")) as node:
        daemon = hashwarp.start(node.table(), daemon={"state_dir": "/dev/null/state"})
        daemon.wait_blocks("unanswered")
        assert "held in memory only" in daemon.log
    daemon.wait_status(lambda s: s["pools"][0]["state"] == "down")
    node.submit_refusal, node.template_refusal = None, (-9, "not connected")
    with node:
        node.wait_accepted(1)


def test_a_block_stored_in_format_1_is_submitted(hashwarp):
    state = shutil.copytree(ROOT / "test/fixtures/state-format-1", hashwarp.folder / "state")
    block = json.loads(next(state.glob("blocks/*")).read_text())["block"]
    with Node(last_height=0, verdict="inconclusive") as node:
        hashwarp.start(node.table(), daemon={"state_dir": state}).wait_log("a8ce26f is stale")
        assert [block] in [request["params"] for request in node.requests]


@pytest.mark.parametrize("verdict", ["bad-version", {"parent": "bad-version"}])
def test_a_rejected_block_is_reported_and_kept(hashwarp, verdict):
    with Node(extras={"capabilities": []}, verdict=verdict) as node:
        daemon = hashwarp.start(node.table())
        daemon.wait_log("rejected: bad-version")
        rejected = daemon.status()["found_blocks"][0]["hash"]
        kept = wait_for(lambda: daemon.command("blocks", "--hex", rejected).stdout)
        assert [kept.split()] == node.calls("submitblock")


@pytest.mark.parametrize("then", ["reload", "restart"])
def test_a_block_held_in_memory_is_stored_once_that_is_possible_and_is_sent(hashwarp, then):
    obstacle = hashwarp.folder / "state"
    obstacle.touch()
    state = {"state_dir": obstacle}
    with Node(last_height=1, busy_for=["submitblock"]) as node:
        daemon = hashwarp.start(node.table(), daemon=state)
        wait_for(lambda: node.calls("submitblock"))
        daemon.wait_log("in memory")
        obstacle.unlink()
        daemon.configure(node.table(coinbase_tag="another"), daemon=state)
        if then == "reload":
            daemon.command("reload")
        else:
            daemon.stop()
            daemon.start()
        wait_for(lambda: waiting_blocks(obstacle))
        node.busy_for = []
        daemon.wait_blocks("accepted")
        assert [block.hex() for block in node.accepted] == node.calls("submitblock")[0]


def test_a_waiting_block_goes_to_a_node_of_its_chain_under_any_name_and_to_no_other(hashwarp):
    with Node(last_height=1, busy_for=["submitblock"]) as node, DigiByte(last_height=0) as other:
        daemon = hashwarp.start(node.table())
        wait_for(lambda: waiting_blocks(daemon.state_dir))
        daemon.stop()
        daemon.configure(other.table(name="other"))
        daemon.start()
        status = daemon.wait_status(lambda s: s["hashes"])
        assert [each["waiting"] for each in status["found_blocks"]] == [True]
        assert "waiting" in daemon.command("blocks").stdout
        node.busy_for = []
        daemon.configure(node.table(name="renamed", url=node.url.replace("127.0.0.1", "localhost")))
        daemon.command("reload")
        daemon.wait_blocks("accepted")
        assert not other.calls("submitblock")


def test_a_verdict_is_logged_however_many_tries_came_before_it(hashwarp):
    with Node(last_height=1, submit_refusal=(-28, "Loading")) as node:
        daemon = hashwarp.start(node.table())
        wait_for(lambda: node.calls("submitblock"))
        for tries in range(1, 13):  # The log takes ten lines of a kind at once.
            daemon.configure(node.table(coinbase_tag=f"try {tries}"))
            daemon.request(command="reload")
            wait_for(lambda: len(node.calls("submitblock")) > tries)
        node.verdict, node.submit_refusal, node.last_height = "bad-reason", None, 0
        daemon.wait_log("is rejected: bad-reason")
        daemon.stop()
        assert daemon.listed_blocks()[0]["reason"] == "bad-reason"


@pytest.mark.parametrize("model", [Node, DigiByte, Btcd])
def test_a_block_waits_for_a_node_that_has_yet_to_catch_up_with_its_parent(hashwarp, model):
    with model(height=5, last_height=5, busy_for=["submitblock"]) as node:
        daemon = hashwarp.start(node.table())
        wait_for(lambda: node.calls("submitblock"))
        with node.changed:
            node.template_refusal, parent = (-10, "in initial sync"), node.heights.pop(node.tip)
            node.best, node.height, node.busy_for = {}, 4, []
        daemon.wait_log("lacks its parent")
        with node.changed:
            node.template_refusal, node.heights[node.tip] = None, parent
            node.choose_tip()
        daemon.wait_blocks("accepted")
        assert "rejected" not in daemon.log


def test_a_block_whose_acceptance_was_not_heard_is_accepted_once(hashwarp):
    with Node(last_height=1, silent_for=["submitblock"]) as node:
        daemon = hashwarp.start(node.table())
        node.wait_accepted(1)
        node.silent_for = []
        daemon.wait_blocks("accepted")
        assert daemon.status()["lifetime"]["blocks"] == 1
