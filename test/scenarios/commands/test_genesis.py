"""`hashwarp genesis`. test_grind.py has the search, and interop/test_new_chain.py the real node."""

import json
import re
import subprocess
import time

import pytest

from support import chain
from support.guide import Guide
from support.nonces import CPU, LAST_NONCE, first_solution
from support.program import BINARY
from support.serialization import Block

BITCOIN = ["--message", "The Times 03/Jan/2009 Chancellor on brink of second bailout for banks",
           "--pubkey", "04678afdb0fe5548271967f1a67130b7105cd6a828e03909a67962e0ea1f61deb6"
           "49f6bc3f4cef38c4f35504e51ec112de5c384df7ba0b8d578a4c702b6bf11d5f"]
TESTNET4 = ["--message", "03/May/2024 000000000000000000001ebd58c244970b3aa9d783bb001011fbe8ea8e98e"
            "00e", "--pubkey", "00" * 33]
MAIN_HASH = "000000000019d6689c085ae165831e934ff763ae46a2a6c172b3f1b60a8ce26f"


def make(hashwarp, *arguments):
    """The block that `genesis` prints, once it has been checked against the other fields."""
    done = hashwarp.run("genesis", *CPU, "--json", *arguments)
    assert (done.returncode, done.stderr) == (0, "")
    result = json.loads(done.stdout)
    block = Block(bytes.fromhex(result["block"]))
    assert block.root == block.coinbase.txid == bytes.fromhex(result["merkle_root"])[::-1]
    assert block.header[68:] == chain.build_header(
        0, b"", b"", result["time"], int(result["bits"], 16), result["nonce"])[68:]
    assert block.hash[::-1].hex() == result["hash"] and not block.rest
    return block


@pytest.mark.parametrize("inputs, when, bits, nonce, expected", [
    (BITCOIN, 1231006505, [], 2083236893, MAIN_HASH),
    (BITCOIN, 1296688602, [], 414098458,
     "000000000933ea01ad0ee984209779baaec3ced90fa3f408719526f8d77f4943"),
    (TESTNET4, 1714777860, [], 393743547,
     "00000000da84f2bafbbc53dee25a72ae507ff4914b867c565be350b0da8bf043"),
    (BITCOIN, 1598918400, ["--bits", "0x1e0377ae"], 52613770,
     "00000008819873e925422c1ff0f99f7cc9bbb232af63a077a480a3633bee1ef6"),
    (BITCOIN, 1296688602, ["--bits", "207fffff"], 2,
     "0f9188f13cb7b2c71f2a335e3a4fc328bf5beb436012afca590b1a11466e2206"),
], ids=["main", "testnet3", "testnet4", "signet", "regtest"])
def test_bitcoin_core_s_genesis_blocks_are_made_again(hashwarp, inputs, when, bits, nonce,
                                                      expected):
    first = nonce - 10000 if nonce > 10000 else nonce  # regtest's nonce is not its lowest
    block = make(hashwarp, *inputs, *bits, "--time", when, "--nonce", first)
    assert block.hash[::-1].hex() == expected


def test_each_value_reaches_the_block_and_the_time_is_the_present(hashwarp):
    before, message, script = int(time.time()), " é" + "x" * 88, "51" * 10000
    block = make(hashwarp, "--message", message, "--script", script, "--bits", " 1F03FFFF\n",
                 "--reward", 7, "--block-version", "0x20000000")
    assert block.header == first_solution(block.header) and before <= block.time <= time.time()
    assert (block.version, block.parent, block.bits) == (0x20000000, bytes(32), 0x1f03ffff)
    assert block.coinbase.outputs == [(7, bytes.fromhex(script))]
    assert block.coinbase.inputs[0].script == b"\4\xff\xff\0\x1d\1\4\x4c\x5b" + message.encode()


def test_after_the_last_nonce_the_time_moves_on_and_the_nonce_begins_at_zero(hashwarp):
    block = make(hashwarp, *BITCOIN, "--bits", "1f03ffff", "--time", 1000, "--nonce", LAST_NONCE)
    assert block.time == 1001 and block.header == first_solution(block.header)


def test_the_text_is_source_with_the_message_as_a_literal(hashwarp):
    arguments = ["--message", 'say "a\\b" ??/', "--script", "6a", "--bits", "2000ffff", "--time", 0]
    block = make(hashwarp, *arguments)
    lines = hashwarp.run("genesis", *CPU, *arguments).stdout.splitlines()
    assert all(line.startswith("// ") or line.endswith(";") for line in lines)
    assert r'const char* genesis_message = "say \"a\\b\" ?\?/";' in lines
    assert (f"genesis = CreateGenesisBlock(genesis_message, genesis_script, 0, "
            f"{int.from_bytes(block.header[76:], 'little')}, 0x2000ffff, 1, 5000000000);") in lines
    assert f'assert(consensus.hashGenesisBlock.GetHex() == "{block.hash[::-1].hex()}");' in lines


def test_the_command_that_a_stop_prints_goes_on_with_the_same_block(hashwarp):
    def stop(command):
        done = subprocess.run(command, shell=True, cwd=hashwarp.folder, capture_output=True,
                              text=True, env=hashwarp.env | {"PATH": str(BINARY.parent)})
        assert done.returncode == 3, done.stderr
        return json.loads(done.stdout)["resume"], done.stderr.splitlines()[-1]

    first, command = stop(r"""hashwarp genesis -d none -t 1 --message="--it's \$HOME *" --json """
                          "--script 6a --bits 1900ffff --reward 1 --nonce 500 --time-limit 0.5")
    second, _ = stop(command)
    assert second["header"][:152] == first["header"][:152]
    assert 500 <= first["nonce"] <= second["nonce"] and f"--time={first['time']} " in command


@pytest.mark.parametrize("arguments, words", [
    (["--time", int(time.time()) + 86400], "ahead"), (["--reward", 22 * 10**14], "MAX_MONEY")])
def test_what_a_node_would_refuse_is_pointed_out(hashwarp, arguments, words):
    done = hashwarp.run("genesis", *CPU, *BITCOIN, "--bits", "207fffff", *arguments)
    assert done.returncode == 0 and words in done.stderr


@pytest.mark.parametrize("changes, words", [
    ({"--message": None}, "--message TEXT is missing"), ({"--message": ""}, "is missing"),
    ({"--message": "é" * 46}, "92 bytes, and a coinbase has room for only 91"),
    ({"--message": "a\nb"}, "one line"), ({"--message": "caf\udce9"}, "UTF-8"),
    ({"--script": None}, "either --pubkey or"), ({"--pubkey": "02" * 33}, "either --pubkey or"),
    ({"--script": None, "--pubkey": "02" * 32}, "66 or 130"),
    ({"--script": None, "--pubkey": "1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNa"}, "not an address"),
    ({"--script": "6"}, "two hexadecimal digits"), ({"--script": ""}, "from 1 to 10000"),
    ({"--script": "00" * 10001}, "from 1 to 10000"), ({"--bits": 486604799}, "8 hexadecimal"),
    ({"--bits": "1d80ffff"}, "not a valid target"), ({"--bits": "ff00ffff"}, "not a valid target"),
    ({"--time": 1700000000000}, "seconds since 1970"), ({"--time": "2027-01-01"}, "since 1970"),
    ({"--nonce": -1}, "--nonce takes"), ({"--nonce": "0x"}, "--nonce takes"),
    ({"--reward": "50.0"}, "make a coin"), ({"--reward": 2**63}, "--reward"),
    ({"--reward": 2**64 + 1}, "--reward"), ({"--block-version": ""}, "--block-version takes")])
def test_bad_input_is_refused_before_any_device_is_looked_for(hashwarp, changes, words):
    flags = {"--gpus": 63, "--message": "hello", "--script": "6a"} | changes
    done = hashwarp.run("genesis", *(f"{flag}={value}" for flag, value in flags.items()
                                     if value is not None))
    assert done.returncode == 2 and words in done.stderr and not done.stdout


def test_with_no_gpu_chosen_the_cpu_finds_the_block_that_an_h100_found(hashwarp):
    done = hashwarp.run("genesis", "--gpus", "none", "--json", "--message", "a new chain",
                        "--script", "6a", "--bits", "1d3fffff", "--time", 1798761601,
                        "--nonce", 65_000_000)
    assert done.returncode == 0 and json.loads(done.stdout)["nonce"] == 65_330_191


def test_the_manual_s_examples_make_a_block(hashwarp):
    with Guide(hashwarp, "genesis.md") as page:
        assert MAIN_HASH in page.run("genesis")
    with Guide(hashwarp, "new-chain.md") as guide:
        printed = guide.run("1. Mine the genesis block")
        limit = re.search(r'powLimit = uint256{"(\w+)"', guide.blocks("2. Put it into the node",
                                                                      "cpp")[0])[1]
    assert int(limit, 16) == chain.target_from_bits(int(re.search(r"bits +(\w+)", printed)[1], 16))
    assert int(re.search(r"hash +(\w+)", printed)[1], 16) <= int(limit, 16)
