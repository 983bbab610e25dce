"""What a parent, a limit or a suspend does to the daemon's process."""

import os
import signal
import socket
import time
from pathlib import Path

import pytest

from support.fake_system import FakeSystem
from support.program import PATIENCE, free_port
from support.v1_pool import Pool

NEEDS_DESCRIPTORS = pytest.mark.not_sanitized(reason="the sanitizers open descriptors themselves")


@pytest.mark.parametrize("closed", ["<&- >&- 2>&-", "<&-", "2>&-"])
def test_standard_descriptors_may_be_closed(hashwarp, closed):
    hashwarp.wrapper = ["sh", "-c", f'exec "$@" {closed}', "sh"]
    with Pool() as pool:
        daemon = hashwarp.start(pool)
        daemon.wait_accepted(3)
        assert daemon.stop() == 0


def test_signals_that_the_parent_blocked_or_ignored_still_work(hashwarp):
    hashwarp.wrapper = ["env", "--ignore-signal=CHLD,HUP", "--block-signal=TERM"]
    with Pool() as pool:
        daemon = hashwarp.start(pool)
        os.kill(daemon.wait_accepted()["devices"][0]["pid"], signal.SIGKILL)
        daemon.wait_log("died of signal 9")
        daemon.process.send_signal(signal.SIGHUP)
        daemon.wait_log("reloaded")
        assert daemon.stop_in_time() == 0


def test_a_worker_keeps_no_descriptor_that_the_daemon_inherited(hashwarp):
    hashwarp.wrapper = ["sh", "-c", 'exec "$@" 9>inherited', "sh"]
    with Pool() as pool:
        daemon = hashwarp.start(pool)
        worker = daemon.wait_accepted()["devices"][0]["pid"]
        assert [Path(f"/proc/{pid}/fd/9").exists()
                for pid in (daemon.process.pid, worker)] == [True, False]


def processor_seconds(daemon):
    fields = Path(f"/proc/{daemon.process.pid}/stat").read_text().rsplit(")")[-1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@NEEDS_DESCRIPTORS
def test_clients_wait_while_no_descriptor_is_left_and_the_loop_does_not_spin(hashwarp):
    ports = {"metrics": free_port(), "cgminer_api": free_port()}
    with Pool() as pool, socket.socket(socket.AF_UNIX) as control:
        daemon = hashwarp.start(pool, monitoring={k: f"127.0.0.1:{v}" for k, v in ports.items()})
        daemon.wait_accepted()
        usual = daemon.limit_descriptors(3)
        control.connect(str(daemon.socket))
        scraper, monitor = (socket.create_connection(("127.0.0.1", each), PATIENCE)
                            for each in ports.values())
        with scraper, monitor:
            scraper.sendall(b"GET /metrics HTTP/1.0\r\n\r\n")
            monitor.sendall(b"summary")
            control.sendall(b'{"command":"status"}\n')
            for name in (*ports, "socket"):
                daemon.wait_log(f"{name}: clients have to wait")
            before = processor_seconds(daemon)
            time.sleep(1)
            assert processor_seconds(daemon) - before < 0.2
            pool.wait_accepted(3)
            daemon.limit_descriptors(usual)
            assert b" 200 " in scraper.recv(100) and b"STATUS=S" in monitor.recv(100)
            assert control.recv(100).startswith(b'{"format":1')
        assert daemon.log.count("clients have to wait") == 3


@NEEDS_DESCRIPTORS
def test_a_pool_and_a_worker_come_back_after_descriptors_ran_out(hashwarp):
    with Pool() as pool:
        daemon = hashwarp.start(pool)
        worker = daemon.wait_accepted()["devices"][0]["pid"]
        usual = daemon.limit_descriptors(3)
        pool.drop()
        os.kill(worker, signal.SIGKILL)
        daemon.wait_log("a worker: Too many open files")
        daemon.wait_log("no descriptor is left")
        daemon.limit_descriptors(usual)
        daemon.request(command="resume")
        daemon.wait_accepted()


def test_after_a_freeze_the_jobs_that_came_meanwhile_are_read_first(hashwarp):
    with Pool(job_interval=0.2) as pool:
        daemon = hashwarp.start(pool, mining={"job_timeout": 3})
        daemon.wait_accepted()
        daemon.process.send_signal(signal.SIGSTOP)
        time.sleep(3.5)
        daemon.process.send_signal(signal.SIGCONT)
        daemon.wait_log("the daemon stood still")
        woken = daemon.status()["uptime"]
        status = daemon.wait_status(lambda s: s["uptime"] > woken + 1.5)
        assert (status["pools"][0]["failures"], status["devices"][0]["restarts"]) == (0, 0)
        assert len(pool.connections) == 1


def test_after_a_suspend_it_connects_again_at_once(hashwarp):
    system = FakeSystem(hashwarp)
    with Pool() as pool:
        daemon = hashwarp.start(pool)
        daemon.wait_accepted()
        system.set(asleep=3600)
        pool.wait_accepted(where=lambda share: share.connection == 1)
        assert "suspended for 3600 s" in daemon.log and "warning" not in daemon.log
