"""The blocks that are built from a node's templates."""

import json
import re
from pathlib import Path

import pytest

from support.node import COMMITMENT_START, Node
from support.program import wait_for
from support.state import waiting_blocks

FORK = {"genesis": "11" * 32}


@pytest.mark.parametrize("first, count, settings", [
    (1, 20, {"bits": 0x207fffff}), (126, 4, {}), (254, 4, {"segwit": False}),
    (32767, 2, {"unknown": ["getbestblockhash"]}), (17, 2, {"extras": {"workid": 'é"\\'}}),
    (1, 1, {"omitted": ["transactions"]}),
    (1, 2, {"acceptance": {"first": "high-hash", "second": None, "third": "stale"}}),
    (2**23 - 1, 2, {"extras": {"coinbaseaux": {"f": "0102"}}})])
def test_one_valid_block_is_sent_for_each_template(hashwarp, first, count, settings):
    with Node(height=first, last_height=first + count - 1, **settings) as node:
        daemon = hashwarp.start(node.table(coinbase_tag="é" * 32))
        status = daemon.wait_status(lambda s: s["blocks"] == count)
        assert len(node.accepted) == count and not node.refused
        assert all(("é" * 32).encode() in block for block in node.accepted)
        assert status["pools"][0]["user"] == "" and "secret" not in json.dumps(status) + daemon.log
        wait_for(lambda: not waiting_blocks(daemon.state_dir))


def test_a_commitment_that_comes_before_segwit_begins_gives_the_block_no_witness(hashwarp):
    early = {"rules": ["csv"], "default_witness_commitment": (COMMITMENT_START + bytes(32)).hex()}
    with Node(segwit=False, extras=early) as node:
        hashwarp.start(node.table())
        node.wait_accepted(1)


@pytest.mark.parametrize("settings, keys, mask", [
    ({}, {}, 0x1fffe000),
    ({"extras": {"vbavailable": {"vote": 28}}}, {}, 0x0fffe000),
    ({"version": 0x28000000, "extras": {"vbrequired": 1 << 27}}, {}, 0x17ffe000),
    (FORK, {}, 0x1fffe000),
    (FORK | {"version_mask": 0}, {}, 0),
    (FORK | {"extras": {"capabilities": []}}, {}, 0),
    (FORK | {"extras": {"capabilities": []}}, {"version_rolling": True}, 0x1fffe000),
    (FORK | {"version": 0x00010004}, {}, 0),
    (FORK | {"version": 0x20240004}, {}, 0),
    ({"version": 0x00010004}, {}, 0),
    ({}, {"version_rolling": False}, 0),
])
def test_versions_are_rolled_only_where_that_is_known_to_be_safe(hashwarp, settings, keys, mask):
    with Node(last_height=0, **settings) as node:
        status = hashwarp.start(node.table(**keys)).wait_status(lambda s: s["hashes"])
        assert status["pools"][0]["version_mask"] == mask


def test_no_vote_is_cast_for_a_rule_that_could_not_be_followed(hashwarp):
    votes = {"plain": 0, "!segwit": 1, "!mweb": 2}
    with Node(version=0x20000007, extras={"vbavailable": votes}) as node:
        hashwarp.start(node.table(version_rolling=False))
        node.wait_accepted(1)
        assert int.from_bytes(node.accepted[0][:4], "little") == 0x20000003


def peak_memory(daemon):
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return 1024 * int(re.search(r"VmHWM:\s+(\d+)", status)[1])


@pytest.mark.not_sanitized(reason="the sanitizers take memory of their own")
@pytest.mark.parametrize("transaction, is_good", [
    ({}, False), ({"data": "00" * 200, "txid": "11" * 32, "hash": "11" * 32, "fee": 1}, True)])
def test_a_large_template_takes_at_most_three_times_its_size(hashwarp, transaction, is_good):
    size = 16 * 2**20
    with Node(last_height=0, waiting=0, extras={"capabilities": []}) as node:
        daemon = hashwarp.start(node.table())
        daemon.wait_status(lambda s: s["hashes"])
        before = peak_memory(daemon)
        node.extras |= {"transactions": [transaction] * (size // len(f"{transaction}, "))}
        for height in (2, 3, 4) if is_good else (2,):
            node.advance()
            daemon.wait_status(lambda s: s["pools"][0]["jobs"] >= height if is_good
                               else "transaction 1 is malformed" in s["pools"][0]["reason"])
        assert peak_memory(daemon) - before < 3 * size
