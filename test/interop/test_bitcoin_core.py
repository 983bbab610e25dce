"""A real Bitcoin Core, named by $BITCOIND."""

import random
import signal
import time

import pytest

from support.bitcoind import Bitcoind
from support.program import wait_for
from support.v1_pool import Pool

REGTEST_ADDRESS = "bcrt1qw508d6qejxtdg4y5r3zarvary0c5xw7kygt080"
SIGNET_ADDRESS = "tb1qw508d6qejxtdg4y5r3zarvary0c5xw7kxpjzsx"
# The private key 1, and the curve's generator.
KEY = "cMahea7zqjxrtgAbB7LSGbcQUr1uX1ojuat9jZodMN87JcbXMTcA"
PUBLIC_KEY = "0279be667ef9dcbbac55a06295ce870b07029bfcdb2dce28d959f2815b16f81798"


def test_two_hundred_blocks_pay_every_kind_of_address_across_a_restart(hashwarp):
    with Bitcoind(hashwarp.folder, "-fallbackfee=0.0001") as node:
        def table(address):
            return node.table(address, coinbase_tag="interop")

        node.call("createwallet", "miner", False, False, "", False, True, True)
        addresses = [node.call("getnewaddress", "", kind)
                     for kind in ("bech32", "legacy", "p2sh-segwit", "bech32m")]
        daemon = hashwarp.start(table(addresses[0]))
        wait_for(lambda: node.height >= 110)
        spends = []
        for address in addresses[1:]:
            daemon.configure(table(address))
            daemon.command("reload")
            spends += [node.call("sendtoaddress", each, 1) for each in addresses]
            goal = node.height + 30
            wait_for(lambda: node.height >= goal and not node.call("getrawmempool"))
            if address == addresses[2]:
                node.stop()
                node.start()
        daemon.stop()

        blocks = [node.block(n + 1) for n in range(node.height)]
        assert len(blocks) >= 200 and len({block["version"] for block in blocks}) > 1
        assert {b["tx"][0]["vout"][0]["scriptPubKey"]["address"] for b in blocks} == set(addresses)
        assert all(block["tx"][0]["locktime"] == block["height"] - 1 for block in blocks)
        mined = {tx["txid"]: tx for block in blocks for tx in block["tx"][1:]}
        assert mined.keys() == set(spends) and any(tx["hash"] != tx["txid"]
                                                   for tx in mined.values())
        assert "rejected:" not in daemon.log and len(node.call("getchaintips")) == 1


def test_a_foreign_address_is_refused_in_plain_words(hashwarp):
    with Bitcoind(hashwarp.folder) as node:
        hashwarp.start(node.table("bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4")).wait_log("invalid")


def test_the_node_takes_over_from_a_pool_that_has_fallen_behind_it(hashwarp):
    with Bitcoind(hashwarp.folder) as node:
        tip, = node.call("generatetoaddress", 1, REGTEST_ADDRESS)
        with Pool(first_tip=bytes.fromhex(tip)[::-1], job_interval=1) as pool:
            daemon = hashwarp.start(pool, node.table(REGTEST_ADDRESS))
            daemon.wait_status(lambda s: [each["state"] for each in s["pools"]]
                               == ["mining", "ready"])
            node.call("generatetoaddress", 2, REGTEST_ADDRESS)
            daemon.wait_log("pool pool0 has fallen behind")
            wait_for(lambda: node.height > 3)


def mine(hashwarp, node, count, address=SIGNET_ADDRESS, **keys):
    daemon = hashwarp.start(node.table(address, **keys), wait=False,
                            arguments=["--stop-after-blocks", count])
    assert daemon.wait() == 0 and node.height == count and len(node.call("getchaintips")) == 1


def test_blocks_are_good_before_and_after_segwit_begins(hashwarp):
    with Bitcoind(hashwarp.folder, "-testactivationheight=segwit@3") as node:
        mine(hashwarp, node, 5, REGTEST_ADDRESS)


def test_paced_blocks_are_that_far_apart_by_their_own_times(hashwarp):
    with Bitcoind(hashwarp.folder) as node:
        mine(hashwarp, node, 4, REGTEST_ADDRESS, block_interval=2)
        times = [node.block(height)["time"] for height in range(1, 5)]
        assert all(later - earlier >= 2 for earlier, later in zip(times, times[1:]))


def test_being_killed_forty_times_leaves_one_chain_and_records_that_agree_with_it(hashwarp):
    delays = random.Random(14)
    with Bitcoind(hashwarp.folder) as node:
        daemon = hashwarp.start(node.table(REGTEST_ADDRESS))
        for _ in range(40):
            height = node.height
            wait_for(lambda: node.height > height)
            time.sleep(delays.uniform(0, 0.05))
            daemon.stop(signal.SIGKILL)
            daemon.start()
        daemon.command("pause")
        daemon.wait_status(lambda s: s["lifetime"]["blocks"] == node.height
                           == sum(s["block_states"].values()))
        daemon.stop()
        assert [each["hash"] for each in daemon.listed_blocks()] == [
            node.call("getblockhash", height + 1) for height in range(node.height)]
        assert len(node.call("getchaintips")) == 1 and not list(daemon.state_dir.rglob("*.tmp*"))


def test_a_signet_with_a_trivial_challenge_is_mined(hashwarp):
    with Bitcoind(hashwarp.folder, "-signetchallenge=51", chain="signet") as node:
        mine(hashwarp, node, 5)


@pytest.mark.parametrize("form", ["wpkh({})", "multi(1,{})", "tr({})", "pkh({})"])
def test_a_signet_s_blocks_are_signed_by_the_wallet(hashwarp, form):
    with Bitcoind(hashwarp.folder / "keys") as node:
        descriptor = form.format(KEY)
        descriptor += "#" + node.call("getdescriptorinfo", descriptor)["checksum"]
        challenge = (f"5121{PUBLIC_KEY}51ae" if form.startswith("multi") else node.call(
            "validateaddress", node.call("deriveaddresses", descriptor)[0])["scriptPubKey"])
    with Bitcoind(hashwarp.folder, f"-signetchallenge={challenge}", chain="signet") as node:
        node.call("createwallet", "block signer", False, True)
        assert node.call("importdescriptors", [{"desc": descriptor, "timestamp": 0}])[0]["success"]
        node.call("createwallet", "another", False, True)
        mine(hashwarp, node, 5, wallet="block signer")
