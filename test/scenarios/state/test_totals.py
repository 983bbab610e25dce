"""What the daemon stores: the totals and the share log."""

import json
import signal

from support import chain
from support.program import wait_for
from support.v1_pool import Pool


def test_totals_add_up_over_runs_and_the_share_log_survives_rotation(hashwarp):
    path = hashwarp.folder / "shares.jsonl"
    with Pool() as pool:
        daemon = hashwarp.start(pool, daemon={"share_log": path})
        daemon.wait_accepted(5)
        assert daemon.stop() == 0
        daemon.start()
        daemon.wait_accepted(5)
        daemon.stop(signal.SIGKILL)
        daemon.start()
        assert daemon.status()["lifetime"]["accepted"] >= 5
        rotated = path.rename(path.with_suffix(".1"))
        wait_for(path.exists)
        daemon.stop()
        lines = [json.loads(line) for line in (rotated.read_text() + path.read_text()).splitlines()]
        logged = {bytes.fromhex(line["header"]) for line in lines if line["verdict"] == "accepted"}
        assert len(logged) > 5 and logged <= {share.header for share in pool.accepted}
        assert (lines[0]["format"], lines[0]["device"]) == (1, "cpu")
        assert lines[0]["hash"] == chain.sha256d(bytes.fromhex(lines[0]["header"]))[::-1].hex()


def test_a_share_log_on_a_full_disk_stops_nothing(hashwarp):
    with Pool() as pool:
        daemon = hashwarp.start(pool, daemon={"share_log": "/dev/full"})
        daemon.wait_log("No space left")
        daemon.wait_accepted(3)
