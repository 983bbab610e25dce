"""`genesis` and `grind` with Bitcoin Core's own source.

$BITCOIN_SOURCE names a checkout that Ninja has built in its folder `build`. It is only read.
"""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from support.bitcoind import Bitcoind
from support.guide import Guide
from support.nonces import CPU
from support.program import BINARY, PATIENCE
from support.servers import need

PARAMETERS = "src/kernel/chainparams.cpp"


@pytest.fixture
def source():
    return Path(need("BITCOIN_SOURCE")).resolve()


def paste(source, folder, lines):
    """Copy chainparams.cpp into `folder`, with `lines` at the end of CMainParams's constructor."""
    text = (source / PARAMETERS).read_text()
    end = text.index("    }\n};", text.index("class CMainParams"))
    (folder / PARAMETERS).parent.mkdir(parents=True)
    (folder / PARAMETERS).write_text(text[:end] + lines + text[end:])


def stand_in_for_cmake(source, folder):
    """Write a `cmake` that compiles the copy alone, and links it with the checkout's libraries.

    That takes a minute at most, where building a whole copy of Core would take an hour.
    """
    commands = subprocess.check_output(["ninja", "-t", "commands", "bitcoind"], text=True,
                                       cwd=source / "build").splitlines()
    compiler = shlex.split(next(line for line in commands if line.strip().endswith(PARAMETERS)))
    linker = shlex.split(next(part for part in commands[-1].split("&&") if " -o " in part))
    programs, compiled = folder / "build/bin", str(folder / "chainparams.o")
    compiler[compiler.index("-MD"):] = ["-c", str(folder / PARAMETERS), "-o", compiled]
    output = linker.index("-o")
    linker[output:output + 2] = [compiled, "-o", str(programs / "bitcoind")]
    linker = [word for word in linker if "--dependency-file" not in word]

    programs.mkdir(parents=True)
    (programs / "bitcoin-cli").symlink_to(source / "build/bin/bitcoin-cli")
    (folder / "cmake").write_text(f"#!/bin/sh -e\ncd {shlex.quote(str(source))}/build\n"
                                  f"{shlex.join(compiler)}\n{shlex.join(linker)}\n")
    (folder / "cmake").chmod(0o755)


@pytest.mark.timeout(900)
def test_the_guide_starts_a_new_chain(hashwarp, source):
    stand_in_for_cmake(source, hashwarp.folder)
    with Guide(hashwarp, "new-chain.md", tools=[hashwarp.folder]) as guide:
        printed = guide.run("1. Mine the genesis block")
        paste(source, hashwarp.folder, printed + guide.blocks("2. Put it into the node", "cpp")[0])
        guide.run("2. Put it into the node", timeout=600)
        assert guide.run("3. Start two nodes").split()[-1] == re.search(r"hash +(\w+)", printed)[1]
        assert '"height": 3' in guide.run("4. Mine the first blocks")
        guide.run("5. Stop the nodes")
        assert not guide.not_run()


def test_grind_serves_core_s_signet_miner(hashwarp, source):
    with Bitcoind(hashwarp.folder, "-signetchallenge=51", chain="signet") as node:
        node.call("createwallet", "miner")
        client = [source / "build/bin/bitcoin-cli", f"-datadir={node.folder}",
                  f"-rpcport={node.port}", f"-rpccookiefile={node.cookie_file}"]
        subprocess.run(
            [sys.executable, "-B", source / "contrib/signet/miner",
             "--cli=" + shlex.join(map(os.fspath, client)), "generate", "--min-nbits",
             "--grind-cmd=" + shlex.join(map(str, [BINARY, "grind", *CPU])), "--max-blocks=5",
             "--address=" + node.call("getnewaddress")],
            env=hashwarp.env, check=True, timeout=PATIENCE)
        assert node.height == 5
