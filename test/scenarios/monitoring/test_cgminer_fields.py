"""Each field of the cgminer API means what it means in cgminer, however the daemon is steered."""

import json

from support.clients import ask
from support.node import Node
from support.program import free_port, wait_for
from support.v1_pool import Pool


def watch(hashwarp, *pools):
    """Start a daemon, and return it with a function that gives the records of a command."""
    port = free_port()
    daemon = hashwarp.start(*pools, monitoring={"cgminer_api": f"127.0.0.1:{port}"})
    return daemon, lambda name: json.loads(ask(port, json.dumps({"command": name})))[name.upper()]


def test_pools_follow_a_switch_a_pause_an_outage_and_a_reload(hashwarp):
    with Pool() as main, Pool() as backup, Pool() as spare, Pool() as last:
        daemon, read = watch(hashwarp, main, backup, spare, last)

        def column(key):
            return [pool[key] for pool in read("pools")]

        wait_for(lambda: column("Status") == ["Alive", "Alive", "Unknown", "Unknown"])
        assert column("Stratum Active") == [True, True, False, False]
        assert column("Stratum URL") == ["127.0.0.1", "127.0.0.1", "", ""]
        assert column("Current Block Height")[0] == main.height - 1

        daemon.command("switch", "pool2")
        assert column("Priority") == [1, 2, 0, 3] and column("POOL") == [0, 1, 2, 3]
        wait_for(lambda: column("Stratum Active") == [True, False, True, False])
        assert column("Status") == ["Alive", "Alive", "Alive", "Unknown"]
        assert column("Stratum Difficulty")[1] == 0

        daemon.command("pause")
        wait_for(lambda: read("devs")[0]["Enabled"] == "N")
        assert read("devs")[0]["Status"] == "Alive"

        for pool in (main, backup, spare, last):
            pool.stop()
        wait_for(lambda: column("Status") == ["Dead"] * 4)
        before = read("summary")[0]
        assert before["Last getwork"] > 0 and not any(column("Stratum Active"))
        daemon.configure(last)
        assert daemon.command("reload").returncode == 0
        after = read("summary")[0]
        assert after["Getworks"] == before["Getworks"] >= 3
        assert after["Get Failures"] >= before["Get Failures"] >= 4


def test_a_share_is_rejected_by_the_pool_or_given_up_as_stale_by_us(hashwarp):
    class Late(Pool):
        def is_stale(self, connection, issue):
            return not self.stale

    with Late() as pool:
        daemon, read = watch(hashwarp, pool)
        daemon.wait_status(lambda s: s["shares"]["rejected"])
        assert (read("summary")[0]["Rejected"], read("summary")[0]["Stale"]) == (1, 0)
        pool.answer_shares = False
        daemon.wait_status(lambda s: s["shares"]["pending"] > 2)
        pool.stop()
        daemon.wait_status(lambda s: s["shares"]["unanswered"])
        summary = read("summary")[0]
        assert summary["Rejected"] == 1 and summary["Stale"] > 0 < summary["Pool Stale%"]


def test_the_summary_counts_tips_work_and_blocks_whatever_their_verdict(hashwarp):
    with Pool() as pool:
        daemon, read = watch(hashwarp, pool)
        for clean in (True, False, True):
            daemon.wait_accepted()
            pool.new_job(clean=clean)
        wait_for(lambda: read("summary")[0]["Getworks"] == 4)
        summary = read("summary")[0]
        assert summary["Network Blocks"] == 3 and summary["Local Work"] > summary["Discarded"] > 0
        assert read("pools")[0]["Discarded"] > 0
    with Pool(bits=0x207fffff, reject_shares=True) as pool, Node() as node:
        _, read = watch(hashwarp, pool)
        wait_for(lambda: read("pools")[0]["Status"] == "Rejecting")
        assert read("summary")[0]["Found Blocks"] > 0 == read("summary")[0]["Accepted"]
        _, read = watch(hashwarp, node.table())
        wait_for(lambda: read("pools")[0]["Status"] == "Alive")
        assert read("pools")[0].items() >= {"Has GBT": True, "Stratum Active": False}.items()
