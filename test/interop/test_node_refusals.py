"""Each way in which a real Bitcoin Core turns us away has its own cause and advice."""

import contextlib
import http.client
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.bitcoind import Bitcoind
from support.program import BINARY, PATIENCE, free_port, wait_for
from support.servers import need

ADDRESS = "bcrt1qw508d6qejxtdg4y5r3zarvary0c5xw7kygt080"
MAIN_ADDRESS = "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4"
SIGNET_ADDRESS = "tb1qw508d6qejxtdg4y5r3zarvary0c5xw7kxpjzsx"
FOR_MINING = ["getblocktemplate", "submitblock", "validateaddress", "getblockhash"]
COOKIE = "__cookie__"


@pytest.fixture(params=[COOKIE, Bitcoind.user])
def user(request):
    return request.param


def table(node, user, address=ADDRESS, **keys):
    if user == COOKIE:
        return node.table(address, **keys)
    return {"url": node.url, "user": user, "password": node.password,
            "payout_address": address} | keys


def expect(hashwarp, pool, cause, advice):
    """Start a daemon, and wait until its problem has these words."""
    daemon = hashwarp.start(pool)
    status = daemon.wait_status(lambda s: any(
        cause in each["cause"] and advice in each["advice"] for each in s["problems"]))
    assert not status["hashes"] and Bitcoind.password not in daemon.log
    daemon.stop()


def whitelist(user, *methods):
    # The test itself asks for getblockchaininfo, to see that the node has started.
    return "-rpcwhitelistdefault=0", f"-rpcwhitelist={user}:getblockchaininfo,{','.join(methods)}"


def test_a_wrong_password_and_a_wrong_cookie(hashwarp):
    (cookie := hashwarp.folder / "old.cookie").write_text("__cookie__:of-its-last-start")
    with Bitcoind(hashwarp.folder) as node:
        expect(hashwarp, table(node, node.user, password="mistyped"), "refused the log-in",
               "rpcauth")
        expect(hashwarp, table(node, COOKIE, cookie_file=cookie), "refused the cookie",
               "is this node's")


def test_a_node_with_rpcpassword_writes_no_cookie(hashwarp):
    with Bitcoind(hashwarp.folder, "-rpcuser=other", "-rpcpassword=other") as node:
        expect(hashwarp, table(node, COOKIE), "No such file", "rpcpassword")


@pytest.mark.parametrize("method", FOR_MINING[:3])
def test_a_whitelist_that_lacks_a_method(hashwarp, user, method):
    with Bitcoind(hashwarp.folder, *whitelist(user, *set(FOR_MINING) - {method})) as node:
        expect(hashwarp, table(node, user), f"forbids the call {method}", "rpcwhitelist")


def test_a_whitelist_for_another_user_forbids_the_cookie_everything(hashwarp):
    with Bitcoind(hashwarp.folder, f"-rpcwhitelist={Bitcoind.user}:getblockchaininfo") as node:
        expect(hashwarp, table(node, COOKIE), "forbids every call", "rpcwhitelistdefault=0")


def test_a_whitelist_with_the_methods_for_mining_is_enough(hashwarp, user):
    with Bitcoind(hashwarp.folder, *whitelist(user, *FOR_MINING)) as node:
        daemon = hashwarp.start(table(node, user), arguments=["--stop-after-blocks", 3], wait=False)
        assert daemon.wait() == 0 and node.call("getblockchaininfo")["blocks"] == 3


def test_a_wrong_url_or_setting(hashwarp, user):
    peer_port = free_port()
    with Bitcoind(hashwarp.folder, "-listen=1", f"-bind=127.0.0.1:{peer_port}") as node:
        for keys, cause, advice in [
                ({"url": f"http://127.0.0.1:{peer_port}"}, "what listens on", "peer-to-peer"),
                ({"url": f"http://127.0.0.1:{free_port()}"}, "refused", "server=1"),
                ({"url": node.url.replace("http", "https")}, "", "has no TLS"),
                ({"url": node.url + "/rpc"}, "knows neither", "no path"),
                ({"payout_address": MAIN_ADDRESS}, "invalid", "of this chain"),
                ({"chain": "signet"}, "is on Bitcoin (regtest)", "fix the key")]:
            expect(hashwarp, table(node, user, **keys), cause, advice)


def test_a_main_network_s_node_with_no_peer_and_then_with_no_blocks(hashwarp, user):
    peer = f"127.0.0.1:{free_port()}"
    with Bitcoind(hashwarp.folder, chain="main") as node:
        expect(hashwarp, table(node, user, MAIN_ADDRESS), "has no peers", "addnode")
        with Bitcoind(hashwarp.folder / "peer", "-listen=1", f"-bind={peer}", chain="main"):
            node.call("addnode", peer, "onetry")
            expect(hashwarp, table(node, user, MAIN_ADDRESS), "still syncing", "maxtipage")


def test_a_node_whose_queue_of_calls_is_full(hashwarp, user):
    def wait_for_a_block():
        while node.process.poll() is None:
            with contextlib.suppress(OSError, ValueError, http.client.HTTPException):
                return node.call("waitfornewblock")

    with ThreadPoolExecutor(3) as others, Bitcoind(hashwarp.folder, "-rpcthreads=1",
                                                   "-rpcworkqueue=1") as node:
        for _ in range(3):
            others.submit(wait_for_a_block)
        wait_for(lambda: "work queue depth" in (node.folder / "regtest/debug.log").read_text())
        expect(hashwarp, table(node, user), "too busy", "rpcworkqueue")


def test_a_signet_s_wallet_that_is_missing_locked_or_without_the_key(hashwarp, user):
    challenge = "0014751e76e8199196d454941c45d1b3a323f1433bd6"
    with Bitcoind(hashwarp.folder, f"-signetchallenge={challenge}", chain="signet") as node:
        node.call("createwallet", "locked", False, False, "passphrase")
        node.call("createwallet", "another")
        expect(hashwarp, table(node, user, SIGNET_ADDRESS), "need a signature", "set wallet")
        for wallet, cause in [("missing", "not loaded"), ("locked", "passphrase"),
                              ("another", "did not sign")]:
            expect(hashwarp, table(node, user, SIGNET_ADDRESS, wallet=wallet), cause, "unlock")


def test_a_client_outside_rpcallowip(hashwarp, user):
    """Core allows all of loopback, so both run in a network of their own with another address."""
    namespace = [need("unshare"), "--map-root-user", "--net"]
    if subprocess.run([*namespace, need("ip"), "link"], capture_output=True).returncode:
        pytest.skip("no network namespace can be made")
    node, host = Bitcoind(hashwarp.folder), "192.0.2.1"
    login = (["--cookie-file", node.cookie_file] if user == COOKIE
             else ["-u", user, "-p", node.password])
    start, doctor = (shlex.join(map(str, words)) for words in [
        [node.program, *node.arguments(), f"-rpcbind={host}", "-daemonwait"],
        [BINARY, "doctor", "-t", 1, "-o", f"http://{host}:{node.port}", "--coinbase-addr", ADDRESS,
         *login]])
    done = subprocess.run(
        [*namespace, "sh", "-ec", f"ip link set lo up; ip address add {host} dev lo; {start}; "
         f"{doctor} || true; kill $(cat {node.folder}/regtest/bitcoind.pid)"],
        env=hashwarp.env, capture_output=True, text=True, timeout=PATIENCE)
    assert "hung up" in done.stdout and "rpcallowip" in done.stdout, done.stdout + done.stderr
