"""Signet, with a trivial challenge and with one that the node's wallet signs."""

import pytest

from support.signet import KEY_HASH, MULTISIG, Signet
from support.v1_pool import Pool


def test_a_trivial_challenge_needs_no_wallet(hashwarp):
    with Signet(last_height=3, unknown=["walletprocesspsbt"]) as node:
        hashwarp.start(node.table()).wait_blocks(*["accepted"] * 3)
        assert not node.refused


@pytest.mark.parametrize("challenge", [KEY_HASH, MULTISIG], ids=["witness", "script"])
def test_the_wallet_signs_each_block(hashwarp, challenge):
    with Signet(challenge=challenge, last_height=4) as node:
        daemon = hashwarp.start(node.table(wallet="signer", version_rolling=True))
        daemon.wait_blocks(*["accepted"] * 4)
        assert not node.refused and daemon.status()["pools"][0]["version_mask"] == 0


@pytest.mark.parametrize("settings, keys, words", [
    ({}, {}, "wallet"),
    ({}, {"wallet": "another"}, "does not exist or is not loaded"),
    ({"has_key": False}, {"wallet": "signer"}, "sign"),
    ({"wallet_refusal": (-13, "Please enter the wallet passphrase")}, {"wallet": "signer"},
     "passphrase")])
def test_a_challenge_that_cannot_be_met_is_explained_before_any_work(
        hashwarp, settings, keys, words):
    with Signet(challenge=KEY_HASH, **settings) as node:
        status = hashwarp.start(node.table(**keys)).wait_status(
            lambda s: words in s["pools"][0]["reason"])
        assert not status["hashes"] and not node.calls("submitblock")


def test_a_wallet_that_never_answers_is_named_and_is_asked_only_once(hashwarp):
    with Signet(challenge=KEY_HASH, last_height=1) as node, Pool() as backup:
        node.wallet_hangs = True
        daemon = hashwarp.start(node.table(wallet="signer"), backup)
        backup.wait_accepted()
        status = daemon.wait_status(lambda s: s["pools"][0]["failures"] >= 2)
        assert 'the wallet "signer" has not answered' in status["pools"][0]["reason"]
        assert len(node.calls("walletprocesspsbt")) == 1
        with node.changed:
            node.wallet_hangs = False
            node.changed.notify_all()
        daemon.wait_status(lambda s: s["pools"][0]["up"])
