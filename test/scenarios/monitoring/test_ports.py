"""The metrics, the health check and the cgminer API, as their clients see them."""

import json
import socket
import subprocess

import pytest

from support.clients import ask, get
from support.fake_gpu import DIFFICULTY, FakeGpus
from support.program import PATIENCE, free_port, wait_for
from support.servers import need
from support.v1_pool import Pool

ODD_NAME = 'a "pool", with | and \\ = é'


@pytest.fixture
def watched(hashwarp):
    """A paused daemon that has mined, with its two ports."""
    metrics, api = free_port(), free_port()
    with Pool() as pool:
        daemon = hashwarp.start(
            {"url": pool.url, "name": ODD_NAME, "password": "hunter22"},
            monitoring={"metrics": f"127.0.0.1:{metrics}", "cgminer_api": f"127.0.0.1:{api}"})
        daemon.wait_accepted(5)
        daemon.command("pause")
        daemon.wait_status(lambda s: s["state"] == "paused" and not s["shares"]["pending"])
        yield daemon, metrics, api


def test_all_views_agree_and_hold_no_secret(watched):
    daemon, metrics, api = watched

    def agree():
        accepted, page = daemon.status()["shares"]["accepted"], get(metrics, "/metrics")[1]
        summary = json.loads(ask(api, '{"command":"summary"}'))["SUMMARY"][0]
        return (f'hashwarp_shares_total{{verdict="accepted"}} {accepted}\n' in page
                and summary["Accepted"] == accepted and page)
    page = wait_for(agree)
    assert r'hashwarp_pool_up{pool="a \"pool\", with | and \\ = é"} 1' in page
    assert "hunter22" not in page + ask(api, "pools+config+stats")
    assert "# TYPE hashwarp_blocks_total untyped" in page and "hashes_total counter" in page
    assert subprocess.run([need("promtool"), "check", "metrics"],
                          input=page.encode()).returncode == 0


def test_the_cgminer_api_answers_in_json_and_text_and_changes_nothing(watched):
    daemon, _, api = watched
    names = "version summary pools devs devdetails stats config".split()
    joined = json.loads(ask(api, json.dumps({"command": "+".join(names)})))
    for name in names:
        assert joined[name][0]["STATUS"][0]["STATUS"] == "S" and joined[name][0][name.upper()]
        assert ask(api, name + "\n").startswith("STATUS=S,When=")
    assert joined["pools"][0]["POOLS"][0]["User"] == "worker"
    for request, code in [("quit", 45), ("switchpool|0", 45), ("nonsense", 14), ("\xff" * 99, 14)]:
        assert f"Code={code}," in ask(api, request)
    for request, code in [('{"command":"addpool"}', 45), ("{", 23), ("{}", 24)]:
        assert json.loads(ask(api, request))["STATUS"][0]["Code"] == code
    assert daemon.status()["state"] == "paused"


def test_slow_large_and_numerous_clients_shut_nobody_out(watched):
    daemon, metrics, api = watched
    idlers = [socket.create_connection(("127.0.0.1", port)) for port in [metrics, api] * 150]
    for idler in idlers[-2:]:
        idler.sendall(b"GET /" + b"x" * 20_000)
    daemon.command("resume")
    assert get(metrics, "/healthz") == (200, "ok\n") and "STATUS=S" in ask(api, "summary")
    assert get(metrics, "/other")[0] == 404 and get(metrics, "/metrics", "POST")[0] == 405
    daemon.wait_accepted(5)
    for idler in idlers[:-2]:
        idler.settimeout(PATIENCE)
        assert idler.recv(1) == b""
        idler.close()


def test_health_follows_the_devices_and_not_the_pools(hashwarp):
    gpus, port = FakeGpus(hashwarp), free_port()
    with Pool(difficulty=DIFFICULTY) as pool:
        daemon = hashwarp.start(pool, mining={"gpus": "all"},
                                monitoring={"metrics": f"127.0.0.1:{port}"})
        daemon.wait_accepted()
        pool.stop()
        daemon.wait_status(lambda s: s["pools"][0]["state"] == "down")
        assert get(port, "/healthz")[0] == 200
        gpus.set(fault="error")
        pool.listen()
        wait_for(lambda: get(port, "/healthz")[0] == 503)


def test_a_port_beyond_loopback_is_warned_of_and_a_taken_one_is_an_error(hashwarp):
    with Pool() as pool:
        monitoring = {"cgminer_api": f"0.0.0.0:{free_port()}"}
        assert "beyond loopback" in hashwarp.start(pool, monitoring=monitoring).log
        second = hashwarp.start(pool, monitoring=monitoring, wait=False)
        assert second.wait() == 1 and "cannot listen" in second.log
