"""Each chain, and each implementation of a node, is recognised and mined on by its own rules."""

import time

import pytest

from support import chain
from support.node import BITCOIN, Node
from support.other_nodes import (Auroracoin, Bchd, BitcoinCash, BitcoinCashII, BitcoinII,
                                 BitcoinSilver, BitcoinUnlimited, Btcd, DigiByte, ECash, Fractal,
                                 Namecoin, Peercoin)
from support.program import wait_for
from support.serialization import Block

EASY = 0x1f00ffff  # 65,000 hashes a block


@pytest.mark.parametrize("model, name, reward", [
    (Node, "bitcoin", "3.125 BTC"), (Btcd, "bitcoin", "3.125 BTC"),
    (DigiByte, "digibyte", "72000 DGB"), (Peercoin, "peercoin", "49.99 PPC"),
    (ECash, "ecash", "1812500 XEC"), (BitcoinCash, "bitcoin-cash", "3.125 BCH"),
    (BitcoinUnlimited, "bitcoin-cash", "3.125 BCH"), (Bchd, "bitcoin-cash", "3.125 BCH"),
    (Namecoin, "namecoin", "3.125 NMC"), (Fractal, "fractal", "3.125 FB"),
    (BitcoinII, "bitcoin2", "3.125 BC2"), (BitcoinCashII, "bitcoin-cash2", "3.125 BCH2"),
    (BitcoinSilver, "bitcoin-silver", "3.125 BTCS"), (Auroracoin, "auroracoin", "1.25 AUR")])
def test_blocks_with_none_to_five_transactions_are_accepted_and_pay_us(
        hashwarp, model, name, reward):
    with model(bits=EASY, last_height=6) as node:
        daemon = hashwarp.start(node.table())
        found = daemon.wait_blocks(*["accepted"] * 6)
        reward = reward.replace(" ", " " if "main" in node.network else f" {node.network} ")
        assert not node.refused and {each["reward_text"] for each in found} == {reward}
        pool = daemon.status()["pools"][0]
        assert pool["checked"] and pool["chain"] == name
        for data, listed in zip(node.accepted, found):
            assert (listed["reward_units"], node.script) in node.decode(data).coinbase.outputs


def test_a_named_chain_s_rules_hold_where_the_node_does_not_show_its_chain(hashwarp):
    with DigiByte(subversion="/Renamed:1.0/", genesis="11" * 32, bits=EASY) as node:
        hashwarp.start(node.table(chain="digibyte"))
        node.wait_accepted(3)
        assert not node.refused


def test_a_fork_that_tells_nothing_of_itself_is_mined_from_its_template(hashwarp):
    lacks = ["getnetworkinfo", "getblockchaininfo", "getbestblockhash"]
    with Node(genesis="11" * 32, unknown=lacks, last_height=2, bits=EASY) as node:
        found = hashwarp.start(node.table()).wait_blocks("accepted", "accepted")
        assert found[0]["reward"] is None and found[0]["reward_units"] == chain.REWARD


def test_a_node_that_allows_only_the_calls_for_mining_is_mined_on(hashwarp):
    allowed = ["validateaddress", "getblockhash", "getblocktemplate", "submitblock"]
    with Node(allowed=allowed, bits=EASY) as node:
        daemon = hashwarp.start(node.table())
        node.wait_accepted(3)
        assert not node.refused and daemon.log.count("logged in") == 1
        assert [each["kind"] for each in daemon.status()["problems"]] == ["node_hides_sync"]


def test_a_fork_with_bitcoin_s_genesis_block_is_recognised_behind_a_whitelist(hashwarp):
    allowed = ["validateaddress", "getblockhash", "getblocktemplate", "submitblock"]
    with Fractal(allowed=allowed, last_height=0) as node:
        status = hashwarp.start(node.table()).wait_status(lambda s: s["pools"][0]["up"])
        assert status["pools"][0]["coin"] == "FB"


def test_an_unknown_fork_with_several_algorithms_is_mined_once_its_default_is_ours(hashwarp):
    with Auroracoin(genesis="11" * 32, bits=EASY, algorithm="sha256d") as node:
        hashwarp.start(node.table())
        node.wait_accepted(2)
        assert not node.refused


@pytest.mark.parametrize("model, needed", [(BitcoinSilver, 201), (Auroracoin, 81)])
def test_a_block_is_confirmed_when_its_own_chain_lets_it_be_spent(hashwarp, model, needed):
    with model(bits=EASY, last_height=1, waiting=0) as node:
        daemon = hashwarp.start(node.table())
        daemon.wait_blocks("accepted")
        node.advance(needed - 2)
        status = daemon.wait_status(lambda s: s["found_blocks"][0]["confirmations"] == needed - 1)
        assert status["found_blocks"][0]["state"] == "accepted"
        node.advance()
        daemon.wait_blocks("confirmed")


def test_a_main_chain_that_has_stood_still_is_a_problem_until_it_moves(hashwarp):
    with Node(genesis=BITCOIN, network="main", height=961_636, last_height=0, waiting=0,
              tip_age=140 * 86400) as node:
        daemon = hashwarp.start(node.table())
        problem, = daemon.wait_status(lambda s: s["hashes"])["problems"]
        assert problem["kind"] == "chain_stalled" and "140 days" in problem["cause"]
        done = hashwarp.run("doctor", "-t", 1, "-o", node.url, "--coinbase-addr", node.address)
        assert done.returncode == 1 and "140 days" in done.stdout
        node.advance()
        daemon.wait_status(lambda s: not s["problems"])


def test_a_node_that_stands_by_or_rests_tells_what_it_would_yield(hashwarp):
    with (Node(last_height=0) as first, Peercoin(bits=0x1c00ffff) as second,
          Node(bits=0x207fffff) as third):
        daemon = hashwarp.start(first.table(), second.table(), third.table(block_interval=600))
        status = daemon.wait_status(lambda s: all(each["coins_per_day"] for each in s["pools"]))
        _, ready, resting = status["pools"]
        assert (ready["state"], resting["state"]) == ("ready", "resting")
        assert ready["network_difficulty"] == 256 and ready["payout"]["paid"] == second.reward
        assert resting["coins_per_day"] == pytest.approx(144 * 3.125, rel=0.001)


@pytest.mark.parametrize("is_simple", [False, True])
@pytest.mark.parametrize("settings", [{}, {"has_fund": False}, {"staker": None},
                                      {"has_fund": False, "staker": None}], ids=str)
def test_ecash_s_payees_get_their_due_and_we_get_the_rest(hashwarp, is_simple, settings):
    with ECash(is_simple=is_simple, last_height=1, bits=EASY, **settings) as node:
        hashwarp.start(node.table()).wait_blocks("accepted")
        ours = node.reward - sum(value for value, _ in node.payees())
        assert sorted(Block(node.accepted[0]).coinbase.outputs) == sorted(
            [(ours, node.script), *node.payees()])


def test_a_block_that_is_too_soon_for_ecash_s_real_time_target_is_not_given_to_be_parked(hashwarp):
    with ECash(is_too_soon=True, last_height=1, bits=EASY) as node:
        daemon = hashwarp.start(node.table())
        wait_for(lambda: len(node.calls("getbestblockhash")) > 4)
        node.is_too_soon = False
        daemon.wait_blocks("accepted")
        assert not node.refused


def test_a_staker_that_ecash_names_later_on_the_same_tip_is_paid(hashwarp):
    with ECash(is_too_soon=True, staker=None, last_height=1, bits=EASY) as node:
        daemon = hashwarp.start(node.table())
        daemon.wait_log("logged in")
        with node.changed:
            node.staker, node.is_too_soon = ECash.staker, False
        daemon.wait_blocks("accepted")
        assert not node.refused


def test_a_block_has_its_template_s_time_and_none_ahead(hashwarp):
    """On testnet3 and testnet4 the time decides the target."""
    then = int(time.time()) - 100
    with Node(extras={"curtime": then}, last_height=3) as node:
        hashwarp.start(node.table())
        node.wait_accepted(3)
        assert {Block(data).time for data in node.accepted} == {then}
