"""Where a run's settings come from: flags, the default file and variables. None is dropped."""

import json
import socket
import subprocess
from pathlib import Path
from urllib.request import urlopen

import pytest

from support.fake_gpu import DIFFICULTY, FakeGpus
from support.node import Node
from support.program import BINARY, free_port, to_toml, wait_for
from support.v1_pool import Pool
from support.webhook import SECRET, Receiver

HOST = socket.gethostname().partition(".")[0]


def write_default_file(hashwarp, **tables):
    (path := hashwarp.folder / "hashwarp/hashwarp.toml").parent.mkdir()
    path.write_text(to_toml(tables))
    return path


@pytest.mark.parametrize("flags, duty, uses_file", [
    ([], 90, True), (["--duty", 80], 80, True), (["--no-config"], 100, False)])
def test_a_run_with_a_url_keeps_the_default_file_s_limits(hashwarp, flags, duty, uses_file):
    FakeGpus(hashwarp, 1)
    path = write_default_file(hashwarp, gpu=[{"id": 0, "duty": 90}],
                              pool=[{"url": "a:1", "user": "me", "password": "${DAEMONS_OWN}"}])
    with Pool(difficulty=DIFFICULTY) as pool:
        done = hashwarp.run("-o", pool.url, "-u", "me", "--shares", 1, "--report", "-", *flags)
    report = json.loads(done.stdout)
    assert (report["devices"][0]["duty"], len(report["pools"])) == (duty, 1)
    assert (str(path) in done.stderr) == uses_file


def test_it_starts_beside_that_file_s_daemon_and_its_blocks_are_told_and_listed(hashwarp):
    with Pool(silent=True) as pool, Node() as node, Receiver() as receiver:
        write_default_file(
            hashwarp, pool=[{"url": pool.url, "user": "me"}], notify=[receiver.table()],
            mining={"gpus": [], "cpu_threads": 1}, monitoring={"web": free_port()},
            daemon={"socket": "own.sock", "state_dir": "own"})
        with subprocess.Popen([BINARY, "run"], env=hashwarp.env) as daemon:
            try:
                wait_for(lambda: pool.connections)
                done = hashwarp.run("-o", node.url, "--coinbase-addr", node.address,
                                    "--stop-after-blocks", 1)
                assert done.returncode == 0, done.stderr
                receiver.wait_notice(event="block")
                assert len(json.loads(hashwarp.run("blocks", "--json").stdout)["blocks"]) == 1
            finally:
                daemon.terminate()


@pytest.mark.parametrize("pool", [{"url": "a:1", "proxy": "{0}"}, {"url": "socks5:{0}|a:1"}])
def test_that_file_s_webhooks_keep_the_proxy_of_its_pools(hashwarp, pool):
    proxy = f"127.0.0.1:{free_port()}"
    with Node() as node, Receiver() as receiver:
        write_default_file(hashwarp, notify=[receiver.table()],
                           pool=[{key: text.format(proxy) for key, text in pool.items()}])
        done = hashwarp.run("-o", node.url, "--coinbase-addr", node.address, "-d", "none", "-t", 1,
                            "--stop-after-blocks", 1)
        assert f"through the proxy {proxy}" in done.stderr and not receiver.posts


def test_a_fault_in_the_default_file_stops_such_a_run_and_names_the_way_round(hashwarp):
    write_default_file(hashwarp, mining={"max_temp": 70})
    done = hashwarp.run("-o", "127.0.0.1:1", "-u", "me")
    assert done.returncode == 78 and "max_temperature" in done.stderr
    assert "--no-config" in done.stderr


def test_flags_set_up_webhooks_and_metrics_and_a_webhook_s_url_is_hidden(hashwarp):
    port = free_port()
    with Node() as node, Receiver() as first, Receiver() as second, Receiver() as replaced:
        daemon = hashwarp.start(node.table(), notify=[replaced.table()], arguments=[
            "--notify", first.url, "--notify-format", "json", f"--notify={second.url}",
            "--notify-format", "text", "--metrics", f"127.0.0.1:{port}"])
        first.wait_notice(event="block")
        assert wait_for(lambda: second.posts)[0].headers["Content-Type"].startswith("text/plain")
        assert b"hashwarp_" in urlopen(f"http://127.0.0.1:{port}/metrics").read()
        assert SECRET not in Path(f"/proc/{daemon.process.pid}/cmdline").read_text() + daemon.log
        assert not replaced.posts


def test_placeholders_are_replaced_in_every_text_and_only_once(hashwarp):
    with Pool() as pool, Node() as node, Receiver() as receiver:
        daemon = hashwarp.start(
            {"url": "127.0.0.1:${PORT}", "name": "{hostname}", "password": '{"a":${SECRET}}'},
            node.table() | {"coinbase_tag": "by {HOSTNAME}", "payout_address": "${ADDRESS}"},
            notify=[{"url": "${HOOK}"}], mining={"cpu_threads": "${THREADS}", "strategy": "split"},
            env={"PORT": str(pool.port), "SECRET": " ${PORT}\n", "ADDRESS": node.address,
                 "HOOK": receiver.url, "THREADS": "1"})
        receiver.wait_notice(event="block")
        pool.wait_accepted(1)
        assert pool.connections[0].password == '{"a": ${PORT}}'
        assert daemon.status()["pools"][0]["name"] == HOST
        assert f"by {HOST}".encode().hex() in str(wait_for(lambda: node.calls("submitblock"))[0])


def test_a_command_that_does_not_mine_needs_none_of_the_daemon_s_secrets(hashwarp):
    write_default_file(hashwarp, pool=[{"url": "a:1", "user": "me", "password": "${DAEMONS_OWN}"}],
                       notify=[{"url_file": "credential"}])
    assert hashwarp.run("blocks").returncode == 0 and hashwarp.run("check").returncode == 78


def test_a_pool_s_flag_amends_the_file_s_pools_that_it_suits(hashwarp):
    with Node() as node, Pool() as pool:
        hashwarp.start(node.table() | {"block_interval": 3600}, pool,
                       arguments=["--block-interval", 0])
        node.wait_accepted(3)
    path = write_default_file(hashwarp, pool=[{"url": "127.0.0.1:1", "user": "me"}])
    done = hashwarp.run("-c", path, "--block-interval", 0)
    assert done.returncode == 2 and "--block-interval does not apply to a Stratum V1" in done.stderr


def test_tune_leaves_a_gpu_alone_while_the_daemon_mines_on_it(hashwarp):
    FakeGpus(hashwarp, 1)
    with Pool(difficulty=DIFFICULTY) as pool:
        daemon = hashwarp.start(pool, mining={"gpus": "all"})
        write_default_file(hashwarp, daemon={"socket": daemon.socket})
        daemon.wait_accepted()
        done = hashwarp.run("tune", "--seconds", 1)
        assert done.returncode == 1 and "hashwarp pause gpu0" in done.stderr
        daemon.command("pause", "gpu0")
        assert hashwarp.run("tune", "--seconds", 1).returncode == 0
