"""Times `genesis` on GPU 0, beside `bench` and `bitcoin-util grind`. From the folder test:

    python3 -m bench.search [BITCOIN_UTIL]
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from support.program import Program

# The bits of each difficulty, and how many blocks to make. One block's time is a matter of luck.
DIFFICULTIES = {1: ("1d00ffff", 5), 100: ("1c028f59", 2)}
FIRST_TIME = 1798761600


def timed(program, *arguments):
    """The command's JSON, with its whole time, the start of the GPU included."""
    began = time.monotonic()
    done = program.run(*arguments, "--gpus", 0, "--json", timeout=600)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout) | {"whole_seconds": time.monotonic() - began}


def genesis_blocks(program, bits, count):
    return [timed(program, "genesis", "--message", f"block {number}", "--script", "6a",
                  "--bits", bits, "--time", FIRST_TIME) for number in range(count)]


def summary(blocks):
    hashes = sum(block["hashes"] for block in blocks)
    return {"rate": hashes / sum(block["seconds"] for block in blocks),
            "hashes": [block["hashes"] for block in blocks],
            "whole_seconds": [round(block["whole_seconds"], 2) for block in blocks],
            "overhead_seconds": statistics.median(block["whole_seconds"] - block["seconds"]
                                                  for block in blocks)}


def peer(bitcoin_util, block):
    """It cannot move the time on, so it gets a header that is known to have a nonce."""
    began = time.monotonic()
    header = subprocess.check_output([bitcoin_util, "grind", block["header"]], text=True).strip()
    seconds = time.monotonic() - began
    nonce = int.from_bytes(bytes.fromhex(header)[76:], "little")
    return {"cores": len(os.sched_getaffinity(0)), "nonce": nonce, "seconds": seconds,
            "rate": nonce / seconds}


def main():
    with tempfile.TemporaryDirectory() as folder:
        program = Program(Path(folder))
        results = {"bench": timed(program, "bench", "--no-version-rolling", "--seconds", 4)[
            "hashrate"]}
        blocks = {name: genesis_blocks(program, *plan) for name, plan in DIFFICULTIES.items()}
        results |= {f"difficulty {name}": summary(made) for name, made in blocks.items()}
        for bitcoin_util in sys.argv[1:]:
            results["bitcoin-util"] = peer(bitcoin_util, min(blocks[1], key=lambda b: b["nonce"]))
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
