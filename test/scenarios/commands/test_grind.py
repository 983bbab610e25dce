"""`hashwarp grind`, and the search that it shares with `genesis`."""

import json
import os
import pty
import re
import select
import shlex
import signal
import subprocess

import pytest

from support import chain
from support.fake_gpu import FakeGpus
from support.nonces import CPU, LAST_NONCE, first_solution
from support.program import BINARY, PATIENCE, wait_for

EASY_BITS = [0x2100ffff, 0x207fffff, 0x2000ffff, 0x1f0fffff, 0x1f03ffff]
HOPELESS = 0x1900ffff


def make_header(bits, time=5):
    return chain.build_header(0x20000000, bytes(32), bytes(range(32)), time, bits, 99)


def lines_of(headers):
    return "".join(header.hex() + "\n" for header in headers)


@pytest.fixture
def start(hashwarp):
    """Starts `grind` with its standard error on a terminal, whose text `.shown()` returns."""
    processes = []
    screen, terminal = pty.openpty()
    text = bytearray()

    def shown():
        while select.select([screen], [], [], 0)[0]:
            text.extend(os.read(screen, 4096))
        return text.decode()

    def start(*arguments):
        processes.append(subprocess.Popen(
            [BINARY, "grind", *map(str, arguments)], env=hashwarp.env, text=True, bufsize=1,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=terminal, process_group=0))
        processes[-1].shown = shown
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()
    os.close(screen)
    os.close(terminal)


def ask(process, header):
    print(header.hex(), file=process.stdin)
    return bytes.fromhex(process.stdout.readline())


def test_grind_prints_the_header_with_its_lowest_nonce(hashwarp):
    header = make_header(0x1f00ffff)
    done = hashwarp.run("grind", *CPU, f" {header.hex().upper()}\n")
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == lines_of([first_solution(header)])


@pytest.mark.parametrize("gpus, threads", [(0, 1), (0, 5), (1, 0), (3, 2)])
def test_the_answers_are_the_same_on_any_devices(hashwarp, gpus, threads):
    if gpus:
        FakeGpus(hashwarp, count=gpus)
    headers = [make_header(bits, time) for time in (9, 3, 3, 4, 7, 1) for bits in EASY_BITS]
    done = hashwarp.run("grind", "--gpus", "all" if gpus else "none", "--cpu-threads", threads, "-",
                        input=lines_of(headers))
    assert done.returncode == 0 and done.stdout == lines_of(map(first_solution, headers))


def test_the_time_moves_on_only_with_roll_time(hashwarp):
    header = make_header(0x1f03ffff)
    arguments = ["grind", *CPU, "--nonce", LAST_NONCE - 20, header.hex()]
    done = hashwarp.run(*arguments)
    assert (done.returncode, done.stdout) == (1, "") and "no nonce" in done.stderr
    answer = first_solution(header, LAST_NONCE - 20)
    result = json.loads(hashwarp.run(*arguments, "--roll-time", "--json").stdout)
    nonce = int.from_bytes(answer[76:], "little")
    assert result.pop("hashes") > nonce and result.pop("seconds") > 0
    assert result == {"found": True, "header": answer.hex(), "time": 6, "bits": "1f03ffff",
                      "nonce": nonce, "hash": chain.sha256d(answer)[::-1].hex()}


def test_the_time_never_wraps_around(hashwarp):
    done = hashwarp.run("grind", *CPU, "--roll-time", "--json", "--nonce", LAST_NONCE,
                        make_header(0x1f03ffff, 2**32 - 1).hex())
    assert done.returncode == 1 and "no further" in done.stderr
    assert json.loads(done.stdout).keys() == {"found", "hashes", "seconds"}


def test_a_program_can_ask_for_one_header_at_a_time_of_the_same_worker(start):
    process, workers = start(*CPU, "-"), set()
    for header in map(make_header, EASY_BITS):
        assert ask(process, header) == first_solution(header)
        with open(f"/proc/{process.pid}/task/{process.pid}/children") as children:
            workers |= set(children.read().split())
    assert len(workers) == 1
    process.send_signal(signal.SIGINT)
    assert process.wait(PATIENCE) == 3 and "begin at line 6" in process.shown()


def test_lines_may_be_saved_as_editors_save_them(hashwarp):
    first, second = make_header(0x2000ffff), make_header(0x2000ffff, 6)
    done = hashwarp.run("grind", *CPU, "-", input=f"\ufeff{first.hex()} \r\n\r\n\t0x{second.hex()}")
    assert done.returncode == 0 and done.stdout == lines_of(map(first_solution, [first, second]))


@pytest.mark.parametrize("line, words", [
    ("00" * 79, "160 hexadecimal"), ("00" * 80, "nbits"), ("0" * 5000, "a line of its own"),
    ("\0".join("00" * 80), "UTF-8")])
def test_a_bad_line_is_named_after_the_answers_before_it(hashwarp, line, words):
    good = make_header(0x2000ffff)
    done = hashwarp.run("grind", *CPU, "-", input=f"{good.hex()}\n\n{line}\n{good.hex()}\n")
    assert done.returncode == 2 and done.stdout == lines_of([first_solution(good)])
    assert "line 3: " in done.stderr and words in done.stderr


@pytest.mark.parametrize("arguments, words", [
    (["00" * 79], "160 hexadecimal"), (["00" * 81], "160 hexadecimal"), (["00" * 80], "nbits"),
    (["--nonce", 2**32, make_header(HOPELESS).hex()], "--nonce takes"),
    (["--nonce", 1, "-"], "one header")])
def test_grind_refuses_bad_input(hashwarp, arguments, words):
    done = hashwarp.run("grind", *CPU, *arguments)
    assert done.returncode == 2 and words in done.stderr and not done.stdout


def test_a_terminal_shows_progress_and_ctrl_c_says_how_to_go_on(start):
    """The place moves only when a work ends, which on a busy machine takes more progress lines."""
    progress = r"H/s, (\S+) hashes in [^\r]+; expected: 18.45E in [^\r]+ years\r"
    for lines in (3, 12, 48):
        process = start(*CPU, "--roll-time", "--nonce", LAST_NONCE, make_header(HOPELESS).hex())
        wait_for(lambda: len(set(re.findall(progress, process.shown()))) >= lines)
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(PATIENCE) == 3 and not process.stdout.read()
        *command, nonce, rolls, rest = shlex.split(process.shown().splitlines()[-1])
        assert command == ["hashwarp", "grind", "--gpus=none", "--cpu-threads=2"]
        assert rolls == "--roll-time" and rest.startswith(make_header(HOPELESS, time=6)[:76].hex())
        if nonce != "--nonce=0":
            break
    assert 0 < int(nonce.removeprefix("--nonce=")) < LAST_NONCE


def test_the_time_limit_stops_a_search_at_a_place_that_skips_nothing(hashwarp):
    done = hashwarp.run("grind", *CPU, "--json", "--time-limit", "0.7", "-",
                        input=lines_of([make_header(HOPELESS)] * 2))
    result = json.loads(done.stdout)
    assert done.returncode == 3 and "time limit" in done.stderr and "line 1" in done.stderr
    assert not result["found"] and result["resume"]["nonce"] <= result["hashes"]
    assert f"--nonce={result['resume']['nonce']} " in done.stderr and "\r" not in done.stderr


def test_the_time_limit_ends_a_wait_for_input(start):
    process = start(*CPU, "--time-limit", "0.2", "-")
    assert process.wait(PATIENCE) == 3 and "time limit" in process.shown()


def test_a_gpu_with_wrong_hits_rules_nothing_out(hashwarp, start):
    gpus = FakeGpus(hashwarp)
    process = start("-")
    ask(process, make_header(0x207fffff))
    gpus.set(fault="wrong")
    header = make_header(0x1f0fffff)
    assert not ask(process, header) and process.wait(PATIENCE) == 1
    nonce = int(re.search(r"a device failed.*--nonce=(\d+)", process.shown(), re.S)[1])
    assert first_solution(header, nonce) == first_solution(header)
