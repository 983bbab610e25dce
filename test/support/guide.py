"""Follows a guide in docs/ word for word, as a reader would in a shell.

    with Guide(hashwarp, "new-chain.md", tools=[Path(bitcoind).parent]) as guide:
        printed = guide.run("Start the nodes", "Mine")   # the ```sh blocks under these headings
        assert not guide.not_run()
"""

import contextlib
import os
import re
import signal
import subprocess
import tempfile

from .program import BINARY, PATIENCE, ROOT, wait_for


class Guide:
    """Commands run in the `Program`'s scratch folder, which is also their home.

    `hashwarp` and the programs in the folders `tools` are on the PATH. At the end, whatever the
    commands left running is stopped.
    """

    def __init__(self, program, page, tools=()):
        self.folder, self.groups, self.sections_run = program.folder, [], set()
        self.env = program.env | {
            "PATH": ":".join(map(str, [*tools, BINARY.parent, program.env["PATH"]]))}
        self.sections, heading = {}, None
        for title, language, code in re.findall(r"^#+ ([^\n]*)|^```(\w*)\n(.*?)^```",
                                                (ROOT / "docs" / page).read_text(), re.M | re.S):
            heading = title or heading
            self.sections.setdefault(heading, {}).setdefault(language, []).append(code)

    def blocks(self, heading, language="sh"):
        """The text of each code block in that language under the heading."""
        return self.sections[heading][language]

    def not_run(self):
        """The headings whose commands have not been run."""
        return {heading for heading, blocks in self.sections.items()
                if "sh" in blocks} - self.sections_run

    def run(self, *headings, timeout=2 * PATIENCE):
        """Run the sections' commands in one shell, where all must succeed. Return their output."""
        self.sections_run |= set(headings)
        script = "".join(block for heading in headings for block in self.blocks(heading))
        # A program that is left in the background would hold a pipe open.
        with tempfile.TemporaryFile("a+") as out, tempfile.TemporaryFile("a+") as errors:
            shell = subprocess.Popen(["bash", "-euxo", "pipefail", "-c", script], env=self.env,
                                     cwd=self.folder, stdin=subprocess.DEVNULL, stdout=out,
                                     stderr=errors, start_new_session=True)
            self.groups.append(shell.pid)
            with contextlib.suppress(subprocess.TimeoutExpired):
                shell.wait(timeout)
            out.seek(0)
            errors.seek(0)
            assert shell.returncode == 0, errors.read()[-6000:]
            return out.read()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for group in self.groups:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(group, signal.SIGKILL)
        # With -daemon, a node leaves its process group. It removes this file as it ends.
        for path in list(self.folder.rglob("bitcoind.pid")):
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                os.kill(int(path.read_text()), signal.SIGTERM)
                wait_for(lambda: not path.exists(), "bitcoind to stop")
