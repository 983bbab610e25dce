"""What the page's port serves, and to whom. test/page has the page in a browser."""

import http.client
import json
import re
import socket
import subprocess

import pytest

from support import state
from support.block_tree import shown
from support.clients import get
from support.fake_system import FakeSystem
from support.program import BINARY, PATIENCE, ROOT, free_port, wait_for
from support.v1_pool import Pool


def fetch(port, path, host):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
    connection.request("GET", path, headers={"Host": host})
    with connection.getresponse() as reply:
        return reply.status, reply.headers, reply.read()


@pytest.fixture
def served(hashwarp):
    """A paused daemon that has mined, its pool and the page's port."""
    port = free_port()
    with Pool() as pool:
        daemon = hashwarp.start({"url": pool.url, "password": "hunter22"},
                                monitoring={"web": f"127.0.0.1:{port}", "web_hosts": ["Rig.lan"]})
        daemon.wait_accepted()
        daemon.command("pause")
        yield daemon, pool, port


def test_status_json_is_what_the_command_prints_and_holds_no_secret(served):
    daemon, pool, port = served

    def steady(text):
        status = json.loads(text)
        return list(status), [status[key] for key in ("shares", "recent_shares", "events", "pid")]

    pool.notify("client.show_message", "hunter22")
    wait_for(lambda: "says: ********" in get(port, "/status.json")[1])
    wait_for(lambda: steady(get(port, "/status.json")[1])
             == steady(daemon.command("status", "--json").stdout))
    assert "hunter22" not in get(port, "/status.json")[1]
    history = json.loads(get(port, "/history.json")[1])
    assert [history[span]["step"] * len(history[span]["rates"]) for span in ("hour", "day")] == [
        3600, 86400]


def test_only_the_page_s_files_are_served_each_under_a_strict_policy(served):
    _, _, port = served
    for file in (ROOT / "daemon/report/web/page").iterdir():
        status, headers, body = fetch(port, "/" + file.name.removesuffix("index.html"), "localhost")
        assert (status, body == file.read_bytes()) == ((404, False) if file.suffix == ".ts"
                                                       else (200, True))
        policy = headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'none';") and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy and "Access-Control-Allow-Origin" not in headers
    assert get(port, "/../hashwarp.toml")[0] == 404 and get(port, "/", "POST")[0] == 405


def test_a_host_must_be_an_address_localhost_or_a_configured_name(served):
    daemon, pool, port = served
    for host in ("127.0.0.1", "192.0.2.1:80", "[::1]", "[::1]:9421", "LocalHost:1", "rig.LAN:9421"):
        assert fetch(port, "/status.json", host)[0] == 200, host
    for host in ("", "other.example", "localhost.example", "127.0.0.1.example", "rig.lan.example",
                 "[::1].example", "[::1", "localhost:1@example", "127.0.0.1:x", "x" * 1000):
        status, _, body = fetch(port, "/status.json", host)
        assert status == 403 and b"web_hosts" in body, host
    daemon.configure(pool, monitoring={"web": f"127.0.0.1:{port}", "web_hosts": ["other.example"]})
    daemon.command("reload")
    assert [fetch(port, "/", host)[0] for host in ("other.example", "rig.lan")] == [200, 403]


def test_slow_and_numerous_clients_hold_up_neither_mining_nor_a_reader(served):
    daemon, _, port = served
    clients = [socket.create_connection(("127.0.0.1", port)) for _ in range(300)]
    for client in clients[-60:]:
        client.sendall(b"GET /status.json HTTP/1.1\r\nHost: localhost\r\n\r\n")  # and never reads
    daemon.command("resume")
    daemon.wait_accepted(5)
    assert get(port, "/")[0] == 200 and daemon.stop() == 0
    for client in clients:
        client.close()


def test_blocks_are_listed_in_pages_and_bad_arguments_are_named(served):
    daemon, _, port = served
    daemon.stop()
    blocks = list(state.made_up_chain(25))
    state.add_history(daemon.program, daemon.state_dir, blocks)
    daemon.start()

    def heights(query):
        page = json.loads(get(port, f"/blocks.json?{query}")[1])
        return [each["height"] for each in page["blocks"]], page["has_more"]

    assert heights("") == (list(range(25, 15, -1)), True)
    assert heights(f"after={shown(blocks[3][1])}&limit=3") == ([3, 2, 1], False)
    assert heights("height=7") == heights(f"hash={shown(blocks[6][1]).upper()}") == ([7], False)
    assert heights("state=lost") == heights("height=26") == ([], False)
    for query in ("state=gone", "height=-1", "height=1e3", "limit=0", "limit=101", "hash=00",
                  "after=%27"):
        status, text = get(port, f"/blocks.json?{query}")[:2]
        assert status == 400 and text.startswith(query.partition("=")[0]), query


def test_a_search_that_waits_for_the_disk_holds_up_neither_mining_nor_the_stop(hashwarp):
    system, port = FakeSystem(hashwarp), free_port()
    with Pool() as pool:
        daemon = hashwarp.start(pool, monitoring={"web": f"127.0.0.1:{port}"})
        daemon.wait_accepted()
        system.hang("disk", "hashwarp.db")
        searches = [socket.create_connection(("127.0.0.1", port), PATIENCE) for _ in range(16)]
        for each in searches:
            each.sendall(b"GET /blocks.json HTTP/1.1\r\nHost: localhost\r\n\r\n")
        daemon.wait_accepted(3)
        assert get(port, "/status.json")[0] == 200 and get(port, "/blocks.json")[0] == 503
        assert daemon.stop_in_time() == 0
        for each in searches:
            assert not each.recv(1)
            each.close()


def test_the_demo_serves_the_page_on_loopback_only_and_prints_its_address(hashwarp):
    arguments = ["demo", "--gpus", "none", "--cpu-threads", "1", "--web"]
    done = hashwarp.run(*arguments, "0.0.0.0:9421")
    assert done.returncode == 2 and "loopback" in done.stderr
    port = free_port()
    with subprocess.Popen([BINARY, *arguments, f"127.0.0.1:{port}"], env=hashwarp.env, text=True,
                          stdout=subprocess.PIPE) as demo:
        try:
            assert re.search(rf"http://127\.0\.0\.1:{port}/", demo.stdout.readline())
            assert json.loads(get(port, "/status.json")[1])["pools"][0]["name"] == "demo"
        finally:
            demo.terminate()
            demo.communicate()
    assert demo.returncode == 0
