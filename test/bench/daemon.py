"""Measures the running daemon on GPU 0, against a pool on loopback. From the folder test:

    python3 -m bench.daemon [SECONDS]
"""

import json
import os
import signal
import statistics
import sys
import tempfile
import time
from pathlib import Path

from support import chain
from support.program import Program
from support.v1_pool import Pool

FIRST = {"gpus": [0]}


def processor_seconds(pid):
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def spread(values):
    return {"median": statistics.median(values), "p99": statistics.quantiles(values, n=100)[-1],
            "least": min(values), "count": len(values)}


def start(program, pool, **options):
    """Waits for the first hashes. All daemons share a state folder, so only the first one tunes."""
    daemon = program.start(pool, mining=FIRST, daemon={"state_dir": program.folder / "state"},
                           **options)
    daemon.wait_status(lambda status: status["hashes"])
    return daemon


def settled(program, pool):
    daemon = start(program, pool)
    time.sleep(1)
    return daemon


def first_start(program):
    """Seconds to the first hash, with no tuning result and nothing in the driver's cache."""
    with Pool(difficulty=1) as pool:
        began = time.monotonic()
        daemon = start(program, pool, env={"CUDA_CACHE_DISABLE": "1"})
        seconds = time.monotonic() - began
        daemon.stop()
        return seconds


def rate(program, seconds, mask):
    """With a new job every second: the rate that the pool's shares show, and that status does."""
    with Pool(difficulty=2**-8, mask=mask, job_interval=1) as pool:
        daemon = settled(program, pool)
        began, readings = time.monotonic(), []
        while (ended := time.monotonic()) < began + seconds:
            time.sleep(1)
            readings.append(daemon.status())
        daemon.stop()
        shares = [share for share in pool.accepted if began <= share.time < ended]
        late = [status["devices"][0] for status in readings[4:]]
        return {
            "variant": late[-1]["variant"], "shares": len(shares), "rejected": len(pool.rejected),
            "hardware_errors": readings[-1]["hardware_errors"],
            "pool_rate": sum(share.difficulty for share in shares) * chain.HASHES_PER_DIFFICULTY
            / (ended - began),
            **{key: statistics.median(device[key] or 0 for device in late)
               for key in ("hashrate", "power", "joules_per_gigahash", "core_clock")}}


def switching(program, jobs=300):
    """Milliseconds from a clean job to the report of the first finished launch on it."""
    with Pool(difficulty=1) as pool:
        daemon, times = settled(program, pool), []
        for number in range(jobs):
            pool.new_job()
            time.sleep(0.02 + number % 7 * 0.003)
            status = daemon.wait_status(lambda s: s["devices"][0]["switch_time"])
            times.append(1000 * status["devices"][0]["switch_time"])
        daemon.stop()
        return spread(times)


def hit_delay(program, hashrate, jobs=24):
    """Milliseconds from a hit on the GPU to the share at the pool, at most.

    A job's nonces are searched from 0 upward, each with 1,024 versions, so a share's nonce tells
    how long the GPU had hashed when it found it. The rest of the time since the pool sent the job
    is the delay, together with the job's own way to the GPU.
    """
    with Pool(difficulty=2**-5) as pool:
        daemon = settled(program, pool)
        began = time.monotonic()
        for _ in range(jobs):
            pool.new_job()
            time.sleep(0.25)
        daemon.stop()
        return spread([1000 * (share.time - share.job.sent
                               - 1024 * int.from_bytes(share.header[76:], "little") / hashrate)
                       for share in pool.accepted + pool.stale if share.job.sent > began])


def footprint_and_recovery(program, seconds):
    with Pool(difficulty=1, job_interval=30) as pool:
        daemon = settled(program, pool)
        pids = daemon.process.pid, daemon.status()["devices"][0]["pid"]
        before = list(map(processor_seconds, pids))
        time.sleep(seconds)
        percents = {name: 100 * (processor_seconds(pid) - earlier) / seconds
                    for name, pid, earlier in zip(("daemon", "worker"), pids, before)}
        resident = int(Path(f"/proc/{pids[0]}/statm").read_text().split()[1])
        os.kill(pids[1], signal.SIGKILL)
        killed = time.monotonic()
        daemon.wait_status(lambda s: s["devices"][0]["restarts"] and s["state"] == "mining")
        recovery = time.monotonic() - killed
        daemon.stop()
        return {"percent_of_a_core": percents, "seconds_to_recover": recovery,
                "daemon_mib": resident * os.sysconf("SC_PAGE_SIZE") / 2**20}


def show(name, result):
    print(f"{name}: {json.dumps(result)}", flush=True)
    return result


def main(seconds="15"):
    with tempfile.TemporaryDirectory() as folder:
        program = Program(Path(folder))
        show("first start, s", first_start(program))
        rolling = show("rolling", rate(program, int(seconds), chain.ROLLING_MASK))
        show("not rolling", rate(program, int(seconds), None))
        show("job switch, ms", switching(program))
        show("hit to share, ms", hit_delay(program, rolling["hashrate"]))
        show("footprint", footprint_and_recovery(program, int(seconds)))


if __name__ == "__main__":
    main(*sys.argv[1:])
