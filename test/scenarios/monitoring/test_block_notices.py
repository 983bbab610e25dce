"""The notices of blocks, which outlive a dead receiver, a wrong URL and a restart."""

import json
import signal

import pytest

from support import chain
from support.node import Node
from support.program import wait_for
from support.state import query
from support.webhook import SECRET, Receiver


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver


@pytest.fixture
def node():
    """It gives work for one block."""
    with Node() as node:
        node.last_height = node.height
        yield node


def test_a_block_is_told_when_found_and_at_each_verdict(hashwarp, receiver, node):
    height = node.height
    daemon = hashwarp.start(node.table(name="node"), notify=[receiver.table(events=["block"])])
    receiver.wait_notice(state="accepted")
    daemon.command("pause")
    node.advance(100)
    receiver.wait_notice(state="confirmed")
    notices = receiver.notices()
    assert [notice["state"] for notice in notices] == ["found", "accepted", "confirmed"]
    block_hash = chain.sha256d(node.accepted[0][:80])[::-1].hex()
    for notice in notices:
        assert notice.items() >= {"event": "block", "subject": block_hash, "height": height,
                                  "pool": "node", "network": "regtest"}.items()
        assert notice["reward"] == "3.125 regtest BTC"
        assert block_hash in notice["text"] and notice["reward"] in notice["text"]


def test_a_run_that_stops_at_its_block_tells_of_it_first(hashwarp, receiver, node):
    daemon = hashwarp.start(node.table(), notify=[receiver.table()], wait=False,
                            arguments=["--stop-after-blocks", 1])
    assert daemon.wait() == 0
    kept = [json.loads(row[0]) for row in query(daemon.state_dir, "SELECT notice FROM notices")]
    assert receiver.posts and "accepted" in [each["state"] for each in receiver.notices() + kept]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL], ids=["stop", "kill"])
def test_a_block_s_notice_outlives_a_silent_receiver_and_a_restart(hashwarp, node, how):
    with Receiver(None) as silent, Receiver() as other:
        daemon = hashwarp.start(node.table(), notify=[silent.table(), other.table()])
        other.wait_notice(state="accepted")
        wait_for(lambda: query(daemon.state_dir, "SELECT count(*) FROM notices") == [(2,)])
        assert not any(SECRET.encode() in path.read_bytes() for path in daemon.state_dir.iterdir())
        assert daemon.stop(how) == (0 if how == signal.SIGTERM else -how)
        assert "did not answer in time" not in daemon.log
        silent.status = 200
        daemon.start()
        silent.wait_notice(state="accepted")
        assert silent.notices()[:2] == other.notices()[:2]
        assert [each["state"] for each in other.notices()].count("accepted") == 1


def test_fixing_a_url_loses_no_block_and_status_tells_of_both(hashwarp, receiver, node):
    with Receiver(404) as wrong:
        daemon = hashwarp.start(node.table(), notify=[wrong.table(events=["block"])])
        status = daemon.wait_status(lambda s: s["notify"][0]["waiting"] == 2
                                    and s["notify"][0]["error"])
        # The second notice causes a new attempt, which must still find the receiver there.
        shown = daemon.command("status").stdout
    assert status["notify"][0]["last_delivery"] is None
    assert "webhook 1: 0 delivered; 2 waiting" in shown and "404 Not Found" in shown
    assert daemon.log.count("404 Not Found") == 1
    assert SECRET not in json.dumps(status) + shown + daemon.log
    daemon.configure(node.table(), notify=[receiver.table(events=["block"])])
    daemon.command("reload")
    status = daemon.wait_status(lambda s: s["notify"][0]["delivered"] == 2)
    assert status["notify"][0]["last_delivery"] and not status["notify"][0]["error"]
    assert "2 delivered, the last " in daemon.command("status").stdout


def test_at_a_restart_only_a_new_url_inherits_the_notices_of_one_that_has_gone(hashwarp, node):
    with Receiver(404) as wrong, Receiver() as kept, Receiver() as new:
        daemon = hashwarp.start(node.table(), notify=[wrong.table(), kept.table()])
        wait_for(lambda: kept.wait_notice(state="accepted")
                 and not daemon.status()["notify"][1]["waiting"])
        daemon.stop()
        daemon.configure(node.table(), notify=[new.table(), kept.table()])
        daemon.start()
        new.wait_notice(state="accepted")
        wait_for(lambda: not query(daemon.state_dir, "SELECT * FROM notices"))
        assert [each.get("state") for each in kept.notices()].count("accepted") == 1


def test_a_one_off_run_takes_no_notice_of_a_daemon_that_lives_or_of_another_url(hashwarp, node):
    folder = hashwarp.folder / "hashwarp"
    with Receiver(None) as silent, Receiver() as other:
        daemon = hashwarp.start(node.table(), daemon={"state_dir": folder},
                                notify=[silent.table(events=["block"])])
        wait_for(lambda: silent.posts and len(query(folder, "SELECT * FROM notices")) == 2)
        silent.status = 200
        for receiver in (silent, other):
            hashwarp.run("-o", "127.0.0.1:1", "-u", "me", "-d", "none", "-t", 1,
                         "--notify", receiver.url, "--time-limit", 0.3)
            assert "block" not in [each["event"] for each in receiver.notices()]
            daemon.stop()
    assert len(query(folder, "SELECT * FROM notices")) == 2


def test_a_daemon_leaves_a_one_off_run_s_notices_to_the_next_run_with_their_url(hashwarp, node):
    folder = hashwarp.folder / "hashwarp"
    with Receiver(503) as busy, Receiver() as other:
        flags = ["-d", "none", "-t", 1, "--notify", busy.url]
        assert hashwarp.run("-o", node.url, "--coinbase-addr", node.address, *flags,
                            "--stop-after-blocks", 1).returncode == 0
        daemon = hashwarp.start({"url": "127.0.0.1:1"}, daemon={"state_dir": folder},
                                notify=[other.table(events=["block"])])
        wait_for(lambda: query(folder, "SELECT * FROM webhooks"))
        daemon.stop()
        assert not other.posts and len(query(folder, "SELECT * FROM notices")) == 2
        busy.status = 200
        hashwarp.run("-o", "127.0.0.1:1", "-u", "me", *flags, "--time-limit", 0.3)
        busy.wait_notice(state="accepted")


def test_every_notice_of_a_burst_of_blocks_arrives_in_order(hashwarp, receiver):
    with Node(bits=0x207fffff, waiting=0, last_height=150) as node:
        daemon = hashwarp.start(node.table(), notify=[receiver.table(events=["block"])])
        status = daemon.wait_status(lambda s: s["notify"][0]["delivered"] == 150 + 150 + 50)
    assert not status["notify"][0]["dropped"]
    assert [each["height"] for each in receiver.notices() if each["state"] == "accepted"] == list(
        range(1, 151))


def test_a_notice_that_is_dropped_shows_as_a_problem(hashwarp, node):
    with Receiver(400) as refusing:
        daemon = hashwarp.start(node.table(), notify=[refusing.table(events=["best_share"])])
        daemon.wait_status(lambda s: "notices_dropped" in [each["kind"] for each in s["problems"]])
