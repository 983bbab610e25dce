"""What becomes of our blocks when a real Bitcoin Core crashes, or its chain is cut or wiped."""

import shutil

from support.bitcoind import Bitcoind
from support.program import wait_for

ADDRESS = "bcrt1qw508d6qejxtdg4y5r3zarvary0c5xw7kygt080"
ONCE_AN_HOUR = {"block_interval": 3600}


def mine(daemon, count):
    daemon.start(["--stop-after-blocks", count], wait=False)
    assert daemon.wait() == 0


def start_and_mine(hashwarp, node, count):
    daemon = hashwarp.start(node.table(ADDRESS), wait=False,
                            arguments=["--stop-after-blocks", count])
    assert daemon.wait() == 0
    return daemon


def watch(daemon, node):
    """Start the daemon so that it follows the node, and mines nothing."""
    daemon.configure(node.table(ADDRESS, **ONCE_AN_HOUR))
    daemon.start()


def wait_states(daemon, **states):
    return daemon.wait_status(lambda s: {
        name: count for name, count in s["block_states"].items() if count} == states, str(states))


def test_blocks_that_a_crash_takes_from_the_node_are_sent_again(hashwarp):
    with Bitcoind(hashwarp.folder) as node:
        node.call("generatetoaddress", 3, ADDRESS)
        node.call("gettxoutsetinfo")  # which makes it flush
        daemon = start_and_mine(hashwarp, node, 5)
        tip = node.call("getbestblockhash")
        node.process.kill()
        node.process.wait()
        node.start()
        assert node.height == 3
        first = daemon.listed_blocks()[0]["hash"]
        bytes_of_first = hashwarp.run("blocks", "--config", daemon.config, "--hex", first).stdout
        assert node.call("submitblock", bytes_of_first.strip()) is None and node.height == 4
        watch(daemon, node)
        wait_for(lambda: node.call("getbestblockhash") == tip)
        assert not wait_states(daemon, accepted=5)["problems"]


def test_a_daemon_that_outlives_the_node_s_crash_puts_its_blocks_back(hashwarp):
    with Bitcoind(hashwarp.folder) as node:
        daemon = hashwarp.start(node.table(ADDRESS, block_interval=1))
        daemon.wait_status(lambda s: s["blocks"] >= 3)
        daemon.command("pause")
        ours = [node.call("getblockhash", height) for height in (1, 2, 3)]
        node.process.kill()
        node.process.wait()
        daemon.command("resume")
        node.start()
        wait_for(lambda: node.height >= 5)
        assert [node.call("getblockhash", height) for height in (1, 2, 3)] == ours
        assert "so it is sent again" in daemon.log and "orphaned" not in daemon.log


def test_confirmed_blocks_follow_the_tip_and_leave_and_rejoin_the_chain(hashwarp):
    with Bitcoind(hashwarp.folder) as node:
        daemon = start_and_mine(hashwarp, node, 400)
        node.call("generatetoaddress", 200, ADDRESS)
        watch(daemon, node)
        wait_states(daemon, confirmed=400)
        assert [each["confirmations"] for each in daemon.listed_blocks()] == list(
            range(600, 200, -1))
        node.call("invalidateblock", cut := node.call("getblockhash", 121))
        assert wait_states(daemon, confirmed=20, accepted=100, orphaned=280)["block_warning"]
        node.call("reconsiderblock", cut)
        assert not wait_states(daemon, confirmed=400)["block_warning"]


def test_a_wiped_chain_is_mined_anew_and_is_no_fault(hashwarp):
    with Bitcoind(hashwarp.folder) as node:
        daemon = start_and_mine(hashwarp, node, 400)
        node.stop()
        shutil.rmtree(node.folder / "regtest")
        node.start()
        mine(daemon, 101)
        assert node.height == 101
        watch(daemon, node)
        status = wait_states(daemon, confirmed=1, accepted=100, orphaned=400)
        assert not status["problems"] and status["lifetime"]["blocks"] == 101
        daemon.stop()
        assert hashwarp.run("doctor", "--config", daemon.config).returncode == 0
