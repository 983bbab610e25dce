"""The real binary under long abuse. It takes minutes, so it is run by hand: see the manual."""

import os
import random
import signal
import socket
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from support import chain
from support.fake_gpu import DIFFICULTY, FakeGpus
from support.fake_system import FakeSystem
from support.program import wait_for
from support.state import saved_total
from support.v1_pool import Pool

pytestmark = pytest.mark.timeout(3600)


def footprint(daemon):
    """Resident KiB, open descriptors and threads."""
    process = Path(f"/proc/{daemon.process.pid}")
    return (int((process / "statm").read_text().split()[1]) * 4,
            *(len(os.listdir(process / each)) for each in ("fd", "task")))


def assert_flat(marks):
    """The second half of a run needs no more than the first, once that had warmed up."""
    print("KiB, descriptors and threads:", marks[::len(marks) // 9])
    early, late = marks[len(marks) // 10:len(marks) // 2], marks[len(marks) // 2:]
    for before, after, slack in zip(zip(*early), zip(*late), (1024, 0, 0)):
        assert min(after) <= max(before) + slack


@pytest.mark.parametrize("scale, memory_cap", [(1, None), (10, 1024)], ids=["usual", "tenfold"])
def test_memory_and_descriptors_stay_flat(hashwarp, scale, memory_cap):
    """100 rounds, each of 1,000 jobs, 10 reconnects, 2 kills and a reload. The cap is MiB of
    address space a process, of which threads' stacks and heaps reserve most."""
    FakeGpus(hashwarp, 16, delay=200_000)
    if memory_cap:
        hashwarp.wrapper = ["prlimit", f"--as={memory_cap << 20}"]
    chance, mining = random.Random(1), {"gpus": "all", "strategy": "split", "failback_delay": 0}
    with ExitStack() as stack:
        pools = [stack.enter_context(Pool(difficulty=DIFFICULTY, branch_count=12,
                                          outputs=[(1, chain.POOL_SCRIPT)] * 5 * scale**2))
                 for _ in range(10)]
        daemon, marks = hashwarp.start(*pools, mining=mining), []
        for number in range(100):
            daemon.wait_status(lambda s: all(each["state"] == "mining"
                                             for each in s["devices"] + s["pools"]))
            marks.append(footprint(daemon))
            for device in chance.sample(daemon.status()["devices"], 2):
                os.kill(device["pid"], signal.SIGKILL)
            for _ in range(100):
                for pool in pools:
                    pool.new_job(clean=chance.random() < 0.1)
                time.sleep(0.01 / scale)
            for pool in pools:
                pool.drop()
            daemon.configure(*[{"url": pool.url, "password": str(number // 10)} for pool in pools],
                             mining=mining | {"duty": 100 - number % 2})
            assert daemon.command("reload").returncode == 0
            wait_for(lambda: all(pool.clients for pool in pools))
        status = daemon.wait_accepted(20)
        print(status["shares"])
        assert not any(pool.rejected for pool in pools) and status["hardware_errors"] == 0
        assert sum(device["restarts"] for device in status["devices"]) == 200
        assert_flat(marks)


class Troubles:
    """Each generator begins one kind of trouble, and ends it when it is resumed."""

    def __init__(self, daemon, system, gpus, pool, log):
        self.daemon, self.system, self.gpus, self.pool, self.log = daemon, system, gpus, pool, log
        self.asleep = 0

    def hung_disk(self):
        self.system.hang("disk", self.daemon.folder)
        self.daemon.process.send_signal(signal.SIGHUP)
        yield
        self.system.release("disk")

    def hung_resolver(self):
        self.system.hang("getaddrinfo", "pool")
        self.pool.drop()
        yield
        self.system.release("getaddrinfo")

    def stuck_log_reader(self):
        self.log.send_signal(signal.SIGSTOP)
        for _ in range(100):
            self.pool.send({"id": None, "method": "chatter", "params": ["x" * 20_000]})
        yield
        self.log.send_signal(signal.SIGCONT)

    def no_descriptors(self):
        usual = self.daemon.limit_descriptors(3)
        with socket.socket(socket.AF_UNIX) as client:
            client.connect(str(self.daemon.socket))
            yield
        self.daemon.limit_descriptors(usual)

    def freeze(self):
        self.daemon.process.send_signal(signal.SIGSTOP)
        yield
        self.daemon.process.send_signal(signal.SIGCONT)

    def suspend(self):
        self.asleep += 3600
        self.system.set(asleep=self.asleep)
        yield

    def heat_and_a_lost_sensor(self):
        self.gpus.set(0, temperature=95)
        self.gpus.set(1, temperature=-1)
        yield
        self.gpus.set(0, temperature=50)
        self.gpus.set(1, temperature=50)

    def a_storm_of_commands(self):
        for command in ["resume", "pause"] * 500:
            self.daemon.request(command=command)
        yield
        self.daemon.request(command="resume")


def test_trouble_in_the_surroundings_loses_nothing_and_leaves_nothing_behind(hashwarp):
    """Ten rounds of each kind, for 4 s at a time, which is longer than `job_timeout`."""
    system, gpus = FakeSystem(hashwarp), FakeGpus(hashwarp, 2, delay=100_000)
    kinds = [each for name, each in vars(Troubles).items() if not name.startswith("_")]
    with Pool(difficulty=DIFFICULTY, job_interval=0.5) as pool, \
            subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as log:
        daemon = hashwarp.start({"url": pool.url.replace("127.0.0.1", "pool.test")},
                                mining={"gpus": "all", "job_timeout": 3}, arguments=["--trace"],
                                daemon={"share_log": "shares.jsonl"}, stderr=log.stdin)
        troubles, chance, marks = Troubles(daemon, system, gpus, pool, log), random.Random(1), []
        try:
            daemon.wait_accepted()
            for _ in range(10):
                for kind in chance.sample(kinds, len(kinds)):
                    for _ in kind(troubles):
                        time.sleep(4)
                    daemon.wait_status(lambda s: all(d["state"] == "mining" for d in s["devices"]))
                    status = daemon.wait_accepted(3)
                    marks.append(footprint(daemon))
            assert daemon.stop_in_time() == 0
        finally:
            log.kill()
        print(status["shares"], status["log_lines_dropped"], "lines of the log dropped")
        assert not pool.rejected and status["pools"][0]["failures"] == 0
        assert [device["restarts"] for device in status["devices"]] == [0, 0]
        saved = saved_total(daemon.state_dir, "accepted")
        logged = (daemon.folder / "shares.jsonl").read_text().count('"accepted"')
        assert saved == logged >= status["shares"]["accepted"]
        assert_flat(marks)


def test_five_minutes_on_a_real_card(hashwarp):
    if hashwarp.run("devices").returncode:
        pytest.skip("there is no GPU")
    with Pool(difficulty=0.05, job_interval=1) as first, Pool(difficulty=0.1, mask=None) as second:
        daemon = hashwarp.start(first, second, mining={"gpus": [0], "failback_delay": 1})
        began = daemon.wait_accepted()["uptime"]
        while daemon.status()["uptime"] < began + 300:
            first.wait_accepted(200)
            first.new_job()
            first.wait_accepted(100)
            first.stop()
            second.new_job()
            second.wait_accepted(20)
            first.listen()
        status = daemon.status()
        print(status["shares"], status["hashrate_5m"], status["pools"][0]["failures"],
              footprint(daemon))
        assert not first.rejected + second.rejected
        assert (status["hardware_errors"], status["devices"][0]["restarts"]) == (0, 0)
