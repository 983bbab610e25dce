"""The energy, its cost and each node's yield, in status, top and the metrics."""

import re

import pytest

from support.clients import get
from support.fake_gpu import FakeGpus
from support.node import Node
from support.program import free_port
from support.terminal import Top
from support.v1_pool import Pool


def test_every_node_has_its_yield_and_cost_and_the_energy_outlives_a_restart(hashwarp):
    FakeGpus(hashwarp)  # it draws 200 W
    port = free_port()
    with Node(last_height=0) as home, Node(last_height=0, reward=10**8) as spare:
        daemon = hashwarp.start(home.table(name="home"), spare.table(name="spare"),
                                mining={"gpus": "all", "electricity_price": 0.3},
                                monitoring={"metrics": f"127.0.0.1:{port}"})
        status = daemon.wait_status(lambda s: s["lifetime"]["energy_joules"]
                                    and all(pool["cost_per_block"] for pool in s["pools"]))
        assert status["cost_per_day"] == pytest.approx(0.2 * 24 * 0.3)
        assert status["devices"][0]["energy_joules"] == status["energy_joules"]
        for pool, reward in zip(status["pools"], (3.125, 1)):
            days = pool["network_difficulty"] * 2**32 / status["steady_hashrate"] / 86400
            assert pool["coins_per_day"] == pytest.approx(reward / days, rel=1e-3, abs=0)
            assert pool["cost_per_block"] == pytest.approx(1.44 * days, rel=1e-3)

        with Top(hashwarp, daemon.socket, 80, 40) as top:
            for text in (daemon.command("status").stdout, top.wait("(?s)DEVICE.*q quit")):
                assert re.search(r"energy: +200 W now, \S+ kWh in this run; a day costs 1.44", text)
                assert len(re.findall(r"expected .*BTC a day; a block\s+costs\s+\d", text)) == 2
        metrics = get(port, "/metrics")[1]
        assert "\nhashwarp_cost_per_day 1.44\n" in metrics
        assert re.search(r'\nhashwarp_device_energy_joules_total{device="gpu0"} [1-9]', metrics)

        used = daemon.status()["energy_joules"]
        daemon.stop()
        daemon.configure(home.table())
        daemon.start()
        status = daemon.status()
        assert status["lifetime"]["energy_joules"] >= used and status["energy_joules"] is None


def test_what_is_not_known_is_not_forecast(hashwarp):
    with Node(bits=0x207fffff) as instant, Pool() as pool:
        daemon = hashwarp.start(pool, instant.table(), mining={"electricity_price": 0.3})
        status = daemon.wait_status(lambda s: s["hashrate"] and s["pools"][1]["up"])
        assert status["power"] is status["cost_per_day"] is None  # the CPU tells no power
        assert all(each["coins_per_day"] is each["cost_per_block"] is None
                   for each in status["pools"])
        assert not re.search("energy|a day", daemon.command("status").stdout)
