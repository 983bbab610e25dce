"""The status page in Chromium, against the real binary."""

import re
import signal

from support import chain
from support.fake_gpu import DIFFICULTY, FakeGpus
from support.node import Node
from support.page import PHONE
from support.program import ROOT, wait_for
from support.v1_pool import Pool
from support.webhook import Receiver

ADDRESS = "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4"  # BIP 173's example
SCRIPT = bytes.fromhex("0014751e76e8199196d454941c45d1b3a323f1433bd6")
MARKUP = '<img src=x onerror="document.title=1"><script>x()</script>`y`&amp;'
TAB, LEFT, RIGHT = "\ue004", "\ue012", "\ue014"  # WebDriver's codes


def press(page, key):
    page.driver.switch_to.active_element.send_keys(key)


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
        page.wait_text("#problems", "cpu: paused .* hashwarp resume")
        status = daemon.wait_status(lambda s: not s["shares"]["pending"] and not s["history"][-1])
        page.wait_text("#pools", rf"Accepted {status['shares']['accepted']:,} Rejected 0")
        daemon.command("resume")
        wait_for(lambda: page.run("return document.querySelector('.curve').getAttribute('d')")
                 .count("M") == 2, "a gap in the chart")
        assert all(name.startswith(f"http://{page.address}/") for name in page.run(
            "return performance.getEntriesByType('resource').map(each => each.name)"))


def test_the_keyboard_works_the_chart_whose_day_outlives_a_reload(page):
    with Pool() as pool:
        daemon = page.start(pool)
        daemon.wait_status(lambda s: sum(map(bool, s["history"])) >= 2)
        daemon.command("pause")
        page.driver.refresh()
        page.wait_text("#reading", "Mean")
        for key in (TAB, RIGHT, RIGHT):
            press(page, key)
        assert page.run("return document.activeElement.value") == "day"
        assert re.match(r"Mean [\d.]+ [kM]H/s", page.text("#reading"))
        assert re.search(r"[kM]H/s 0 .* \d\d:00 \d\d:00", page.text("#chart"))
        for key in (TAB, LEFT, LEFT, LEFT):
            press(page, key)
        assert re.fullmatch(r"[\d:]{8}: nothing was mined", page.text("#reading"))


def test_a_pool_that_is_down_comes_first_and_the_page_waits_for_a_first_share(page):
    with Pool(difficulty=1e9) as pool:
        page.start({"url": pool.url, "name": "main", "user": "me.rig"})
        facts = page.wait_text("#facts", r"Next share In about .* None accepted yet")
        assert "Paid to me.rig" in facts and "No share has been found" in page.text("#odds")
        page.check_layout("no-share")
        pool.stop()
        page.wait_text("#problems", "No pool is up.* Pool main: .* hashwarp doctor")
        page.wait_text("#headline", "Waiting for a job")
        assert "main down" in page.text("#pools")
        assert not re.search("NaN|null|undefined|Infinity", page.text("body"))
        page.check_layout("pool-down")


def test_a_failed_gpu_is_named_with_its_cause_and_sixty_four_fit(page):
    gpus = FakeGpus(page.program, 2)
    with Pool(difficulty=DIFFICULTY) as pool:
        daemon = page.start(pool, mining={"gpus": "all"})
        page.wait_text("#devices", r"gpu1 mining Fake GPU .*H/s \d+ °C · 200 W")
        gpus.set(1, fault="error")
        page.wait_text("#problems", "gpu1: (failed|parked).*CUDA_ERROR_LAUNCH_FAILED.* doctor")
        page.wait_text("#headline", "Mining, with 1 problem")
        page.check_layout("gpu-failed")

        # Sixty-four fake GPUs would be as many processes, so the browser copies the two.
        status = daemon.wait_status(lambda s: not s["devices"][1]["usable"])
        status["devices"] = [status["devices"][i % 9 == 8] | {"id": f"gpu{i}"} for i in range(64)]
        daemon.command("pause")
        page.run("""const [status] = arguments, real = fetch;
            fetch = path => path == 'status.json' ? Response.json(status) : real(path)""", status)
        page.wait_text("#problems", "gpu8, gpu17, gpu26 and 4 more: ")
        assert "gpu63" in page.text("#devices")
        page.check_layout("64-gpus")


def test_a_found_block_is_shown_from_its_finding_to_its_loss(page):
    with Node() as node:
        node.last_height = height = node.height
        node.submit_refusal = (-28, "Loading block index...")
        daemon = page.start(node.table(name="node"))
        page.wait_text("#problems", "1 block cannot be delivered")
        node.submit_refusal = None
        block, = daemon.wait_blocks("accepted")
        node.advance(2)
        text = page.wait_text("#blocks", "3 confirmations")
        assert f"Block {height:,} accepted {block['reward_text']}" in text
        assert chain.sha256d(node.accepted[0][:80])[::-1].hex() in text
        page.wait_text("#overview", f"^Mining .* regtest .* Paid to {node.address} 100% .* "
                                    f"pays 3.125 BTC .* Block {height} was found .* ago accepted")
        assert not page.text("#problems")
        page.check_layout("block")
        daemon.configure(node.table(name="node", block_interval=600),
                         monitoring={"web": page.address})
        daemon.command("reload")
        node.advance(4, replacing=3)
        page.wait_text("#problems", f"A block was lost Block {block['hash']}.* orphaned")
        page.wait_text("#overview", "^Resting between blocks .* After this rest")
        page.check_layout("block-lost")


def test_a_failed_reload_and_a_dead_webhook_stay_in_sight(page):
    with Pool() as pool, Receiver(404) as wrong:
        daemon = page.start(pool, notify=[wrong.table(events=["best_share"])])
        daemon.config.write_text("[minig]\n")
        daemon.command("reload")
        page.wait_text("#problems", "not reloaded .*minig.* webhook 1: .* 404 Not Found")
        assert "Mining, with 2 problems" in page.text("#headline")


def test_foreign_markup_stays_text_and_long_names_wrap(page):
    with Pool(outputs=[(100, chain.POOL_SCRIPT)], difficulty=1e9) as pool:
        page.start({"url": pool.url, "name": "<b>" + "W" * 60, "user": ADDRESS, "solo": True})
        page.wait_text("#problems", f"<b>W+: a block would pay you nothing .* {ADDRESS}")
        pool.notify("client.show_message", MARKUP + "W" * 200)
        page.wait_text("#events", re.escape(MARKUP))
        assert not page.run("return document.querySelector('main :is(img, script), h3 b, h2 b')")
        page.check_layout("long-names")


def test_updates_keep_the_scroll_position_and_a_selection(page):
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

        page.run("getSelection().selectAllChildren(document.querySelector('#events li'))")
        before = page.run(where)
        pool.notify("client.show_message", "news")
        page.wait_text("#events", "news")
        assert page.run(where) == before and before[1]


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
            page.wait_text("#problems", "The daemon does not answer The figures below are old")
            assert "No answer" in page.text("#headline") and "No answer" in page.driver.title
            page.check_layout("gone")
            come_back()
            page.wait_text("#headline", "Mining")
            assert "does not answer" not in page.text("#problems")


def test_chromium_understands_every_rule_and_declaration_of_the_style_sheet(page):
    source = re.sub(r"(?s)/\*.*?\*/", "", (ROOT / "daemon/report/web/page/page.css").read_text())
    selectors = re.findall(r"(?m)^ *([^@{}\s][^{}\n]*) \{", source)
    declarations = re.findall(r"([\w-]+): ([^;{}]+?)(?: !important)?;", source)
    assert len(declarations) == source.count(";") and source.count("{") == source.count("}")
    assert set(re.findall(r"var\((.+?)\)", source)) == set(re.findall(r"(--[\w-]+):", source))
    assert not page.run("""return [
        ...arguments[0].filter(each => !CSS.supports(`selector(:is(${each}))`)),
        ...arguments[1].filter(each => !CSS.supports(...each))]""", selectors, declarations)
