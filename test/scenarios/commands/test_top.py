"""`hashwarp top`, in tmux."""

import contextlib

import pytest

from support.node import Node
from support.program import wait_for
from support.terminal import Top
from support.v1_pool import Pool


@pytest.fixture
def open_top(hashwarp):
    with contextlib.ExitStack() as stack:
        yield lambda *arguments: stack.enter_context(Top(hashwarp, *arguments))


@pytest.mark.parametrize("settings",
                         ["LC_ALL=C.UTF-8", "LC_ALL=C NO_COLOR=1 LINES=24 COLUMNS=80",
                          "LC_ALL=C TERM=vt100"])
def test_top_obeys_keys_and_outlives_a_resize_and_a_restart(hashwarp, open_top, settings):
    with Pool() as first, Pool() as second:
        daemon = hashwarp.start(first, {"url": second.url, "name": "zwölf"})
        assert "needs a terminal" in daemon.command("top").stderr
        top = open_top(daemon.socket, 80, 24, settings.split())
        screen = top.wait(r"(?s)[█#].*pool0 +mining.*accepted +share")
        assert "q quit" in screen and screen.isascii() == ("UTF-8" not in settings)
        coloured = "\x1b[32m" in top.tmux("capture-pane", "-pe").stdout
        assert coloured == ("UTF-8" in settings)
        for key, pattern in [("2", r"zw.lf +mining"), ("9", "no pool 9"), ("p", "paused at"),
                             ("r", "mining at"), ("a", "pool0 +mining")]:
            top.tmux("send-keys", key)
            top.wait(pattern)
        top.tmux("resize-window", "-x", "40", "-y", "6")
        top.wait("taller window")
        daemon.stop()
        top.wait("waiting for the daemon")
        daemon.start()
        top.wait("mining at")
        top.tmux("send-keys", "q")
        wait_for(lambda: top.tmux("has-session").returncode)


def test_top_shows_each_block_s_state_and_reward(hashwarp, open_top):
    with Node(last_height=1) as node:
        daemon = hashwarp.start(node.table())
        top = open_top(daemon.socket, 100, 30)
        top.wait(r" 1 accepted +1 +3.125 regtest BTC pool0")
        node.last_height = 0
        node.advance(2, replacing=1)
        top.wait(r" 1 orphaned .*\n +another block has taken its place")
