"""A disk that hangs or a FIFO, while blocks are being found."""

import os

import pytest

from support.fake_system import FakeSystem
from support.node import Node
from support.program import wait_for
from support.v1_pool import Pool
from support.webhook import Receiver


def wait_more_blocks(node, count=3):
    node.wait_accepted(len(node.accepted) + count)


@pytest.mark.parametrize("call", ["disk", "pwrite64", "fdatasync"])
def test_blocks_are_sent_while_a_call_hangs_and_are_all_recorded_after_it(hashwarp, call):
    system, state_dir = FakeSystem(hashwarp), hashwarp.folder / "kept"
    system.hang(call, state_dir)
    with Node() as node:
        daemon = hashwarp.start(node.table(), daemon={"state_dir": state_dir})
        daemon.state_dir = state_dir
        system.wait_hung(call)
        wait_more_blocks(node, 6)  # which are more than a pool of four threads would outlast
        assert daemon.command("reload").returncode == 0
        wait_more_blocks(node)
        daemon.request(command="pause")
        system.release(call)
        daemon.wait_status(lambda s: s["blocks"] == len(node.accepted) == sum(
            each["state"] == "accepted" for each in daemon.listed_blocks()))


def test_a_large_template_and_a_webhook_wait_for_no_disk_and_no_other_name(hashwarp):
    system = FakeSystem(hashwarp)
    system.hang("getaddrinfo", "hung")
    system.hang("disk", "daemon0/state")
    with Node(waiting=300) as node, Receiver() as receiver:
        backups = [{"url": f"hung{i}.test:1"} for i in range(8)]
        daemon = hashwarp.start(node.table(), *backups, mining={"strategy": "split"},
                                notify=[{"url": "http://hung.test:1/"}, {"url": receiver.url}])
        wait_more_blocks(node)
        wait_for(lambda: receiver.posts, "a notification")
        assert daemon.stop_in_time() == 0


@pytest.mark.parametrize("trouble, words", [("fifo", "FIFO"), ("hang", "has taken over 5 s")])
def test_a_cookie_that_cannot_be_read_is_a_warning_while_the_backup_mines(hashwarp, trouble, words):
    system, cookie = FakeSystem(hashwarp), hashwarp.folder / "cookie"
    if trouble == "fifo":
        os.mkfifo(cookie)
    else:
        cookie.write_text("__cookie__:secret")
    system.hang("fread", cookie)
    with Node(login=b"__cookie__:secret") as node, Pool() as backup:
        table = node.table(url=f"http://127.0.0.1:{node.port}", user="", cookie_file=cookie)
        daemon = hashwarp.start(table, backup, mining={"failback_delay": 0})
        daemon.wait_log(words)
        backup.wait_accepted()
        assert daemon.command("reload").returncode == 0
        if trouble == "fifo":
            cookie.unlink()
            cookie.write_text("__cookie__:secret")
        system.release("fread")
        wait_more_blocks(node, 1)
