"""Webhooks: what they are told, in which form, and what happens when they fail."""

import contextlib
import json
import shutil
import socket
import subprocess

import pytest

from support import chain
from support.certificates import AUTHORITY, certify, write_pems
from support.fake_gpu import DIFFICULTY, FakeGpus
from support.program import BINARY, PATIENCE, free_port, to_toml
from support.servers import need, serving
from support.v1_pool import Pool
from support.webhook import SECRET, Receiver

ADDRESS = "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4"  # BIP 173's example
SCRIPT = bytes.fromhex("0014751e76e8199196d454941c45d1b3a323f1433bd6")


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver


def send_test(hashwarp, *tables):
    path = hashwarp.folder / "notify.toml"
    path.write_text(to_toml({"notify": list(tables)}))
    return hashwarp.run("notify", "--test", "--config", path)


def test_a_test_notice_has_each_service_s_form(hashwarp, receiver):
    (hashwarp.folder / "url").write_text(f"{receiver.url}/text\n")
    done = send_test(hashwarp, {"url": receiver.url.replace("//", "//me:pw@") + "/json"},
                     {"url_file": "url", "format": "text"},
                     {"url": receiver.url + "/discord?thread_id=1", "format": "discord"},
                     {"url": receiver.url + "/slack", "format": "slack"},
                     {"url": receiver.url + "/sendMessage?chat_id=-1", "format": "telegram"},
                     {"url": receiver.url + "/message?token=A", "format": "gotify"})
    assert done.returncode == 0 and done.stdout.count("the receiver answered 200") == 6
    posts = {post.path.rpartition("/")[2]: post for post in receiver.posts}
    text = f"{socket.gethostname()}: this is a test of hashwarp's notifications"
    assert posts["text"].body == text
    assert posts["text"].headers["Content-Type"] == "text/plain; charset=utf-8"
    assert posts["json"].headers["Authorization"] == "Basic bWU6cHc="
    assert json.loads(posts["json"].body).items() >= {
        "format": 1, "event": "test", "text": text}.items()
    assert json.loads(posts["discord?thread_id=1&wait=true"].body) == {
        "content": f"```\n{text}\n```", "allowed_mentions": {"parse": []}, "flags": 4}
    assert json.loads(posts["slack"].body) == {
        "text": text, "mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
    assert json.loads(posts["sendMessage?chat_id=-1"].body) == {
        "text": f"<pre>{text}</pre>", "parse_mode": "HTML",
        "link_preview_options": {"is_disabled": True}}
    assert json.loads(posts["message?token=A"].body) == {"message": text, "priority": 5}


def test_a_failed_test_names_the_cause_and_not_the_url(hashwarp, receiver):
    with Receiver(404) as wrong, Receiver(answers=[(307, {"Location": receiver.url})]) as moved:
        done = send_test(hashwarp, wrong.table(), moved.table(),
                         {"url": f"http://127.0.0.1:{free_port()}/{SECRET}"},
                         {"url": receiver.url.replace("http", "https")})
    lines = done.stdout.splitlines()
    assert done.returncode == 1 and len(lines) == 4 and not receiver.posts
    for line, cause in zip(lines, ("404 Not Found", "not followed", "Connection refused", "SSL")):
        assert line.startswith("FAIL") and cause in line
    assert SECRET not in done.stdout + done.stderr and "127.0.0.1" not in done.stdout
    assert send_test(hashwarp).returncode == 78 and hashwarp.run("notify").returncode == 2


@pytest.mark.parametrize("name", ["localhost", "other.example"])
def test_https_needs_a_certificate_for_the_name_that_the_system_trusts(hashwarp, name):
    write_pems(hashwarp.folder, certify(name, AUTHORITY))
    with Receiver(pem=hashwarp.folder / "server.pem") as receiver:
        done = send_test(hashwarp, receiver.table())
        assert done.returncode == 1 and "certificate" in done.stdout and not receiver.posts

        trusted = hashwarp.folder / "trusted"
        trusted.mkdir()
        shutil.copy(hashwarp.folder / "authority.pem", trusted)
        subprocess.run(["openssl", "rehash", trusted], check=True)
        trusting = ["unshare", "--map-root-user", "--mount", "sh", "-c",
                    'mount --bind "$0" /etc/ssl/certs && exec "$@"', trusted]
        if subprocess.run([*trusting, "true"]).returncode:
            pytest.skip("a mount namespace is needed to stand in for the system's authorities")
        done = subprocess.run([*trusting, BINARY, *done.args[1:]], env=hashwarp.env,
                              timeout=PATIENCE)
    assert (done.returncode, len(receiver.posts)) == ((0, 1) if name == "localhost" else (1, 0))


def test_outages_are_told_in_order_and_retry_after_is_honoured(hashwarp):
    with Pool() as main, Pool() as backup, Receiver(answers=[(429, {"Retry-After": 2})]) as hook:
        daemon = hashwarp.start(main, backup, notify=[hook.table()])
        daemon.wait_accepted()
        assert not hook.posts
        main.stop()
        backup.wait_accepted()
        backup.stop()
        hook.wait_notice(kind="no_pool")
        main.listen()
        hook.wait_notice(kind="mining_on")
    assert [each["kind"] for each in hook.notices()] == ["failover", "no_pool", "mining_on"]
    assert hook.posts[1].time - hook.posts[0].time >= 2


def test_each_service_s_way_of_asking_for_a_wait_is_understood(hashwarp):
    ways = {"/api/webhooks/1/token": ({"Retry-After": 1500}, {"retry_after": 1500}),
            "/api/v10/webhooks/1/token": ({"Retry-After": 2}, {"retry_after": 1.5}),
            "/api/webhooks/2/blocked": ({"Retry-After": 2}, {"code": 0}),
            "/bot1/sendMessage": ({}, {"ok": False, "parameters": {"retry_after": 2}})}
    with Pool() as pool, contextlib.ExitStack() as stack:
        hooks = [stack.enter_context(Receiver(answers=[(429, *way)])) for way in ways.values()]
        hashwarp.start(pool, notify=[hook.table(url=hook.url + path, events="best_share")
                                     for hook, path in zip(hooks, ways)])
        for hook in hooks:
            hook.wait_notice(event="best_share")
            assert hook.posts[1].time - hook.posts[0].time >= 1.5


def test_a_webhook_goes_through_the_pools_proxy_unless_it_has_its_own(hashwarp, receiver):
    port, dead = free_port(), f"127.0.0.1:{free_port()}"
    (path := hashwarp.folder / "notify.toml").write_text(to_toml({
        "pool": [{"url": dead, "user": "me"}, {"url": dead, "user": "me", "proxy": dead}],
        "notify": [receiver.table(), receiver.table(proxy=False),
                   receiver.table(proxy=f"socks5://me:pw@127.0.0.1:{port}")]}))
    with serving(port, need("microsocks"), "-i", "127.0.0.1", "-p", port, "-u", "me", "-P", "pw"):
        lines = hashwarp.run("notify", "--test", "-c", path).stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["FAIL", "ok", "ok"] and len(receiver.posts) == 2
    assert f"through the proxy {dead}" in lines[0] and "proxy = false" in lines[0]
    assert hashwarp.run("notify", "--test", "-c", path).stdout.count("through the proxy") == 2


def test_a_payout_warning_its_end_and_a_best_share_are_told(hashwarp, receiver):
    with Pool(outputs=[(100, chain.POOL_SCRIPT)]) as pool, Receiver() as shares:
        hashwarp.start({"url": pool.url, "name": "@everyone <!here>", "user": ADDRESS,
                        "solo": True},
                       notify=[receiver.table(), shares.table(events=["best_share"])])
        warning = receiver.wait_notice(event="pool", kind="payout_warning", level="warning")
        assert "everyone" in warning["text"] and not set("@<") & set(warning["text"])
        pool.new_job(outputs=[(100, SCRIPT)])
        receiver.wait_notice(kind="payout_good")
        assert shares.wait_notice(event="best_share")["difficulty"] > 0
    assert {each["event"] for each in shares.notices()} == {"best_share"}
    assert len(receiver.notices()) == 2


def test_a_gpu_that_is_hot_or_fails_is_told_and_so_is_its_recovery(hashwarp, receiver):
    gpus = FakeGpus(hashwarp, 1)
    with Pool(difficulty=DIFFICULTY) as pool:
        daemon = hashwarp.start(pool, mining={"gpus": "all", "max_temperature": 80},
                                notify=[receiver.table()])
        daemon.wait_accepted()
        for setting, kind in [({"temperature": 95}, "device_hot"),
                              ({"temperature": 40}, "device_cooled"),
                              ({"fault": "error"}, "device_failed"),
                              ({"fault": ""}, "device_recovered")]:
            gpus.set(0, **setting)
            receiver.wait_notice(event="device", subject="gpu0", kind=kind)
