"""Measures what a long history of blocks costs. From the folder test:

    python3 -m bench.state [COUNT...]

Each history is written as the files of format 2 and imported, so the import is measured too. Times
are processor time of the one process, without its worker, and memory is its peak resident size.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from support.block_tree import parse_hash
from support.node import Node
from support.program import BINARY, Program, wait_for
from support.state import query, write_old_history

NEW_BLOCKS = 400


def processor_time(pid):
    return time.clock_gettime(~pid << 3 | 2)  # the clock that clock_getcpuclockid gives


def peak_megabytes(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def measure_command(program, *arguments):
    """Reads all of its output. Python's own memory would count in a child's rusage."""
    with subprocess.Popen([BINARY, *map(str, arguments)], env=program.env,
                          stdout=subprocess.PIPE) as process:
        peak = 0
        while process.stdout.read(1 << 16):
            try:
                peak = peak_megabytes(process.pid)
            except IndexError:  # It has ended.
                pass
        usage = os.wait4(process.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime, peak


def put_on_chain(node, folder):
    """Give the node the latest stored blocks, and a hundred more."""
    with node.changed:
        for height, text in query(folder, "SELECT height, hash FROM blocks ORDER BY time DESC "
                                  "LIMIT 1000")[::-1]:
            node.heights[parse_hash(text)], node.parents[parse_hash(text)] = height, node.tip
            node.tip = parse_hash(text)
    node.advance(100, parent=node.tip)


def measure(program, count):
    folder, figures = program.folder / "state", {}
    write_old_history(folder, count)
    with Node(last_height=0, waiting=0, bits=0x207fffff) as node:
        daemon = program.start({"url": "127.0.0.1:1"}, daemon={"state_dir": folder})
        wait_for(lambda: "are now in" in daemon.log, "the import", timeout=3600)
        figures["import, s"] = processor_time(daemon.process.pid)
        figures["import, MB"] = peak_megabytes(daemon.process.pid)
        daemon.stop()
        figures["database, MB"] = (folder / "hashwarp.db").stat().st_size / 1e6

        put_on_chain(node, folder)
        daemon.configure(node.table(), daemon={"state_dir": folder})
        daemon.start()
        pid = daemon.process.pid
        daemon.wait_status(lambda s: s["state"] == "mining" and s["lifetime"]["blocks"] == count)
        figures["start, s"] = before = processor_time(pid)
        node.last_height = node.height + NEW_BLOCKS
        node.advance()
        wait_for(lambda: len(node.accepted) == NEW_BLOCKS, "the new blocks", timeout=600)
        figures["a new block, ms"] = 1000 * (processor_time(pid) - before) / NEW_BLOCKS
        figures["daemon, MB"] = peak_megabytes(pid)
        daemon.stop()
    listing = ("blocks", "--state-dir", folder)
    figures["blocks, s"] = measure_command(program, *listing)[0]
    figures["blocks --state lost, s"] = measure_command(program, *listing, "--state", "lost")[0]
    figures["blocks --json, s"], figures["blocks --json, MB"] = measure_command(
        program, *listing, "--json")
    return figures


for count in map(int, sys.argv[1:] or (0, 10**4, 10**5, 10**6)):
    with tempfile.TemporaryDirectory() as scratch:
        program = Program(Path(scratch))
        try:
            print(f"{count} blocks:", "; ".join(
                f"{name}: {value:.3g}" for name, value in measure(program, count).items()))
        finally:
            for daemon in program.daemons:
                daemon.kill()
