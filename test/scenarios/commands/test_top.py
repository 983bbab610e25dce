"""`hashwarp top`, in tmux."""

import re
import subprocess

import pytest

from support.node import Node
from support.program import BINARY, wait_for
from support.servers import need
from support.v1_pool import Pool


@pytest.fixture
def tmux(hashwarp):
    def run(*arguments):
        return subprocess.run([program, "-u", "-S", hashwarp.folder / "tmux", *arguments],
                              capture_output=True, text=True, env=hashwarp.env)
    program = need("tmux")
    yield run
    run("kill-server")


def wait_screen(tmux, pattern):
    return wait_for(lambda: re.search(pattern, tmux("capture-pane", "-p").stdout), pattern).string


@pytest.mark.parametrize("settings",
                         ["LC_ALL=C.UTF-8", "LC_ALL=C NO_COLOR=1 LINES=24 COLUMNS=80",
                          "LC_ALL=C TERM=vt100"])
def test_top_obeys_keys_and_outlives_a_resize_and_a_restart(hashwarp, tmux, settings):
    with Pool() as first, Pool() as second:
        daemon = hashwarp.start(first, {"url": second.url, "name": "zwölf"})
        assert "needs a terminal" in daemon.command("top").stderr
        tmux("new-session", "-d", "-x", "80", "-y", "24",
             "env", *settings.split(), BINARY, "top", "--socket", daemon.socket)
        screen = wait_screen(tmux, r"(?s)[█#].*pool0 +mining.*accepted +share")
        assert "q quit" in screen and screen.isascii() == ("UTF-8" not in settings)
        coloured = "\x1b[32m" in tmux("capture-pane", "-pe").stdout
        assert coloured == ("UTF-8" in settings)
        for key, pattern in [("2", r"zw.lf +mining"), ("9", "no pool 9"), ("p", "paused at"),
                             ("r", "mining at"), ("a", "pool0 +mining")]:
            tmux("send-keys", key)
            wait_screen(tmux, pattern)
        tmux("resize-window", "-x", "40", "-y", "6")
        wait_screen(tmux, "taller window")
        daemon.stop()
        wait_screen(tmux, "waiting for the daemon")
        daemon.start()
        wait_screen(tmux, "mining at")
        tmux("send-keys", "q")
        wait_for(lambda: tmux("has-session").returncode)


def test_top_shows_each_block_s_state_and_reward(hashwarp, tmux):
    with Node(last_height=1) as node:
        daemon = hashwarp.start(node.table())
        tmux("new-session", "-d", "-x", "100", "-y", "30", BINARY, "top", "--socket", daemon.socket)
        wait_screen(tmux, r" 1 accepted +1 +3.125 regtest BTC pool0")
        node.last_height = 0
        node.advance(2, replacing=1)
        wait_screen(tmux, r" 1 orphaned .*\n +another block has taken its place")
