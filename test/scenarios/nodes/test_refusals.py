"""A node that cannot be mined on is explained before any work is wasted."""

import os
import re
import subprocess
import time

import pytest

from support.node import BITCOIN, Node
from support.other_nodes import Auroracoin, DigiByte
from support.program import BINARY, free_port, wait_for
from support.v1_pool import Pool


@pytest.mark.parametrize("settings, keys, words", [
    ({}, {"payout_address": "bc1typo"}, "calls payout_address bc1typo invalid"),
    ({}, {"payout_address": ""}, "needs payout_address"),
    ({"login": b"other:login"}, {}, "refused the log-in (HTTP status 401)"),
    ({"template_refusal": (-10, "in initial sync")}, {}, "still syncing"),
    ({"template_refusal": (-9, "not connected")}, {}, "has no peers"),
    ({"proposal_refusal": (-22, "Block decode failed")}, {}, "Block decode failed"),
    ({"extras": {"masternode": [{"script": "51", "amount": 5}]}}, {}, '"masternode" changes a'),
    ({"extras": {"coinbasetxn": {"data": "00"}}}, {}, "changes a block"),
    ({"extras": {"pow_algo": "scrypt"}}, {}, "it is for scrypt"),
    ({"subversion": "/DigiByte:7.17.3/"}, {"chain": "peercoin"}, "the node is on DigiByte"),
    ({}, {"chain": "signet"}, "the node is on Bitcoin (regtest)"),
    ({"verdict": "bad-cb-minerfund"}, {}, "would reject our blocks (bad-cb-minerfund)"),
    ({"verdict": {"reject-reason": "bad-fund"}}, {}, "would reject our blocks (bad-fund)"),
    ({"extras": {"vbavailable": {"!mweb": 4}, "vbrequired": 16}}, {}, 'needs the rule "mweb"'),
    ({"extras": {"transactions": {}}}, {}, '"transactions" is not a list'),
    ({"extras": {"rules": ["!segwit", "!mweb"]}}, {}, 'needs the rule "mweb"'),
    ({"extras": {"transactions": [{"data": "0g"}]}}, {}, "transaction 1 is malformed"),
    ({"extras": {"workid": "w" * 256}}, {}, '"workid" is over the limit of 255'),
    ({"segwit": False, "extras": {"rules": ["!segwit"], "transactions": [
        {"data": "00" * 10, "txid": "11" * 32, "hash": "22" * 32}]}}, {}, "has witnesses, but no"),
    ({"extras": {"height": -1}}, {}, '"height" is missing or out of range'),
    ({"raw_reply": b"<html>"}, {}, "is not JSON-RPC"),
    ({"raw_reply": 2**20}, {}, "over the limit of 0.25 MiB"),
    ({"extras": {"padding": [{}] * 100_000}}, {}, "has too much beside its transactions"),
    ({"extras": {"transactions": [{}] * 100_000}}, {}, "transaction 1 is malformed"),
    ({"template_refusal": (-8, "needs the blake2b rule")}, {}, "demands something"),
    ({"busy_for": ["getblocktemplate"]}, {}, "raise the node's rpcworkqueue"),
    ({"allowed": ["validateaddress", "getblockhash", "getblocktemplate"]}, {},
     "forbids the call submitblock"),
    ({"silent_for": ["getmempoolinfo"]}, {}, "not its peer-to-peer port"),
    ({"genesis": BITCOIN, "subversion": "/Satoshi:29.3.0/Knots:20260508/"}, {}, "left Bitcoin"),
    ({"genesis": "000000bc0ddf15573115c44b81d8b10e9ebd868b5c967f408bda273656f30e28"}, {}, "eMark"),
    ({"genesis": BITCOIN, "network": "main"}, {"max_difficulty": 1}, "for Bitcoin's test networks"),
])
def test_a_node_that_cannot_be_mined_on_is_explained_and_failover_goes_on(
        hashwarp, settings, keys, words):
    if isinstance(settings.get("raw_reply"), int):
        settings = {"raw_reply": bytes(settings["raw_reply"])}
    with Node(**settings) as node, Pool() as backup:
        daemon = hashwarp.start(node.table(**keys), backup)
        daemon.wait_status(lambda s: words in s["pools"][0]["reason"])
        backup.wait_accepted()
        assert not any(block for block, in node.calls("submitblock"))


def test_a_template_over_the_limit_is_refused(hashwarp):
    with Node(extras={"transactions": [{"data": "00" * 2**26}]}) as node:
        hashwarp.start(node.table()).wait_log("over the limit of 128 MiB")


def test_an_unknown_fork_whose_default_is_scrypt_fails_doctor(hashwarp):
    with Auroracoin(genesis="11" * 32) as node:
        done = hashwarp.run("doctor", "-t", 1, "-o", node.url, "--coinbase-addr", node.address)
        assert done.returncode == 1 and "set algo=sha256d" in done.stdout


@pytest.mark.parametrize("keys", [{}, {"block_interval": 1}], ids=str)
def test_the_first_block_that_we_built_wrongly_stops_mining_until_the_node_restarts(hashwarp, keys):
    with Auroracoin(genesis="11" * 32, unknown=["getmininginfo"], bits=0x207fffff,
                    started=0) as node:
        daemon = hashwarp.start(node.table(**keys))
        daemon.wait_status(lambda s: "rejected our block (invalid)" in s["pools"][0]["reason"])
        daemon.command("reload")  # which has it try again at once
        daemon.wait_status(lambda s: s["pools"][0]["failures"] == 2)
        # A hit that was already on its way from the device is still sent, so the log is counted.
        assert daemon.log.partition(" is down")[0].count(" is rejected") == 1
        assert daemon.log.count("mining on") == 1
        node.algorithm, node.started = "sha256d", time.time()
        daemon.command("reload")
        node.wait_accepted(1)


@pytest.mark.parametrize("settings", [{"parks": True}, {"verdict": "time-too-new"}], ids=str)
def test_three_blocks_in_a_row_that_may_have_been_unlucky_stop_mining_too(hashwarp, settings):
    with Node(bits=0x207fffff, extras={"capabilities": []}, **settings) as node:
        daemon = hashwarp.start(node.table())
        wait_for(lambda: "our last 3 blocks" in daemon.log)
        assert len(node.refused) == 3


def test_the_cookie_is_read_again_after_the_node_restarts(hashwarp):
    cookie = hashwarp.folder / "cookie"
    with Node() as node:
        daemon = hashwarp.start(node.table(url=f"http://127.0.0.1:{node.port}", user="",
                                           cookie_file=cookie))
        daemon.wait_log("the node is running")
        for login in (b"__cookie__:first", b"__cookie__:second"):
            node.login = login
            cookie.write_bytes(login + b"\n")
            node.wait_accepted(len(node.accepted) + 3)


def test_a_field_that_changes_no_block_is_no_obstacle(hashwarp):
    with Node(extras={"masternode": [], "newlimit": 5}) as node:
        hashwarp.start(node.table())
        node.wait_accepted(1)


def test_a_node_that_cannot_check_proposals_is_said_to_be_unchecked(hashwarp):
    with Node(last_height=0, extras={"capabilities": []}) as node:
        daemon = hashwarp.start(node.table())
        assert daemon.wait_status(lambda s: s["hashes"])["pools"][0]["checked"] is False
        assert "unchecked" in daemon.command("status").stdout
        daemon.stop()
        assert "unchecked" in hashwarp.run("doctor", "--config", daemon.config).stdout


def test_a_node_s_address_without_its_scheme_is_answered_with_the_fix(hashwarp):
    with Node() as node:
        daemon = hashwarp.start({"url": f"127.0.0.1:{node.port}"})
        daemon.wait_status(lambda s: "http://" in s["pools"][0]["reason"])


def test_doctor_names_the_chain_the_height_the_difficulty_the_payee_and_the_wait(hashwarp):
    with DigiByte(height=4321, waiting=0, bits=0x1c00ffff) as node:
        daemon = hashwarp.start(node.table())
        daemon.stop()
        done = hashwarp.run("doctor", "--config", daemon.config)
    assert done.returncode == 0 and not node.calls("submitblock")
    for words in ("DigiByte", "4321", "difficulty 256", "pays 72000",
                  f"regtest DGB to {node.address}", "every"):
        assert words in done.stdout


def test_doctor_says_how_to_open_a_cookie_that_is_closed_to_us(hashwarp):
    cookie = hashwarp.folder / "cookie"
    cookie.touch(mode=0)
    # Root reads any file, unless it gives up that right.
    wrapper = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)
    done = subprocess.run(
        [*wrapper, BINARY, "doctor", "--url", f"http://127.0.0.1:{free_port()}", "--cookie-file",
         cookie, "--coinbase-addr", "address"], env=hashwarp.env, capture_output=True, text=True)
    assert done.returncode == 1 and "rpccookieperms=group" in done.stdout


def test_one_node_s_cookie_is_not_shown_to_a_node_on_another_port(hashwarp):
    (hashwarp.folder / ".bitcoin").mkdir()
    (hashwarp.folder / ".bitcoin/.cookie").write_text("__cookie__:of-the-node-on-8332")
    with Node() as node:
        daemon = hashwarp.start(node.table(url=f"http://127.0.0.1:{node.port}", user=""))
        daemon.wait_status(lambda s: "--cookie-file" in s["pools"][0]["reason"])
        assert not node.requests


def test_an_outage_does_not_lengthen_the_wait_after_one_refused_log_in(hashwarp):
    def advice():
        return "".join(each["advice"] for each in daemon.status()["problems"]
                       if "refused the log-in" in each["cause"])

    with Node(last_height=0) as node:
        daemon = hashwarp.start(node.table())
        daemon.wait_status(lambda s: s["hashes"])
    daemon.wait_status(lambda s: s["pools"][0]["failures"] >= 3)
    node.login = b"miner:not-yet"
    with node:
        assert float(re.search(r"next attempt is in ([\d.]+) s", wait_for(advice))[1]) <= 15
