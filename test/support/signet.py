"""A model of Bitcoin Core on a signet (BIP 325), with a wallet that can meet its challenge."""

import base64
import struct
from dataclasses import replace

from . import chain
from .json_rpc import Refusal
from .node import COMMITMENT_START, Node
from .serialization import Input, Reader, Transaction, counted, sized

SOLUTION_START = bytes.fromhex("ecc7daa2")
TRIVIAL = b"\x51"
KEY_HASH = b"\x00\x14" + bytes(range(20))  # met by a witness
MULTISIG = b"\x51\x21\x02" + bytes(range(32)) + b"\x51\xae"  # met by a script, as the public one is


def read_map(reader):
    """One section of a PSBT (BIP 174)."""
    return {key: reader.sized() for key in iter(reader.sized, b"")}


def encode_map(entries):
    return b"".join(sized(key) + sized(value) for key, value in entries.items()) + b"\0"


def read_push(reader):
    opcode = reader.number(1)
    return reader.take(opcode if opcode < 0x4c else reader.number(1 << opcode - 0x4c))


class Signet(Node):
    network = "signet"
    genesis = "00000008819873e925422c1ff0f99f7cc9bbb232af63a077a480a3633bee1ef6"
    challenge = TRIVIAL
    wallet = "signer"
    has_key = True
    wallet_refusal = None  # (code, message)
    wallet_hangs = False

    def required_rules(self):
        return ["signet", "segwit"]

    def template(self):
        template = super().template()
        return template | {"rules": template["rules"] + ["!signet"],
                           "signet_challenge": self.challenge.hex()}

    def signed(self, to_sign):
        """The input that meets the challenge. Hashes stand in for a signature and a key."""
        signature = (chain.sha256d(b"key" + to_sign.encode()) * 3)[:71]
        if self.challenge == KEY_HASH:
            return replace(to_sign.inputs[0], witness=(signature, bytes(33)))
        return replace(to_sign.inputs[0], script=b"\0" + sized(signature))

    def rpc_walletprocesspsbt(self, text, sign=True, sighash="DEFAULT", derivations=True,
                              finalize=True):
        self.changed.wait_for(lambda: not (self.wallet_hangs and self.is_running))
        if self.wallet_refusal:
            raise Refusal(*self.wallet_refusal)
        if self.path not in ("/", f"/wallet/{self.wallet}"):
            raise Refusal(-18, "Requested wallet does not exist or is not loaded")
        reader = Reader(base64.b64decode(text, validate=True))
        assert reader.take(5) == b"psbt\xff" and sign and finalize
        overall, spending, paying = read_map(reader), read_map(reader), read_map(reader)
        to_sign = Transaction.read(Reader(overall[b"\0"]))
        to_spend = Transaction.read(Reader(spending[b"\0"]))
        assert to_sign.inputs[0].spent == to_spend.txid + bytes(4) and not reader.read()
        if not self.has_key or to_spend.outputs != [(0, self.challenge)]:
            return {"psbt": text, "complete": False}
        spend = self.signed(to_sign)
        spending |= ({b"\x08": counted([sized(item) for item in spend.witness])} if spend.witness
                     else {b"\x07": spend.script})
        psbt = b"psbt\xff" + b"".join(map(encode_map, (overall, spending, paying)))
        return {"psbt": base64.b64encode(psbt).decode(), "complete": True,
                "hex": replace(to_sign, inputs=[spend]).encode().hex()}

    def has_good_solution(self, block):
        outputs = list(block.coinbase.outputs)
        at = max(i for i, (_, to) in enumerate(outputs) if to.startswith(COMMITMENT_START))
        commitment, rest = outputs[at][1][:38], outputs[at][1][38:]
        if not rest:
            return self.challenge == TRIVIAL
        solution = read_push(Reader(rest))
        # What is signed has the solution's push cut down to its first four bytes.
        outputs[at] = (0, commitment + sized(SOLUTION_START))
        unsigned = [replace(block.coinbase, outputs=outputs), *block.transactions[1:]]
        data = (block.header[:36] + chain.merkle_root(each.txid for each in unsigned)
                + struct.pack("<I", block.time))
        to_spend = Transaction(0, [Input(bytes(32) + b"\xff" * 4, b"\0" + sized(data), 0)],
                               [(0, self.challenge)])
        spend = self.signed(Transaction(0, [Input(to_spend.txid + bytes(4), b"", 0)],
                                        [(0, b"\x6a")]))
        return solution == SOLUTION_START + sized(spend.script) + counted(
            [sized(item) for item in spend.witness])

    def fault_of_work(self, block):
        """Core checks the solution only where it checks the proof of work."""
        return super().fault_of_work(block) or (
            not self.has_good_solution(block) and "bad-signet-blksig")
