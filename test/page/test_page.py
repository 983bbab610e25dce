"""The status page in Chromium, against the real binary."""

import re
import signal
import subprocess
import time

import pytest

from support import chain
from support.fake_gpu import FakeGpus
from support.node import Node
from support.page import PHONE
from support.program import BINARY, ROOT, wait_for
from support.v1_pool import Pool

ADDRESS = "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4"  # BIP 173's example
SCRIPT = bytes.fromhex("0014751e76e8199196d454941c45d1b3a323f1433bd6")
MARKUP = '<img src=x onerror="document.title=1"><script>x()</script>`y`&amp;'


def test_the_top_says_how_fast_where_for_whom_and_when(page):
    with Pool(outputs=[(98, SCRIPT), (2, chain.POOL_SCRIPT)]) as pool:
        daemon = page.start({"url": pool.url, "name": "solo", "user": ADDRESS})
        facts = page.wait_text("#facts", r"Next block In about .* years")
        page.wait_text("#facts", r"[1-9]\d* accepted so far")
        assert re.match(r"Mining [\d.]+ [kM]H/s", page.text("#headline"))
        assert "Mining on solo" in facts and "block 900,000" in facts
        assert f"Paid to {ADDRESS} 98% of" in facts and not page.text("#problems")
        assert re.search(r"In a day 1 in .* In a month 1 in .* In a year 1 in .* Network 89\.47T",
                         page.text("#odds"))
        page.check_layout("mining")

        daemon.command("pause")
        status = daemon.wait_status(lambda s: s["state"] == "paused" and not s["shares"]["pending"])
        page.wait_text("#pools", rf"Accepted {status['shares']['accepted']:,} Rejected 0")
        assert all(name.startswith(f"http://{page.address}/") for name in page.run(
            "return performance.getEntriesByType('resource').map(each => each.name)"))


def test_a_pause_says_how_it_ends_in_the_browser_s_time_zone(page):
    page.set_zone("Asia/Kathmandu")
    with Pool(difficulty=1e9) as pool:
        daemon = page.start({"url": pool.url, "name": "main", "user": "me.rig"})
        facts = page.wait_text("#facts", r"Next share In about .* None accepted yet")
        assert "Paid to me.rig" in facts
        daemon.command("pause")
        page.wait_text("#overview", "^Paused .* run hashwarp resume Set to mine on main")
        daemon.request(command="pause", seconds=600)
        until = daemon.status()["devices"][0]["paused_until"]
        there = time.strftime("%T", time.gmtime(until + 5.75 * 3600))
        page.wait_text("#headline", f"It resumes by itself at .*{there[:-1]}")
        assert there[:-1] in page.text("#devices") and "UTC" not in page.text("#devices")
        assert "Asia/Kat" in page.text("footer") and not page.text("#problems")
        page.check_layout("paused")


def test_outside_the_mining_hours_the_page_says_so_and_when_they_begin(page):
    hour = (time.gmtime().tm_hour + 2) % 24
    page.set_zone("Etc/GMT-3")
    with Pool() as pool:
        page.start(pool, mining={"hours": f"{hour:02}:00-{hour:02}:30"}, env={"TZ": "UTC"})
        page.wait_text("#headline", "It is outside the mining hours; it resumes by itself at "
                                    f".*{(hour + 3) % 24:02}:00:00$")


def test_a_rest_between_blocks_keeps_the_chain_the_payee_the_odds_and_the_time(page):
    with Node(tip_age=3600) as node:
        daemon = page.start(node.table(name="home", block_interval=600))
        daemon.wait_blocks("accepted")
        for _ in "in the run that found the block", "in one that begins with the rest":
            node.advance(2)
            page.wait_text("#overview", f"^Resting between blocks .* regtest · block {node.height} "
                           rf"Paid to {node.address} .* pays 3\.125 .* After this rest "
                           r"It ends in [\d.]+ min, at ")
            page.wait_text("#odds", "In a day over 99%")
            page.check_layout("resting")
            daemon.stop()
            daemon.start()


def test_a_solo_miner_has_a_best_hash_and_odds_that_outlast_a_dip(page):
    with Node() as node:
        node.last_height = 0
        daemon = page.start(node.table())
        page.wait_text("#odds", r"In a day 1 in .* Best hash This run [\d.]+.* A block needs")
        daemon.command("pause")
        status = daemon.wait_status(lambda s: not s["hashrate"])
        assert f"best {status['best_hash']:.4g}" in daemon.command("status").stdout
        daemon.command("resume")
        status = daemon.wait_status(lambda s: s["hashrate"])
        steady = status["pools"][0]["network_difficulty"] * 2**32 / status["expected_block_time"]
        assert steady == pytest.approx(status["steady_hashrate"], rel=1e-3)


def test_the_demo_says_that_its_shares_are_worth_nothing(page):
    with subprocess.Popen([BINARY, "demo", "--gpus", "none", "-t", "1", "--web", page.address],
                          env=page.program.env, stdout=subprocess.PIPE) as demo:
        try:
            demo.stdout.readline()
            page.open()
            page.wait_text("#facts", "Paid to No one This is the demo, and its shares are worth no")
        finally:
            demo.terminate()
            demo.communicate()


def test_energy_its_cost_and_each_node_s_yield_agree_with_status(page):
    FakeGpus(page.program)
    with Node() as node, Node() as other:
        node.last_height = other.last_height = 0
        page.start(node.table(name="home"), other.table(name="spare"),
                   mining={"gpus": "all", "electricity_price": 0.3})
        page.wait_text("#cost", r"0\.30 a kWh Power 200 W Energy in this run [\d.]+ Wh .*"
                       r"Cost of a day 1\.44 .* home .* Expected in a day .*BTC .* Electricity "
                       r"for a block .* spare .* if it were mined Expected in a day")
        page.check_layout("cost")


def test_foreign_markup_stays_text_and_long_names_wrap(page):
    with Pool(outputs=[(100, chain.POOL_SCRIPT)], difficulty=1e9) as pool:
        page.start({"url": pool.url, "name": "<b>" + "W" * 60, "user": ADDRESS, "solo": True})
        page.wait_text("#problems", f"Pool <b>W+ .* pays nothing to {ADDRESS}")
        pool.notify("client.show_message", MARKUP + "W" * 200)
        page.wait_text("#events", re.escape(MARKUP))
        assert not page.run("return document.querySelector('main :is(img, script), h3 b, h2 b')")
        page.check_layout("long-names")


def test_updates_keep_the_scroll_position_and_a_selection_and_say_that_it_is_held(page):
    with Pool() as pool:
        page.start(pool)
        page.wait_text("#events", "first share")
        page.emulate(PHONE)
        where = "return [scrollY, getSelection().toString()]"
        page.run("""getSelection().selectAllChildren(document.querySelector('#pools dl'));
                    scrollTo(0, 100)""")
        before, facts = page.run(where), page.text("#facts")
        wait_for(lambda: page.text("#facts") != facts)
        assert page.run(where) == before and "Accepted" in before[1]
        wait_for(page.find("#held").is_displayed)

        page.run("getSelection().selectAllChildren(document.querySelector('#events li'))")
        before = page.run(where)
        pool.notify("client.show_message", "news")
        page.wait_text("#events", "news")
        assert page.run(where) == before and before[1]
        page.run("getSelection().empty()")
        wait_for(lambda: not page.find("#held").is_displayed())


def test_a_stopped_daemon_is_said_to_be_gone_and_the_page_recovers(page):
    with Pool() as pool:
        daemon = page.start(pool)
        page.wait_text("#headline", "Mining")
        page.run("getSelection().selectAllChildren(document.body)")
        for leave, come_back in [
                (daemon.stop, daemon.start),
                (lambda: daemon.process.send_signal(signal.SIGSTOP),
                 lambda: daemon.process.send_signal(signal.SIGCONT))]:
            leave()
            page.run("window.patience = 500")
            page.wait_text("#problems", "The daemon does not answer The figures below are old")
            assert "No answer" in page.text("#headline") and "No answer" in page.driver.title
            page.check_layout("gone")
            page.run("window.patience = 0")
            come_back()
            page.wait_text("#headline", "Mining")
            assert "does not answer" not in page.text("#problems")


def test_chromium_understands_every_rule_and_declaration_of_the_style_sheet(page):
    source = re.sub(r"(?s)/\*.*?\*/", "", (ROOT / "daemon/report/web/page/page.css").read_text())
    selectors = re.findall(r"(?m)^ *([^@{}\s][^{}\n]*?)(?:::placeholder)? \{", source)
    declarations = re.findall(r"([\w-]+): ([^;{}]+?)(?: !important)?;", source)
    assert len(declarations) == source.count(";") and source.count("{") == source.count("}")
    assert set(re.findall(r"var\((.+?)\)", source)) == set(re.findall(r"(--[\w-]+):", source))
    assert not page.run("""return [
        ...arguments[0].filter(each => !CSS.supports(`selector(:is(${each}))`)),
        ...arguments[1].filter(each => !CSS.supports(...each))]""", selectors, declarations)
