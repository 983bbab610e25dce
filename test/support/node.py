"""A model of Bitcoin Core on loopback, which judges the blocks that it is sent.

It is stricter than a node in that a block must have the template's transactions, and must pay all
that it may to `address`. other_nodes.py and signet.py have the other chains.
"""

import contextlib
import os
import struct
import time

from . import chain
from .block_tree import BlockTree, parse_hash, shown
from .json_rpc import Refusal
from .program import wait_for
from .serialization import Block, Input, Transaction

ADDRESS, SCRIPT = "an-address-of-a-small-chain", b"\x51\x20" + bytes(range(32))
COMMITMENT_START = bytes.fromhex("6a24aa21a9ed")
BITCOIN = "000000000019d6689c085ae165831e934ff763ae46a2a6c172b3f1b60a8ce26f"
OUT_OF_REACH = 0x1703255b  # bits that no test will meet


def reload_and_restart(daemon, node, turns):
    """End the daemon's connection to `node` so many times, each time once it is mining."""
    for turn in range(turns):
        wait_for(lambda: daemon.log.count("logged in") > turn)
        daemon.wait_status(lambda s: s["hashes"])
        if turn % 2:
            daemon.stop()
            daemon.start()
        else:
            daemon.configure(node.table(coinbase_tag=f"turn {turn}"))
            daemon.command("reload")


class Node(BlockTree):
    """`accepted` has the bytes of each block that became the tip, `refused` every other verdict."""

    subversion, network = "/Satoshi:30.0.0/", "regtest"
    address, script = ADDRESS, SCRIPT
    reward = chain.REWARD
    bits = 0x1e0fffff  # a million hashes a block
    last_height = 10**9  # after which blocks are out of reach
    version = 0x20000000
    version_mask = chain.ROLLING_MASK  # the bits in which a block may differ from `version`
    transaction_version = 2
    segwit = True
    waiting = None  # transactions in a template; by default the tip's height, up to 300
    extras = {}  # of the template
    omitted = ()  # keys of the template
    template_refusal = proposal_refusal = submit_refusal = None  # (code, message)
    verdict = None  # for every proposal and block, valid or not
    acceptance = None  # the reply to a valid block
    late_faults = ["bad-cb-amount"]  # found only once the block is stored, and so remembered
    faulty = ()  # the hashes of blocks with those faults
    started = time.time()
    is_loading = False  # whether it is reindexing, or reading its mempool from disk
    headers_ahead = 0  # of blocks that it has yet to connect
    parks = False  # whether a valid block is kept off the best chain, without a word

    def table(self, **keys):
        """A [[pool]] table for this node."""
        return {"url": self.url, "user": "miner", "payout_address": self.address} | keys

    def landmarks(self):
        return {840_000: "0000000000000000000320283a032748cef8227873ff4872689bf23f1cda83a5"
                } if self.genesis == BITCOIN else {}

    def rpc_uptime(self):
        return int(time.time() - self.started)

    def rpc_getnetworkinfo(self):
        return {"subversion": self.subversion, "connections": 1}

    def rpc_getblockchaininfo(self):
        target = chain.target_from_bits(self.bits_at(self.height))
        return {"chain": self.network, "blocks": self.height - 1,
                "headers": self.height - 1 + self.headers_ahead, "bestblockhash": shown(self.tip),
                "initialblockdownload": self.is_loading or self.height == 1,
                "time": self.times[self.tip], "difficulty": chain.difficulty_of(target)}

    def rpc_getmempoolinfo(self):
        return {"loaded": not self.is_loading, "size": len(self.transactions(self.tip))}

    @contextlib.contextmanager
    def reindexing(self, height):
        """Stand at `height` of a reindex, in which Core gives templates and takes blocks."""
        with self.changed:
            whole = {name: getattr(self, name) for name in ("tip", "height", "best")}
            self.is_loading, self.headers_ahead = True, self.height - 1 - height
            self.tip, self.height = self.best[height], height + 1
            self.best = {at: block for at, block in self.best.items() if at <= height}
        yield
        with self.changed:
            vars(self).update(whole, is_loading=False, headers_ahead=0)

    def rpc_validateaddress(self, address):
        script = self.scripts().get(address)
        return {"isvalid": bool(script)} | (
            {"address": address, "scriptPubKey": script.hex()} if script else {})

    def scripts(self):
        return {self.address: self.script}

    def bits_at(self, height):
        return self.bits if height <= self.last_height else OUT_OF_REACH

    def transactions(self, parent):
        count = min(self.heights[parent], 300) if self.waiting is None else self.waiting
        inputs = [Input(parent + struct.pack("<I", index), witness=(b"\x51",) * self.segwit)
                  for index in range(count)]
        return [Transaction(self.transaction_version, [each], [(10**6, SCRIPT)]) for each in inputs]

    def commitment(self, transactions):
        """The script of the witness commitment, or None if this block has none."""
        root = chain.merkle_root([bytes(32)] + [chain.sha256d(t.encode()) for t in transactions])
        return COMMITMENT_START + chain.sha256d(root + bytes(32)) if self.segwit else None

    def template(self):
        transactions, bits = self.transactions(self.tip), self.bits_at(self.height)
        template = {
            "capabilities": ["proposal"], "version": self.version, "height": self.height,
            "previousblockhash": shown(self.tip), "coinbaseaux": {}, "coinbasevalue": self.reward,
            "curtime": self.now(), "mintime": self.now() - 3600, "bits": f"{bits:08x}",
            "target": f"{chain.target_from_bits(bits):064x}", "noncerange": "00000000ffffffff",
            "mutable": ["time", "transactions", "prevblock"], "sigoplimit": 80000,
            "sizelimit": 4000000, "longpollid": shown(self.tip) + "1",
            "transactions": [{"data": each.encode().hex(), "txid": shown(each.txid), "fee": 0,
                              "hash": shown(chain.sha256d(each.encode())), "depends": []}
                             for each in transactions]}
        if commitment := self.commitment(transactions):
            template |= {"rules": ["csv", "!segwit", "taproot"], "vbavailable": {}, "vbrequired": 0,
                         "weightlimit": 4000000, "default_witness_commitment": commitment.hex()}
        return template

    def required_rules(self):
        return ["segwit"] * self.segwit

    def rpc_getblocktemplate(self, request):
        if request.get("mode") == "proposal":
            assert request.get("workid") == self.extras.get("workid")
            return self.judge_proposal(request["data"])
        if self.template_refusal:
            raise Refusal(*self.template_refusal)
        if "longpollid" in request:
            self.wait_past(parse_hash(request["longpollid"][:64]))
        for rule in self.required_rules():
            if rule not in request.get("rules", ()):
                raise Refusal(-8, f"getblocktemplate must be called with the {rule} rule set")
        return {key: value for key, value in (self.template() | self.extras).items()
                if key not in self.omitted}

    def decode(self, data):
        return Block(data, has_witnesses=self.segwit)

    def decoded(self, text):
        try:
            return self.decode(bytes.fromhex(text))
        except EOFError:
            raise Refusal(-22, "Block decode failed") from None

    def is_paid_in_full(self, outputs):
        return outputs == [(self.reward, self.script)]

    def checks(self, block):
        """Each rule that a proposal is checked for too, by the reason given for its breach."""
        coinbase, height = block.coinbase, self.heights[block.parent] + 1
        spend, transactions = coinbase.inputs[0], self.transactions(block.parent)
        commitment = self.commitment(transactions)
        paid = [output for output in coinbase.outputs if not output[1].startswith(COMMITMENT_START)]
        committed = [(value, to[:38]) for value, to in coinbase.outputs if (value, to) not in paid]
        return {
            "bad-txnmrklroot": block.root == chain.merkle_root(t.txid for t in block.transactions),
            "bad-cb-missing": [each.spent for each in coinbase.inputs] == [bytes(32) + b"\xff" * 4],
            "bad-diffbits": block.bits in (self.bits, self.bits_at(height)),
            "time-too-new": block.time < self.now() + 600,
            f"bad-version({block.version:#010x})": self.is_version_good(block.version),
            "bad-cb-height": spend.script.startswith(chain.push_height(height)),
            "bad-cb-length": 2 <= len(spend.script) <= 100,
            "bad-cb-locktime": coinbase.lock_time == height - 1 and spend.sequence != 0xffffffff,
            "bad-cb-amount": self.is_paid_in_full(paid),
            "bad-witness-merkle-match": committed == [(0, commitment)] * bool(commitment),
            "bad-witness-nonce-size": spend.witness == (bytes(32),) * bool(commitment),
            "bad-txns": block.transactions[1:] == transactions,
            "bad-blk-length": not block.rest,
        }

    def is_version_good(self, version):
        """The low eight bits are votes, which a miner may withhold."""
        return (version ^ self.version) & ~self.version_mask & ~0xff == 0

    def fault_of(self, block):
        if not block.transactions or not block.coinbase.inputs:
            return "bad-cb-missing"
        return next((fault for fault, holds in self.checks(block).items() if not holds), None)

    def judge_proposal(self, text):
        if self.proposal_refusal:
            raise Refusal(*self.proposal_refusal)
        block = self.decoded(text)
        if block.parent != self.tip:
            return "inconclusive-not-best-prevblk"
        return self.verdict or self.fault_of(block)

    def fault_of_work(self, block):
        """What a proposal is not checked for."""
        return chain.hash_number(block.header) > chain.target_from_bits(block.bits) and "high-hash"

    def is_parked(self, block):
        return self.parks

    def rpc_submitblock(self, text, options=None):
        assert (options or {}).get("workid") == self.extras.get("workid")
        if self.submit_refusal:
            raise Refusal(*self.submit_refusal)
        block = self.decoded(text)
        if block.hash in self.heights:
            return "duplicate-invalid" if self.is_invalid(block.hash) else "duplicate"
        if reply := self.verdict or self.judge_block(block):
            self.refused.append(reply)
            return reply
        if self.tip == block.hash:
            self.accepted.append(block.data)
        else:
            self.refused.append("parked")
        return self.acceptance

    def is_invalid(self, block_hash):
        return block_hash in self.excluded and not self.parks

    def judge_block(self, block):
        if block.parent not in self.heights:
            return "prev-blk-not-found"
        if self.is_invalid(block.parent):
            return "bad-prevblk"
        if fault := self.fault_of_work(block) or self.fault_of(block):
            if fault in self.late_faults:
                self.faulty += (block.hash,)
                self.attach(block.hash, block.parent, is_eligible=False)
            return fault
        is_longest = self.heights[block.parent] + 1 >= self.height
        self.attach(block.hash, block.parent, not self.is_parked(block), block.time)
        return None if is_longest else "inconclusive"


class NodeWithMempool(Node):
    """Keeps one template for all callers as Core does: until the tip moves, or for over 5 s."""

    mempool = ()
    kept = (None, 0, [])  # that template's parent, its time and its transactions

    def send(self):
        """Someone sends a transaction, which is returned."""
        with self.changed:
            sent = Transaction(2, [Input(os.urandom(36), witness=(b"\x51",))], [(10**6, SCRIPT)])
            self.mempool += (sent,)
            return sent

    def rpc_getmempoolinfo(self):
        return {"loaded": True, "size": len(self.mempool)}

    def transactions(self, parent):
        return self.kept[2]

    def template(self):
        parent, made, transactions = self.kept
        if parent != self.tip or (transactions != list(self.mempool) and self.now() - made > 5):
            self.kept = (self.tip, self.now(), list(self.mempool))
        return super().template()

    def judge_block(self, block):
        reply = super().judge_block(block)
        if not reply:
            self.mempool = tuple(each for each in self.mempool if each not in block.transactions)
        return reply
