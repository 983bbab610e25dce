"""What the tests of `genesis` and `grind` share."""

import itertools
import struct

from . import chain

CPU = ["--gpus", "none", "--cpu-threads", 2]
LAST_NONCE = 2**32 - 1


def first_solution(header, nonce=0):
    """The first header from that nonce on that meets its target, found by trying each in turn."""
    time, bits = struct.unpack("<II", header[68:76])
    for number in itertools.count((time << 32) + nonce):
        tried = header[:68] + struct.pack("<III", number >> 32, bits, number & LAST_NONCE)
        if chain.hash_number(tried) <= chain.target_from_bits(bits):
            return tried
