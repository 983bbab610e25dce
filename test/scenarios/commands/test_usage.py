"""The command line: its errors, its help and its completion."""

import re
import subprocess

import pytest

from support.program import BINARY, ROOT


@pytest.mark.parametrize("arguments, words", [
    ([], "usage:"), (["stats"], 'did you mean "status"'),
    (["--socket", "x", "status"], "a command comes before"),
    (["run", "--password", "--user", "me"], "needs a value"), (["–o", "x"], "typographic dash"),
    (["run", "--pasword=hunter22"], 'did you mean "--password"'),
    (["run", "--url"], "needs a value"),
    (["run", "–url", "x"], "typographic dash"), (["run", "--user", "me"], "go with --url"),
    (["--no-config"], "add --url"), (["--no-config", "-c", "x"], "contradict"),
    (["--notify-format", "text"], "goes with --notify"),
    (["-o", "a:1", "-u", "me", "--notify", "hunter22"], "--notify must give a URL"),
    (["run", "--gpus", "0", "--gpus", "1"], "twice"), (["switch"], "POOL is missing"),
    (["bench", "--seconds", "0"], "whole number"), (["status", "--json=1"], "takes no value"),
    (["run", "--url", "me:hunter22@host", "x"], "one too many"),
    (["run", "--url", "me:hunter22@host"], "no port"), (["worker", "cpu", "1"], "started by")])
def test_bad_usage_is_explained_without_echoing_a_password(hashwarp, arguments, words):
    done = hashwarp.run(*arguments)
    assert done.returncode == 2 and words in done.stderr and "hunter22" not in done.stderr


def test_help_the_manual_page_and_completion_know_the_same_commands(hashwarp):
    def complete(*words):
        script = (f'source "$0"; COMP_WORDS=("$@"); COMP_CWORD={len(words)}; _hashwarp "$1"; '
                  'echo "${COMPREPLY[@]}"')
        return subprocess.check_output(
            ["bash", "-c", script, ROOT / "systemd/hashwarp.bash", BINARY, *words],
            text=True).split()

    commands = re.findall(r"^  (\w+)", hashwarp.run("--help").stdout, re.M)
    manual = (ROOT / "docs/man/hashwarp.1").read_text()
    assert set(commands) == set(re.findall(r"^\.TP\n\.B[RI]? ([a-z]+)", manual, re.M))
    assert set(commands) < set(complete("")) and complete("run", "--st") == [
        "--state-dir", "--stop-after-shares", "--stop-after-blocks", "--strict"]
    assert complete("--coinbase") == ["--coinbase-addr", "--coinbase-sig"]
    assert complete("-a", "") == ["sha256d"] and "--duty" in complete("-o", "a:1", "--")
    assert re.fullmatch(r"hashwarp [\d.]+ \((CUDA [\d.]+|CPU-only build)\)\n",
                        hashwarp.run("--version").stdout)


def test_the_manual_page_has_each_command_s_flags_and_no_others(hashwarp):
    manual = (ROOT / "docs/man/hashwarp.1").read_text().replace("\\-", "-")
    entries = re.findall(r"^\.TP\n(\\fB-.*)\n.*\n(?:\[(.*)\])?", manual, re.M)
    for command in re.findall(r"^  (\w+)", hashwarp.run("--help").stdout, re.M):
        listed = {flag for names, commands in entries if command in (commands or "run").split(", ")
                  for flag in re.findall(r"\\fB(-[-\w]+)", names)}
        lines = re.findall(r"^ +(?:or |(-\w), )?(--[-\w]+)", hashwarp.run(command, "-h").stdout,
                           re.M)
        assert listed == set(sum(lines, ())) - {""}, command


@pytest.mark.parametrize("arguments", [
    ["--url=a:1", "--user=me"], ["--url a:1", "--user me"], ["--user", "-me", "--url", "a:1", "--"],
    ["--url", "a:1", "--user", "me", "--password=--x", "--trace", "--trace"],
    ["--url", "a:1", "--user", "–me", "--password", ""]])
def test_each_way_to_give_a_value_is_taken(hashwarp, arguments):
    done = hashwarp.run("RUN", "--gpus", "none", *arguments, env={"POSIXLY_CORRECT": "1"})
    assert done.returncode == 69, done.stderr  # read to its end, where there is no device
