"""A block that its node loses is sent again, and a confirmed block can be orphaned too."""

import json
from pathlib import Path

import pytest

from support.node import Node
from support.program import wait_for
from support.state import add_history, made_up_chain, query


def forget_above(node, height):
    """What a crash before a flush does to a node. With a height of 0, its chain is wiped."""
    with node.changed:
        node.heights = {block: at for block, at in node.heights.items() if at <= height}
        node.choose_tip()


def problems(daemon):
    return [each["kind"] for each in daemon.status()["problems"]]


def stored_states(daemon):
    return dict(query(daemon.state_dir, "SELECT state, count(*) FROM blocks GROUP BY state"))


@pytest.mark.parametrize("restarts", [False, True], ids=["same run", "next run"])
def test_accepted_blocks_that_the_node_has_lost_are_sent_again_in_order(hashwarp, restarts):
    with Node(last_height=5, bits=0x207fffff) as node:
        daemon = hashwarp.start(node.table())
        daemon.wait_blocks(*["accepted"] * 5)
        ours = list(node.accepted)
        if restarts:
            daemon.stop()
        forget_above(node, 1)
        if restarts:
            daemon.start()
        node.wait_accepted(9)
        daemon.wait_blocks(*["accepted"] * 5)
        assert node.accepted == ours + ours[1:] and not node.refused
        assert "so it is sent again" in daemon.log and not problems(daemon)
        assert daemon.status()["shares"]["accepted"] == (0 if restarts else 5)


def test_blocks_that_seemed_orphaned_by_an_old_tip_are_sent_again_and_get_no_rival(hashwarp):
    with Node(last_height=3, bits=0x207fffff) as node:
        daemon = hashwarp.start(node.table())
        daemon.wait_blocks(*["accepted"] * 3)
        ours, answer = list(node.accepted), node.rpc_getblockheader

        def forget_first(*parameters):
            node.rpc_getblockheader = answer
            forget_above(node, 1)
            return answer(*parameters)

        with node.changed:
            node.advance()
            node.rpc_getblockheader = forget_first
        node.wait_accepted(5)
        daemon.wait_blocks(*["accepted"] * 3)
        assert node.accepted == ours + ours[1:]


def test_a_backup_node_gets_the_block_that_a_node_accepted_just_before_it_died(hashwarp):
    with Node(last_height=0, network="main", waiting=0) as backup:
        with Node(last_height=1, network="main", waiting=0) as first:
            daemon = hashwarp.start(first.table(), backup.table())
            daemon.wait_blocks("accepted")
        backup.checks = lambda block: {}  # The block was not made from a template of its own.
        backup.wait_accepted(1)
        daemon.wait_blocks("accepted")
        assert backup.accepted == first.accepted


def test_a_lost_block_whose_place_is_taken_is_a_fault_on_a_main_network(hashwarp):
    with Node(last_height=1, network="main") as node:
        daemon = hashwarp.start(node.table())
        daemon.wait_blocks("accepted")
        with node.changed:
            node.last_height = 0
            forget_above(node, 0)
            node.advance(2)
        daemon.wait_blocks("orphaned")
        assert "block_lost" in problems(daemon) and len(node.calls("submitblock")) == 1


@pytest.mark.parametrize("kept", [0, 2], ids=["wiped", "snapshot"])
def test_a_test_chain_that_is_reset_between_runs_stays_reset_and_is_no_fault(hashwarp, kept):
    with Node(bits=0x207fffff) as node:
        daemon = hashwarp.start(node.table(), arguments=["--stop-after-blocks", 5], wait=False)
        assert daemon.wait() == 0
        forget_above(node, kept)
        daemon.start(["--stop-after-blocks", 3], wait=False)
        assert daemon.wait() == 0
        assert node.height - 1 == kept + 3 and len(set(node.accepted)) == 8
        assert stored_states(daemon) == {"accepted": kept + 3, "orphaned": 5 - kept}
        assert hashwarp.run("doctor", "--config", daemon.config).returncode == 0


def test_the_blocks_of_another_node_s_test_chain_hold_up_no_mining_and_are_not_sent(hashwarp):
    with Node(last_height=2) as first, Node(last_height=1) as second:
        daemon = hashwarp.start(first.table(name="first"))
        daemon.wait_blocks("accepted", "accepted")
        daemon.stop()
        daemon.configure(second.table(name="second"))
        second.busy_for = ["getblockheader"]
        daemon.start()
        daemon.wait_status(lambda s: s["pools"][0]["jobs"] or s["pools"][0]["state"] == "resting")
        assert daemon.status()["pools"][0]["jobs"]
        second.busy_for = []
        daemon.wait_blocks("accepted", "accepted", "accepted")
        assert second.accepted[0] not in first.accepted


def test_a_start_and_a_new_block_read_little_of_a_long_history(hashwarp):
    add_history(hashwarp, state := hashwarp.folder / "state", made_up_chain(30000), "former")
    with Node(last_height=3, genesis="11" * 32) as node:
        daemon = hashwarp.start(node.table(), daemon={"state_dir": state})
        daemon.wait_status(lambda s: s["lifetime"]["blocks"] == 30003)
        counts = Path(f"/proc/{daemon.process.pid}/io").read_text()
    assert int(counts.split("rchar:")[1].split()[0]) < (state / "hashwarp.db").stat().st_size / 10


class TestALongHistory:
    """3,000 confirmed blocks are on the disk only, and the node is 100 blocks beyond them."""

    @pytest.fixture
    def node(self):
        with Node(last_height=0, waiting=0) as node:
            yield node

    @pytest.fixture
    def daemon(self, hashwarp, node):
        blocks = list(made_up_chain(3000))
        add_history(hashwarp, hashwarp.folder / "state", blocks)
        with node.changed:
            for height, block, header in blocks:
                node.heights[block], node.parents[block] = height, header[4:36]
            node.choose_tip()
        node.advance(100)
        daemon = hashwarp.start(node.table(), daemon={"state_dir": hashwarp.folder / "state"})
        daemon.state_dir = hashwarp.folder / "state"
        wait_for(lambda: node.calls("getblockheader"))
        return daemon

    @staticmethod
    def wait_states(daemon, **states):
        wait_for(lambda: stored_states(daemon) == states, f"the states {states}")
        status = daemon.wait_status(lambda s: {
            name: count for name, count in s["block_states"].items() if count} == states)
        assert sum(each["confirmed_units"] for each in status["totals"]) == (
            states.get("confirmed", 0) * Node.reward)

    def test_confirmations_follow_the_tip_at_one_call_for_each(self, node, daemon):
        for confirmations in (151, 201):
            asked = len(node.calls("getblockheader"))
            node.advance(50)
            daemon.wait_status(lambda s: s["found_blocks"][-1]["confirmations"] == confirmations)
        assert len(node.calls("getblockheader")) == asked + 1
        daemon.stop()
        listed = daemon.listed_blocks()
        assert [listed[0]["confirmations"], listed[-1]["confirmations"]] == [3200, 201]

    def test_after_invalidateblock_they_are_orphaned_until_they_return(self, node, daemon):
        node.invalidate(node.best[1234])
        self.wait_states(daemon, confirmed=1133, accepted=100, orphaned=1767)
        assert "block_lost" in problems(daemon) and len(node.calls("getblockheader")) < 3000
        daemon.stop()
        node.reconsider()
        daemon.start()
        self.wait_states(daemon, confirmed=3000)
        assert "block_lost" not in problems(daemon)

    def test_after_a_wipe_they_are_all_orphaned(self, hashwarp, node, daemon):
        forget_above(node, 0)
        self.wait_states(daemon, orphaned=3000)
        assert not problems(daemon) and not node.calls("submitblock")
        assert not json.loads(daemon.command("blocks", "--json", "--limit", 1).stdout)["totals"]
