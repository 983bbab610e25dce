"""`hashwarp blocks`: its pages, its filters, a block's bytes and the earnings."""

import json
import os
import signal

import pytest

from support.clients import get
from support.node import Node
from support.program import free_port, wait_for
from support.state import add_history, made_up_chain

COUNT = 2100  # which is more than two of the pages that it reads


@pytest.fixture
def blocks(hashwarp):
    add_history(hashwarp, hashwarp.folder / "state", made_up_chain(COUNT))
    return lambda *flags: hashwarp.run("blocks", "--state-dir", hashwarp.folder / "state", *flags)


def heights(done):
    return [each["height"] for each in json.loads(done.stdout)["blocks"]]


def test_json_lists_all_and_text_the_latest_page_and_both_take_a_limit_and_a_state(blocks):
    assert heights(blocks("--json")) == list(range(1, COUNT + 1))
    assert heights(blocks("--json", "--limit", 1500)) == list(range(COUNT - 1499, COUNT + 1))
    assert heights(blocks("--json", "--limit", 10**9)) == list(range(1, COUNT + 1))
    assert heights(blocks("--json", "--state", "confirmed", "--limit", 2)) == [COUNT - 1, COUNT]
    assert heights(blocks("--json", "--state", "lost")) == []
    text = blocks().stdout
    assert text.count(" confirmed ") == 20 and f"the latest 20 of {COUNT}" in text
    assert blocks("--limit", 3).stdout.count(" confirmed ") == 3
    assert "no such block" in blocks("--state", "orphaned").stdout


@pytest.mark.parametrize("flags, status, words", [
    (["--state", "good"], 2, "write lost, found"), (["--limit", 0], 2, "--limit"),
    (["--hex", "12"], 2, "64 hexadecimal"), (["--hex", "0" * 64, "--json"], 2, "takes no"),
    (["--hex", "0" * 64], 1, "no block 0000")])
def test_a_bad_request_names_its_fault(hashwarp, flags, status, words):
    done = hashwarp.run("blocks", *flags)
    assert done.returncode == status and words in done.stderr and not done.stdout
    assert not (hashwarp.folder / "hashwarp").exists()


def test_a_block_s_bytes_are_printed_until_it_is_confirmed(hashwarp):
    with Node(last_height=1) as node:
        daemon = hashwarp.start(node.table())
        [block] = daemon.wait_blocks("accepted")
        done = wait_for(lambda: daemon.command("blocks", "--hex", block["hash"].upper()).stdout)
        assert done == node.accepted[0].hex() + "\n"
        node.advance(100)
        wait_for(lambda: "no longer kept"
                 in daemon.command("blocks", "--hex", block["hash"]).stderr)


@pytest.mark.not_sanitized(reason="the sanitizers cannot write their reports as that user")
@pytest.mark.parametrize("how", [None, signal.SIGTERM, signal.SIGKILL], ids=str)
def test_a_user_who_may_only_read_gets_the_list(hashwarp, how):
    if os.geteuid():
        pytest.skip("needs root")
    hashwarp.folder.chmod(0o755)
    with Node(last_height=2) as node:
        daemon = hashwarp.start(node.table())
        wait_for(lambda: [each["state"] for each in daemon.listed_blocks()] == ["accepted"] * 2)
        if how:
            daemon.stop(how)
        flags = ["blocks", "--json", "--state-dir", daemon.state_dir]
        assert heights(hashwarp.run(*flags, user=65534, group=0, extra_groups=[])) == [1, 2]
        done = hashwarp.run(*flags, user=65534, group=65534, extra_groups=[])
        assert done.returncode == 1 and "the daemon's user" in done.stderr


def test_every_view_has_the_same_earnings_and_keeps_test_coins_apart(hashwarp):
    port, real_genesis = free_port(), (
        "000000000019d6689c085ae165831e934ff763ae46a2a6c172b3f1b60a8ce26f")
    with Node(last_height=2) as test, \
            Node(last_height=1, network="main", genesis=real_genesis) as real:
        daemon = hashwarp.start(test.table(), real.table(), mining={"strategy": "split"},
                                monitoring={"metrics": f"127.0.0.1:{port}"})
        daemon.wait_blocks("accepted", "accepted", "accepted")
        test.advance(99)
        totals = daemon.wait_status(lambda s: s["block_states"]["confirmed"])["totals"]
        assert {each["network"]: (each["coin"], each["blocks"], each["confirmed_units"],
                                  each["maturing_units"]) for each in totals} == {
            "main": ("BTC", 1, 0, Node.reward), "regtest": ("BTC", 2, Node.reward, Node.reward)}
        line = "3.125 regtest BTC spendable, 3.125 regtest BTC maturing"
        text = daemon.command("status").stdout
        assert line in text and ": 0 BTC spendable, 3.125 BTC maturing" in text
        labels = 'chain="bitcoin",coin="BTC",network="regtest"'
        assert {f"hashwarp_earned_blocks{{{labels}}} 2",
                f'hashwarp_earned_units{{{labels},state="confirmed"}} {Node.reward}',
                f'hashwarp_earned_units{{{labels},state="maturing"}} {Node.reward}'} <= set(
            get(port, "/metrics")[1].splitlines())
        daemon.stop()
    listed = json.loads(hashwarp.run("blocks", "--json", "--config", daemon.config).stdout)
    assert sorted(listed["totals"], key=str) == sorted(totals, key=str)
    assert line in hashwarp.run("blocks", "--config", daemon.config).stdout
