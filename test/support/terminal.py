"""`hashwarp top` in a terminal of tmux."""

import re
import subprocess

from .program import BINARY, wait_for
from .servers import need


class Top:
    """`settings` are variables for its environment, such as "TERM=vt100"."""

    def __init__(self, program, socket, width, height, settings=()):
        self.command = [need("tmux"), "-u", "-S", program.folder / "tmux"]
        self.env = program.env
        self.tmux("new-session", "-d", "-x", str(width), "-y", str(height),
                  "env", *settings, BINARY, "top", "--socket", socket)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.tmux("kill-server")

    def tmux(self, *arguments):
        return subprocess.run([*self.command, *arguments], capture_output=True, text=True,
                              env=self.env)

    def screen(self):
        return self.tmux("capture-pane", "-p").stdout

    def wait(self, pattern):
        """Return the screen, once the pattern is found on it."""
        return wait_for(lambda: re.search(pattern, self.screen()), pattern).string
