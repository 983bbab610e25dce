"""A password shows in no log, status or process list."""

import json
from pathlib import Path

import pytest

from support.node import Node
from support.v1_pool import Pool


@pytest.mark.parametrize("spelling", [
    r'hunter/\"\\<é😀', r'hunter\/\"\\\u003c\u00e9\ud83d\ude00', r'hunter/\u0022\u005C<\u00E9😀'])
def test_a_password_is_masked_in_the_trace_however_json_spells_it(hashwarp, spelling):
    password = json.loads(f'"{spelling}"')
    (hashwarp.folder / "secret").write_text(password, encoding="utf-8")
    with Pool() as pool:
        daemon = hashwarp.start({"url": pool.url, "password_file": hashwarp.folder / "secret"},
                                arguments=["--trace"])
        daemon.wait_accepted()
        assert pool.clients[0].password == password
        pool.clients[0].send(f'{{oops:"{spelling}"}}\n'.encode())
        pool.clients[0].send(
            f'{{"method":"client.show_message","params":["({spelling})"]}}\n'.encode())
        daemon.wait_log("says: (*")
        assert "hunter" not in daemon.log + json.dumps(daemon.status())
        assert f'"params":["({"*" * len(spelling.encode())})"]' in daemon.log


@pytest.mark.parametrize("password", ["password", "refused", "mining", "worker"])
def test_our_own_words_are_never_masked_which_would_give_the_password_away(hashwarp, password):
    with Pool(refuse_login=True) as pool:
        daemon = hashwarp.start({"url": pool.url, "password": password}, arguments=["--trace"])
        problems = daemon.wait_status(lambda s: s["problems"])["problems"]
        assert "it refused the log-in" in str(problems) and "and the password" in str(problems)
        assert '"mining.authorize","params":["worker","***"]' in daemon.log


def test_a_password_that_a_refusal_echoes_is_masked(hashwarp):
    class EchoingPool(Pool):
        def on_authorize(self, connection, request):
            connection.send({"id": request["id"], "error": [24, "not hunter22", None]})

    class EchoingNode(Node):
        def reply_to(self, call, path):
            return {"id": call["id"], "error": {"code": -1, "message": "not hunter22"}}

    with EchoingPool() as pool, EchoingNode() as node:
        node.login = b"me:hunter22"
        log_in = {"user": "me", "password": "hunter22"}
        daemon = hashwarp.start({"url": pool.url} | log_in, log_in | {
            "url": f"http://127.0.0.1:{node.port}", "payout_address": node.address})
        status = daemon.wait_status(lambda s: all(pool["reason"] for pool in s["pools"]))
    assert all("not ********" in pool["reason"] for pool in status["pools"])
    assert "hunter22" not in daemon.log + json.dumps(status)


def test_a_password_shows_nowhere(hashwarp):
    with Pool() as pool:
        daemon = hashwarp.start(arguments=["--trace", "--url", pool.url, "--user", "me",
                                           "--password", "hunter22", "--cpu-threads", 1, "--socket",
                                           hashwarp.folder / "daemon0/control.sock"])
        daemon.wait_accepted()
        pool.notify("client.show_message", "your password is hunter22 \x1b[2J")
        daemon.wait_log("says: your password is ******** ?[2J")
        assert '"mining.authorize","params":["me","***"]' in daemon.log
        arguments = Path(f"/proc/{daemon.process.pid}/cmdline").read_text()
        assert "hunter22" not in daemon.log + json.dumps(daemon.status()) + arguments


@pytest.mark.parametrize("key", ["password", "password_file", "url"])
def test_a_password_of_4096_bytes_is_sent_whole_and_masked_where_it_is_cut_short(hashwarp, key):
    password = ("hunter22," * 500)[:4096]
    (hashwarp.folder / "secret").write_text(f"\ufeff{password}\r\n", encoding="utf-8")
    with Pool() as pool:
        ways = {"password": password, "password_file": hashwarp.folder / "secret",
                "url": pool.url.replace("//", f"//worker:{password}@")}
        daemon = hashwarp.start({"url": pool.url, key: ways[key]})
        daemon.wait_accepted()
        assert pool.clients[0].password == password
        pool.notify("client.show_message", password)
        daemon.wait_log("says: ****")
        assert "hunter22" not in daemon.log


@pytest.mark.parametrize("flag, value, words", [
    ("--password", "hunter22" + "x" * 4089, "longer than 4096 bytes"),
    ("--proxy", f"socks5://me:hunter22{'x' * 248}@127.0.0.1:1", "SOCKS5's limit")],
    ids=["pool", "proxy"])
def test_a_password_past_its_limit_is_refused_unseen(hashwarp, flag, value, words):
    done = hashwarp.run("run", "--url", "127.0.0.1:1", "--user", "me", flag, value)
    assert done.returncode and words in done.stderr and "hunter22" not in done.stderr
