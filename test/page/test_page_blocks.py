"""The page's earnings, and its list of blocks."""

import re

from support import chain, state
from support.bitcoind import Bitcoind
from support.block_tree import shown
from support.node import Node
from support.page import PHONE
from support.program import wait_for


def heights(page):
    return [int(each.replace(",", ""))
            for each in re.findall(r"Block ([\d,]+)", page.text("#block-list"))]


def search(page, text):
    page.run("document.querySelector('#find').value = ''")
    page.find("#find").send_keys(text)


def test_blocks_are_shown_from_their_finding_to_their_loss(page):
    with Node() as node:
        height = node.height
        node.last_height = height + 1
        daemon = page.start(node.table(name="home"))
        second, reward = daemon.wait_blocks("accepted", "accepted")[1], "3.125 regtest BTC"
        node.advance(1)
        text = page.wait_text("#blocks", "3 confirmations")
        assert f"Block {height:,} accepted {reward}" in text
        assert chain.sha256d(node.accepted[0][:80])[::-1].hex() in text
        page.wait_text("#overview", f"^Mining .* regtest .* Paid to {node.address} 100% .* pays "
                                    f"{reward} .* Block {height + 1} was found .* ago accepted")
        assert re.search(r"regtest 2 blocks Spendable 0 .* Maturing 6\.25 ", page.text("#earnings"))
        assert not page.text("#problems")
        page.check_layout("block")

        node.advance(4, replacing=3)
        for lost in (height, height + 1):
            page.wait_text("#problems", re.escape(f"Block {lost} ({reward}) was lost"))
        page.find("[value=lost]").click()
        page.wait_text("#block-list", f"(orphaned {reward} not earned .*){{2}}")
        assert second["hash"] in page.text("#block-list") and not page.text("#earnings")
        page.check_layout("block-lost")


def test_a_phone_reaches_any_of_many_blocks_and_the_total(page):
    blocks = list(state.made_up_chain(1403))
    with Node() as node:
        node.last_height = 0
        daemon = page.start(node.table(name="home"))
        daemon.stop()
        state.add_history(page.program, daemon.state_dir, blocks, source="an earlier node")
        daemon.start()
        page.emulate(PHONE)
        page.wait_text("#earnings", r"1,403 blocks Spendable 4,384\.375 ")
        assert heights(page) == list(range(1403, 1393, -1))
        for button, number in [("#older", 2), ("#older", 3), ("#newer", 2)]:
            page.find(button).click()
            page.wait_text("#block-place", f"Page {number} of 141")
            assert heights(page) == list(range(1413 - 10 * number, 1403 - 10 * number, -1))
        page.check_layout("many-blocks")

        for text, height in [("7", 7), ("Block #1,234 ", 1234), (shown(blocks[41][1]).upper(), 42)]:
            search(page, text)
            page.wait_text("#block-list", f"^Block {height:,} confirmed")
            assert heights(page) == [height]
        search(page, "9999")
        page.wait_text("#block-list", "No found block has that height")
        search(page, "abc")
        page.wait_text("#block-list", "all 64 digits")
        search(page, " ")
        page.find("[value=lost]").click()
        page.wait_text("#block-list", "No block is lost")


def test_the_earnings_are_what_a_real_node_s_wallet_has(page, tmp_path):
    with Bitcoind(tmp_path) as node:
        node.call("createwallet", "home")
        address = node.call("getnewaddress")
        daemon = page.start(node.table(address, name="home"))
        wait_for(lambda: node.height > 120)
        daemon.command("pause")

        def agrees():
            mine = node.call("getbalances")["mine"]
            spendable, maturing = (f"{mine[key]:,.9g}" for key in ("trusted", "immature"))
            return (f"{node.height} blocks Spendable {spendable} regtest BTC Maturing {maturing} "
                    in page.text("#earnings"))

        wait_for(agrees, "the wallet's balances")
        search(page, "7")
        block = node.block(7)
        page.wait_text("#block-list", f"^Block 7 confirmed 50 regtest BTC · "
                                      f"{block['confirmations']} confirmations .* {block['hash']}")
