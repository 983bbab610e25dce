"""Looks into a state folder's database, and makes folders with a long history."""

import contextlib
import json
import os
import sqlite3

from . import chain
from .block_tree import shown
from .node import Node


def query(folder, statement, *parameters):
    """The rows of a query, as tuples. There are none while there is no database."""
    try:
        with contextlib.closing(
                sqlite3.connect(f"file:{folder}/hashwarp.db?mode=ro", uri=True)) as database:
            return database.execute(statement, parameters).fetchall()
    except sqlite3.OperationalError as error:
        if not any(words in str(error) for words in ("unable to open", "no such table")):
            raise
        return []


def saved_total(folder, name):
    return query(folder, f"SELECT {name} FROM totals")[0][0]


def waiting_blocks(folder):
    """The bytes, in hexadecimal, of the stored blocks that have no verdict."""
    return [row[0] for row in query(folder, "SELECT hex FROM blocks JOIN block_bytes USING (hash) "
                                    "WHERE state IN ('found', 'submitted', 'unanswered')")]


def made_up_chain(count, parent=bytes.fromhex(Node.genesis)[::-1]):
    """Yields the height, the hash and the header of `count` blocks, each on the one before."""
    for height in range(1, count + 1):
        header = bytes(4) + parent + os.urandom(44)
        parent = chain.sha256d(header)
        yield height, parent, header


def write_old_history(folder, count, source="pool0"):
    """Writes the files of format 2 for `count` confirmed blocks."""
    folder.mkdir(exist_ok=True)
    with (folder / "blocks.jsonl").open("w") as found, \
            (folder / "block-states.jsonl").open("w") as states:
        for height, block_hash, header in made_up_chain(count):
            common = {"format": 2, "hash": shown(block_hash), "height": height, "chain": "bitcoin",
                      "reward": Node.reward, "network": "regtest", "first_block": Node.genesis}
            print(json.dumps(common | {
                "time": 1.7e9 + height, "pool": source, "node": True, "device": "cpu",
                "difficulty": 1, "header": header.hex(), "extranonce": "00", "block": True}),
                file=found)
            print(json.dumps(common | {"changed": 1.7e9 + height, "state": "confirmed",
                                       "reason": "", "confirmations": 101}), file=states)
    (folder / "lifetime.json").write_text(json.dumps({
        "format": 1, "seconds": 60, "hashes": 1e9, "accepted": count, "rejected": 0, "stale": 0,
        "blocks": count, "best_share": 1}))


def add_history(program, folder, blocks, source="pool0"):
    """Makes a database in which `blocks`, as made_up_chain yields them, are confirmed."""
    program.run("run", "-o", "127.0.0.1:1", "-u", "me", "-d", "none", "-t", 1, "--time-limit", 0.01,
                "--state-dir", folder, "--no-config")
    with contextlib.closing(sqlite3.connect(folder / "hashwarp.db")) as database, database:
        database.execute("PRAGMA cache_size = -200000")
        database.executemany(
            "INSERT INTO blocks VALUES (?1, 1.7e9 + ?2, ?2, ?3, ?4, 1, 'bitcoin', 'regtest', ?5, "
            "'cpu', 1, ?6, '00', 'confirmed', 1.7e9 + ?2, '', 0, NULL)",
            ((shown(block_hash), height, Node.reward, source, Node.genesis, header.hex())
             for height, block_hash, header in blocks))
        database.execute("INSERT INTO tips SELECT ?, ?, max(height) + 100, max(time) FROM blocks",
                         (source, Node.genesis))
