"""Models of other chains' nodes, and of other implementations, as they differ from Bitcoin Core.

docs/nodes.md says which were written from a running node, and which from its source alone.
"""

import time

from . import chain
from .block_tree import parse_hash, shown
from .json_rpc import Refusal
from .node import BITCOIN, OUT_OF_REACH, Node
from .serialization import Block, Reader

# The example of the CashAddr specification.
CASH_SCRIPT = bytes.fromhex("76a91476a04053bda0a88bda5177b86a15c3b29f55987388ac")


class DigiByte(Node):
    """Bits 8 to 11 of the version name the algorithm, and a proposal's work is not checked."""

    subversion = "/DigiByte:7.17.3/"
    genesis = "4598a0f2b823aaf9e77ee6d5e46f1edb824191dcd48b08437b7cec17e6ae6e26"
    version, reward = 0x20000002, 72_000 * 10**8
    version_mask = chain.ROLLING_MASK | 0xf00
    extras = {"rules": ["segwit", "reservealgo", "odo"], "coinbaseaux": {"flags": ""}}
    SHA256D = 0x200
    algorithm = "scrypt"  # the node's -algo

    def rpc_getmininginfo(self):
        return {"pow_algo": self.algorithm}

    def rpc_getblocktemplate(self, request, algorithm=None):
        reply = super().rpc_getblocktemplate(request)
        if request.get("mode") != "proposal" and (algorithm or self.algorithm) == "sha256d":
            reply["version"] |= self.SHA256D
        return reply

    def judge_block(self, block):
        reply = super().judge_block(block)
        return "invalid" if reply in ("prev-blk-not-found", "bad-prevblk", "high-hash") else reply

    def fault_of_work(self, block):
        return block.version & 0xf00 != self.SHA256D and "high-hash" or super().fault_of_work(block)


class Auroracoin(DigiByte):
    subversion, network = "/Árni Magnússon:2021.1.2/", "main"
    genesis = "2a8e100939494904af825b488596ddd536b3a96226ad02e0f7ab7ae472b27a8e"
    reward = 125_000_000


class Peercoin(Node):
    """A transaction below version 3 has a time, and a block ends with a signature."""

    subversion = "/Satoshi:25.2.0/Peercoin:15.0.0(v0.15.0.0 Anisoptera)/"
    genesis = "00000001f757bb737f6596503e17cd17b0658ce630cc727c0cca81aec47c9f06"
    version, version_mask, transaction_version = 6, 0, 3
    reward = 49_990_000
    omitted, late_faults = ["vbavailable", "vbrequired"], []

    def decode(self, data):
        block = Block(data, timed_below=3)
        rest = Reader(block.rest)
        rest.sized()
        block.rest = rest.read()
        return block

    def is_version_good(self, version):
        return version == self.version

    def judge_block(self, block):
        reply = super().judge_block(block)
        if reply in ("bad-cb-amount", "bad-txnmrklroot", "high-hash"):
            self.refused.append(reply)
            raise Refusal(-100, "Block failed CheckBlock() function.")
        return reply


class BitcoinCash(Node):
    subversion, network, genesis = "/Bitcoin Cash Node:28.0.1(EB32.0)/", "main", BITCOIN
    address, script = "bitcoincash:qpm2qsznhks23z7629mms6s4cwef74vcwvy22gdx6a", CASH_SCRIPT
    segwit, extras = False, {"coinbaseaux": {"flags": ""}}
    least_transaction_size = 65
    expired_for = ()  # methods that meet the end of this release's life; in the node, all at once

    def landmarks(self):
        return {}

    def reply_to(self, call, path):
        if call["method"] not in self.expired_for:
            return super().reply_to(call, path)
        return {"result": None, "id": call.get("id"), "error": {
            "code": -100, "message": "RPC is disabled. This version of Bitcoin Cash Node is old"}}

    def checks(self, block):
        return super().checks(block) | {
            "bad-txns-version": block.coinbase.version in (1, 2),
            "bad-txns-undersize": len(block.coinbase.encode()) >= self.least_transaction_size}


class ECash(BitcoinCash):
    """A block that breaks a policy passes as a proposal and is taken in silence, but is parked."""

    subversion = "/Bitcoin ABC:0.33.10(EB32.0)/"
    address = "ecash:qpm2qsznhks23z7629mms6s4cwef74vcwva87rkuu2"
    extras, least_transaction_size = {}, 100
    has_fund = True
    staker = b"\x76\xa9\x14" + bytes(range(20)) + b"\x88\xac"  # None until there is a winner
    is_simple = False  # the node's -simplegbt
    is_too_soon = False  # whether the real-time target is still out of reach
    FUND = "ecash:prfhcnyqnl5cgrnmlfmms675w93ld7mvvqd0y8lz07"
    FUND_SCRIPT = bytes.fromhex("a914d37c4c809fe9840e7bfa77b86bd47163f6fb6c6087")

    def scripts(self):
        return super().scripts() | {self.FUND: self.FUND_SCRIPT}

    def template(self):
        template = super().template()
        template |= {"sigchecklimit": template.pop("sigoplimit"), "rtt": {
            "prevheadertime": [0] * 5, "prevbits": template["bits"], "nodetime": int(time.time()),
            "nexttarget": f"{OUT_OF_REACH:08x}" if self.is_too_soon else template["bits"]}}
        fund, stake = self.reward * 32 // 100, self.reward // 10
        if self.is_simple:
            payees = {"minerfund": {"script": self.FUND_SCRIPT.hex(), "amount": fund}
                      if self.has_fund else {}}
            if self.staker:
                payees["stakingrewards"] = {"script": self.staker.hex(), "amount": stake}
            return template | payees | {"coinbasetxn": {}}
        payees = {"minerfund": {"addresses": [self.FUND] * self.has_fund, "minimumvalue": fund}}
        if self.staker:
            payees["stakingrewards"] = {"minimumvalue": stake, "payoutscript": {
                "asm": "OP_DUP OP_HASH160", "hex": self.staker.hex(), "type": "pubkeyhash"}}
        return template | {"coinbasetxn": payees}

    def payees(self):
        return ([(self.reward * 32 // 100, self.FUND_SCRIPT)] * self.has_fund
                + [(self.reward // 10, self.staker)] * bool(self.staker))

    def is_paid_in_full(self, outputs):
        return sum(value for value, _ in outputs) == self.reward

    def is_parked(self, block):
        return self.parks or self.is_too_soon or not set(self.payees()) <= set(
            block.coinbase.outputs)

    def is_invalid(self, block_hash):
        return block_hash in self.faulty


class Namecoin(Node):
    """The version's upper half is the chain's id, which is checked with the proof of work."""

    subversion, network = "/Satoshi:31.99.0/", "main"
    genesis = "000000000062b72c5e2ceb45fbc8587e807c155b0da735e6483dfba2f0a9c770"
    version = 0x00010004

    def rpc_name_show(self):
        raise Refusal(-1, 'name_show "name"')

    def rpc_createauxblock(self):
        raise Refusal(-1, 'createauxblock "address"')

    def fault_of_work(self, block):
        return block.version >> 16 != 1 and "high-hash" or super().fault_of_work(block)


class Fractal(Node):
    subversion, network, genesis = "/Satoshi:0.2.2/", "main", BITCOIN
    rpc_createauxblock = Namecoin.rpc_createauxblock

    def landmarks(self):
        return {1: "00000000000000005a5c13fe33f6717c7ad81fc8837ae75e4693c16acbdd0f66"}


class BitcoinII(Node):
    subversion, network = "/Satoshi:29.1.0/", "main"
    genesis = "0000000028f062b221c1a8a5cf0244b1627315f7aa5b775b931cfec46dc17ceb"


class BitcoinCashII(BitcoinII):
    subversion, segwit, extras = "/Bitcoin Cash II:27.0.2/", False, {"rules": ["csv"]}


class BitcoinSilver(Node):
    subversion, network = "/BitcoinSilver:1.0.0/", "main"
    genesis = "00000ea8e97e04892a03df35947ff0c4df705723f5b18be7cc6456ed16e9788e"


class Btcd(Node):
    subversion = None
    # The example of BIP 173's key.
    address = "bcrt1qw508d6qejxtdg4y5r3zarvary0c5xw7kygt080"
    script = bytes.fromhex("0014751e76e8199196d454941c45d1b3a323f1433bd6")
    extras = {"coinbaseaux": {"flags": (b"\x0b/P2SH/btcd/").hex()}, "maxtime": 2**32 - 1,
              "weightlimit": 4000000,
              "mutable": ["time", "transactions/add", "prevblock", "coinbase/append"]}
    omitted = ["rules", "vbavailable", "vbrequired"]
    unknown, needs_version = ["waitfornewblock"], True

    def error_status(self, code):
        return 200

    def rpc_getnetworkinfo(self):
        if not self.subversion:
            raise Refusal(-1, "Command unimplemented")
        return super().rpc_getnetworkinfo()

    def rpc_validateaddress(self, address):
        return {"isvalid": address in self.scripts(), "address": address}

    def required_rules(self):
        return []

    def commitment(self, transactions):
        """Only a block with a witness transaction has one."""
        return super().commitment(transactions) if transactions else None

    def template(self):
        template = super().template()
        if commitment := template.get("default_witness_commitment"):
            template["default_witness_commitment"] = commitment[12:]
        return template

    def judge_proposal(self, text):
        reply = super().judge_proposal(text)
        return {"inconclusive-not-best-prevblk": "bad-prevblk",
                "bad-cb-amount": "bad-cb-value"}.get(reply, reply)

    def rpc_submitblock(self, text, options=None):
        reply = super().rpc_submitblock(text, options)
        if reply in (None, "inconclusive", "prev-blk-not-found"):
            return None
        words = {"duplicate": "already have block", "duplicate-invalid": "already have block",
                 "high-hash": "block hash of",
                 "bad-cb-amount": "coinbase transaction for block pays"}
        return f"rejected: {words.get(reply, reply)} {shown(self.decoded(text).hash)}"

    def rpc_getblockhash(self, height):
        if height >= self.height:
            raise Refusal(-1, "Block number out of range")
        return super().rpc_getblockhash(height)

    def rpc_getblockheader(self, text, verbose=True):
        header = super().rpc_getblockheader(text)
        if not self.is_on_best_chain(parse_hash(text)):
            raise Refusal(-32603, f"block {text} is not in the main chain")
        return header


class BitcoinUnlimited(BitcoinCash):
    subversion = "/BCH Unlimited:2.0.0(EB32; AD12)/"
    extras = {"sigchecklimit": 226950, "sigchecktotal": 0, "coinbaseaux": {"flags": ""}}

    def template(self):
        template = super().template()
        for transaction in template["transactions"]:
            del transaction["txid"]
        return template


class Bchd(Btcd, BitcoinUnlimited):
    subversion, network = "/bchwire:0.5.0/bchd:0.22.2(EB32.0)/", "mainnet"
    address, script = BitcoinCash.address, BitcoinCash.script
    omitted = [*Btcd.omitted, "weightlimit"]
    extras = Btcd.extras | BitcoinUnlimited.extras | {"coinbaseaux": {"flags": b"\6/bchd/".hex()}}
