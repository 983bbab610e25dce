"""Counts a cubin's instructions by the pipe that runs them.

An instruction has 128 bits, of which the lowest nine name the operation.
"""

import struct
from collections import Counter

OLDEST_ARCHITECTURE = 70  # older ones are encoded otherwise
PIPES = {
    "integer": {"MOV": 0x002, "SEL": 0x007, "ISETP": 0x00c, "IADD3": 0x010, "LEA": 0x011,
                "LOP3": 0x012, "PRMT": 0x016, "SHF": 0x019, "IADD": 0x035},
    "multiply": {"IMAD": 0x024, "IMAD.WIDE": 0x025, "VIADD": 0x036},
    "fp32": {"FMUL": 0x020, "HFMA2": 0x031},
    "clmad": {"CLMAD": 0x02c},
}
PIPE_OF = {code: pipe for pipe, operations in PIPES.items() for code in operations.values()}
BRANCH, EXIT, BARRIER, NOP = 0x147, 0x14d, 0x11d, 0x118
LOCAL_MEMORY = {0x183, 0x187}  # LDL and STL, which a spill needs
EXECUTABLE = 4  # a section's flag


def operations(cubin):
    table, = struct.unpack_from("<Q", cubin, 0x28)
    entry_size, count = struct.unpack_from("<2H", cubin, 0x3a)
    for index in range(count):
        flags, _, start, size = struct.unpack_from("<4Q", cubin, table + index * entry_size + 8)
        if flags & EXECUTABLE:
            return [low & 0x1ff for low, in struct.iter_unpack("<H14x", cubin[start:start + size])]
    raise ValueError("the cubin has no code")


def count_by_pipe(cubin):
    """Counts the longest run without a branch, which is one hash. A barrier begins a new run."""
    runs = [[]]
    for operation in operations(cubin):
        runs[-1].append(operation)
        if operation in (BRANCH, EXIT, BARRIER):
            runs.append([])
    return Counter(PIPE_OF.get(each, "other") for each in max(runs, key=len) if each != NOP)
