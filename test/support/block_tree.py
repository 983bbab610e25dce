"""A node's blocks and its best chain, with the calls that read them."""

import os
import time
from collections import defaultdict

from . import chain
from .json_rpc import Refusal, Server


def shown(block_hash):
    """A hash as nodes print it."""
    return block_hash[::-1].hex()


def parse_hash(text):
    return bytes.fromhex(text)[::-1]


class BlockTree(Server):
    """Every block has the same work, so the longest chain is best, and of two the first seen."""

    height = 1  # of the next block
    genesis = "0f9188f13cb7b2c71f2a335e3a4fc328bf5beb436012afca590b1a11466e2206"
    tip_age = 0  # of the tip that it begins with, in seconds
    mock_time = None  # at which its clock stands still, as after setmocktime

    def __init__(self, **settings):
        super().__init__(**settings)
        self.tip = os.urandom(32) if self.height > 1 else parse_hash(self.genesis)
        self.heights, self.parents = {self.tip: self.height - 1}, {}
        self.times = defaultdict(self.now, {self.tip: self.now() - self.tip_age})
        self.excluded = set()  # blocks that are invalid or parked, and their descendants
        self.best = {self.height - 1: self.tip}

    def now(self):
        return self.mock_time or int(time.time())

    def landmarks(self):
        """The real hashes of blocks by which its chain is recognised, by their heights."""
        return {}

    def attach(self, block_hash, parent, is_eligible=True, block_time=None):
        self.times[block_hash] = block_time or self.now()
        self.heights[block_hash], self.parents[block_hash] = self.heights[parent] + 1, parent
        if not is_eligible or parent in self.excluded:
            self.excluded.add(block_hash)
        self.choose_tip()

    def choose_tip(self):
        eligible = (each for each in self.heights if each not in self.excluded)
        self.tip = block = max(eligible, key=self.heights.get)
        self.height, self.best = self.heights[block] + 1, {}
        while block:
            self.best[self.heights[block]] = block
            block = self.parents.get(block)
        self.changed.notify_all()

    def advance(self, count=1, replacing=0, parent=None):
        """Another miner adds `count` blocks, in place of the last `replacing` or on `parent`."""
        with self.changed:
            parent = parent or self.best[self.height - 1 - replacing]
            for _ in range(count):
                self.attach(block := os.urandom(32), parent)
                parent = block

    def invalidate(self, block_hash):
        """What the operator's `invalidateblock` does."""
        with self.changed:
            self.excluded.add(block_hash)
            self.excluded.update(child for child, parent in self.parents.items()
                                 if parent in self.excluded)
            self.choose_tip()

    def reconsider(self):
        with self.changed:
            self.excluded.clear()
            self.choose_tip()

    def is_on_best_chain(self, block_hash):
        return self.best.get(self.heights.get(block_hash)) == block_hash

    def rpc_getbestblockhash(self):
        return shown(self.tip)

    def rpc_getblockcount(self):
        return self.height - 1

    def rpc_getblockhash(self, height):
        if height in self.landmarks():
            return self.landmarks()[height]
        if not 0 <= height < self.height:
            raise Refusal(-8, "Block height out of range")
        older = chain.sha256d(b"%d" % height) if height else parse_hash(self.genesis)
        return shown(self.best.get(height, older))

    def rpc_getblockheader(self, text, verbose=True):
        if (block := parse_hash(text)) not in self.heights:
            raise Refusal(-5, "Block not found")
        height = self.heights[block]
        return {"hash": text, "height": height, "time": self.times[block],
                "confirmations": self.height - height if self.is_on_best_chain(block) else -1} | (
            {"previousblockhash": shown(self.parents[block])} if block in self.parents else {})

    def rpc_waitfornewblock(self, milliseconds=0):
        self.wait_past(self.tip, milliseconds / 1000 or None)
        return {"hash": shown(self.tip), "height": self.height - 1}

    def wait_past(self, tip, timeout=None):
        self.changed.wait_for(lambda: self.tip != tip or not self.is_running, timeout)
