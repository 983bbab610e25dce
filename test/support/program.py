"""Runs the shipped binary as a user would, inside a scratch folder."""

import json
import os
import re
import resource
import signal
import socket
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HASHWARP_BUILD", ROOT / "build")).resolve()
SANITIZED = bool(os.environ.get("HASHWARP_SANITIZED"))
BINARY = BUILD / ("test/sanitized/hashwarp" if SANITIZED else "hashwarp")
PATIENCE = 45  # seconds; tests wait for conditions, so a slow machine only makes them slower


def wait_for(condition, what="the condition", timeout=PATIENCE):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.03)
    return value


def free_port():
    """A loopback port on which nothing listens now."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def to_toml(tables):
    """{"mining": {...}, "pool": [{...}]} as TOML."""
    lines = []
    for name, value in tables.items():
        for table in value if isinstance(value, list) else [value]:
            lines.append(f"[[{name}]]" if isinstance(value, list) else f"[{name}]")
            lines += [f"{key} = {json.dumps(item, default=str)}" for key, item in table.items()]
    return "\n".join(lines) + "\n"


class Program:
    """The binary, with a home, a runtime folder and a temporary folder of its own."""

    def __init__(self, folder):
        self.folder, self.daemons = folder, []
        self.wrapper = []  # a command that daemons are started through
        foreign = ("XDG_", "NOTIFY_SOCKET", "JOURNAL_STREAM", "WATCHDOG_", "NO_COLOR")
        self.env = {k: v for k, v in os.environ.items()
                    if not k.startswith(foreign) and not k.lower().endswith("_proxy")}
        for name in ("HOME", "TMPDIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"):
            self.env[name] = str(folder)
        # Reports go to files, because nothing reads the exit status of a worker that is replaced.
        for name in ("ASAN_OPTIONS", "UBSAN_OPTIONS"):
            self.env[name] = f"log_path={folder}/sanitizer:print_stacktrace=1"

    def run(self, *arguments, env=None, timeout=PATIENCE, **options):
        """Run a command to its end, and return the CompletedProcess, with text."""
        return subprocess.run([BINARY, *map(str, arguments)], env=self.env | (env or {}),
                              cwd=self.folder, capture_output=True, text=True, timeout=timeout,
                              **options)

    def start(self, *pools, arguments=(), env=None, wait=True, stderr=None, **tables):
        """Start a daemon. A pool is an object with a `url`, or the dict of a [[pool]] table.

        Other tables are given by name: `mining={"gpus": "all"}`. Unless that says otherwise, the
        daemon mines on one CPU thread.
        """
        daemon = Daemon(self, self.folder / f"daemon{len(self.daemons)}")
        self.daemons.append(daemon)
        daemon.configure(*pools, **tables)
        daemon.start(arguments, env, wait, stderr)
        return daemon

    def close(self):
        for daemon in self.daemons:
            daemon.kill()
            print(f"--- log of {daemon.folder.name}\n{daemon.log[-6000:]}")

    def sanitizer_reports(self):
        """What ASan and UBSan have said of any process that this program started."""
        text = "".join(path.read_text() for path in self.folder.glob("sanitizer.*"))
        # The daemon kills a worker that has failed, which may cut short its last check for leaks.
        return re.sub(r"==\d+==Unable to get registers from thread \d+\.\n", "", text)


class Daemon:
    def __init__(self, program, folder):
        folder.mkdir()
        self.program, self.folder, self.process = program, folder, None
        self.config, self.socket = folder / "hashwarp.toml", folder / "control.sock"
        self.state_dir, self.log_file = folder / "state", folder / "log"
        self.log_file.touch()

    def configure(self, *pools, daemon=None, mining=None, **tables):
        pools = [pool if isinstance(pool, dict) else {"url": pool.url} for pool in pools]
        self.config.write_text(to_toml({
            "daemon": {"socket": self.socket, "state_dir": self.state_dir} | (daemon or {}),
            "mining": {"gpus": [], "cpu_threads": 0 if "gpus" in (mining or {}) else 1}
            | (mining or {}),
            "pool": [{"name": f"pool{i}", "user": "worker"} | pool for i, pool in enumerate(pools)],
        } | tables))

    def start(self, arguments=(), env=None, wait=True, stderr=None):
        with self.log_file.open("ab") as log:
            self.process = subprocess.Popen(
                [*self.program.wrapper, BINARY, "run", "--config", self.config,
                 *map(str, arguments)], cwd=self.folder, env=self.program.env | (env or {}),
                stdin=subprocess.DEVNULL, stderr=stderr or log)
        if wait:
            wait_for(self._answers, "the daemon's socket")

    def _answers(self):
        assert self.process.poll() is None, f"the daemon exited:\n{self.log}"
        try:
            return self.status()
        except (FileNotFoundError, ConnectionError):
            return None

    @property
    def log(self):
        return self.log_file.read_text()

    def request(self, **request):
        with socket.socket(socket.AF_UNIX) as client:
            client.settimeout(PATIENCE)
            client.connect(str(self.socket))
            client.sendall(json.dumps(request).encode() + b"\n")
            with client.makefile("rb") as replies:
                return json.loads(replies.readline())

    def status(self):
        return self.request(command="status")

    def command(self, *arguments):
        """Run a client command, such as `pause`, against this daemon."""
        return self.program.run(*arguments, "--socket", self.socket)

    def wait_status(self, condition, what="the status", timeout=PATIENCE):
        """Return the first status for which `condition(status)` is true."""
        return wait_for(lambda: condition(status := self.status()) and status, what, timeout)

    def wait_accepted(self, count=1):
        """Wait for `count` more accepted shares."""
        goal = self.status()["shares"]["accepted"] + count
        return self.wait_status(lambda s: s["shares"]["accepted"] >= goal, "accepted shares")

    def wait_blocks(self, *states):
        """Wait until the found blocks are in these states, oldest first, and return them."""
        return self.wait_status(lambda s: [each["state"] for each in s["found_blocks"]]
                                == list(states), f"blocks that are {states}")["found_blocks"]

    def listed_blocks(self):
        """What `hashwarp blocks` reads from the state folder."""
        done = self.program.run("blocks", "--json", "--state-dir", self.state_dir)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)["blocks"]

    def wait_log(self, text):
        wait_for(lambda: text in self.log, f"{text!r} in the log")

    def wait(self):
        return self.process.wait(PATIENCE)

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.wait()

    def limit_descriptors(self, count):
        """Set its limit on open files, and return the limit as it was."""
        before, most = resource.prlimit(self.process.pid, resource.RLIMIT_NOFILE)
        resource.prlimit(self.process.pid, resource.RLIMIT_NOFILE, (count, most))
        return before

    def stop_in_time(self):
        """Stop it, which may take two seconds. A third is for a busy machine to show us the end."""
        self.process.terminate()
        return self.process.wait(3)

    def kill(self):
        if self.process and self.process.poll() is None:
            self.process.terminate()
            try:
                self.process.wait(5)
            except subprocess.TimeoutExpired:
                self.stop(signal.SIGKILL)
