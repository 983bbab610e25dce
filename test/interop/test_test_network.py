"""Test networks on a real Bitcoin Core: confirmations, the pace of a signet, and the guide."""

import statistics
import time
from pathlib import Path

import pytest

from support.bitcoind import Bitcoind
from support.guide import Guide
from support.json_rpc import Refusal, Server
from support.program import wait_for
from support.servers import need

STEPS, PERIOD = 20, 2016
SIGNET_ADDRESS = "tb1qw508d6qejxtdg4y5r3zarvary0c5xw7kxpjzsx"


@pytest.fixture
def node(hashwarp):
    """On regtest, with a wallet that has coins."""
    with Bitcoind(hashwarp.folder, "-fallbackfee=0.0001") as node:
        node.call("createwallet", "miner")
        node.address = node.call("getnewaddress")
        node.call("generatetoaddress", 101, node.address)
        yield node


def send_and_mine(hashwarp, node):
    """Return the seconds that the run took."""
    sent, began = node.call("sendtoaddress", node.address, 0.1), time.monotonic()
    done = hashwarp.run("-t", 1, "-o", node.url, "--cookie-file", node.cookie_file,
                        "--coinbase-addr", node.address, "--stop-after-blocks", 1)
    seconds = time.monotonic() - began
    assert done.returncode == 0, done.stderr
    assert node.call("gettransaction", sent)["confirmations"] == 1
    return seconds


def test_each_run_confirms_the_transaction_that_was_sent_before_it(hashwarp, node):
    seconds = [send_and_mine(hashwarp, node) for _ in range(STEPS)]
    print(f"a run takes {statistics.median(seconds):.2f} s, and at most {max(seconds):.2f} s")


def test_so_does_a_run_just_after_another_program_has_asked_for_a_template(hashwarp, node):
    node.call("getblocktemplate", {"rules": ["segwit"]})
    print(f"the run takes {send_and_mine(hashwarp, node):.2f} s")


@pytest.mark.parametrize("interval, steps", [(3, STEPS), (10, 3)])
def test_each_paced_block_confirms_what_was_sent_during_its_rest(hashwarp, node, interval, steps):
    daemon = hashwarp.start(node.table(node.address, block_interval=interval))
    for height in range(102, 102 + steps):
        wait_for(lambda: node.height == height)
        daemon.wait_status(lambda s: s["pools"][0]["payout"]["height"] == height + 1)
        sent = node.call("sendtoaddress", node.address, 0.1)
        wait_for(lambda: node.height > height)
        assert node.call("gettransaction", sent)["blockheight"] == height + 1


class MockClock(Server):
    """Stands before a node, and gives its templates a time that jumps over each rest.

    Core has setmocktime only on regtest, which never retargets. The jump is the rest that the
    daemon shows. Now and then it first stops a second short, to see that the daemon does wait.
    """

    node = daemon = None
    now = 1598918400  # the time of a signet's genesis block, so that the first period counts
    short_templates = 0  # that are still to come

    def reply_to(self, call, path):
        method, params = call["method"], call["params"]
        reply = {"result": None, "error": None, "id": call.get("id")}
        try:
            reply["result"] = self.node.call(method, *params)
        except Refusal as refusal:
            return reply | {"error": dict(zip(("code", "message"), refusal.args))}
        if method == "getblocktemplate" and "data" not in params[0]:
            self.jump(reply["result"])
            reply["result"]["curtime"] = self.now
        return reply

    def jump(self, template):
        tip_time = self.node.call("getblockheader", template["previousblockhash"])["time"]
        rest = wait_for(lambda: self.daemon).status()["pools"][0]["block_interval"] or 0
        # At a retarget, the daemon learns the new rest from this very template.
        if self.now == tip_time and template["height"] % (PERIOD // 8) <= 1:
            self.short_templates = 3
        self.now = max(self.now, tip_time + int(rest) - bool(self.short_templates))
        self.short_templates = max(self.short_templates - 1, 0)


@pytest.mark.timeout(4 * 3600)
def test_max_difficulty_holds_across_two_retargets(hashwarp):
    """A signet's 4,000 blocks take 2 * 10^10 hashes, which is ten minutes of a fast CPU thread."""
    limit = 0.0012
    with (Bitcoind(hashwarp.folder, "-signetchallenge=51", chain="signet") as node,
          MockClock(node=node) as clock):
        clock.daemon = hashwarp.start(
            {"url": clock.url, "user": "miner", "payout_address": SIGNET_ADDRESS,
             "max_difficulty": limit}, mining={"job_timeout": 2},
            arguments=["--stop-after-blocks", 2 * PERIOD])
        assert clock.daemon.process.wait() == 0
        headers = [node.call("getblockheader", node.call("getblockhash", height))
                   for height in range(2 * PERIOD + 1)]
    gaps = [later["time"] - earlier["time"] for earlier, later in zip(headers, headers[1:])]
    difficulties = [headers[height]["difficulty"] for height in (0, PERIOD, 2 * PERIOD)]
    print("difficulties", difficulties, "gaps", sorted(set(gaps)))
    assert all(0.995 * limit < each <= limit for each in difficulties[1:])
    assert min(gaps[:PERIOD - 1]) == 564 and min(gaps[PERIOD:-1]) >= 600


def test_the_guide_runs_a_test_network(hashwarp):
    need("jq")
    with Guide(hashwarp, "test-network.md", tools=[Path(need("BITCOIND")).parent]) as guide:
        printed = guide.run("1. Start a node", "2. Mine coins", "3. Confirm a transaction",
                            "4. Keep blocks coming", "5. Make a key", "6. Start the signet",
                            "7. Choose a pace", "8. Mine the signet", "9. Stop the nodes",
                            timeout=150)
        assert "50.00000000" in printed and printed.count('"confirmations": 1,') == 1
        assert '"height": 104' in printed and "will rise from 0.001127 to" in printed
        guide.run("Use it in CI")
        assert not guide.not_run()
