"""Makes docs/page.png, in two steps, since a machine with a GPU may have no browser.

    python3 -m page.picture record REPLIES.json    # in test/; mines on every GPU for 50 s
    python3 -m page.picture render REPLIES.json    # shows those replies in today's page
"""

import base64
import functools
import http.server
import json
import sys
import tempfile
import threading
import time
import urllib.request
from pathlib import Path

from support.node import Node
from support.program import ROOT, Program, free_port

SECONDS = 50
PATHS = ("status.json", "history.json")
WIDTH, SCALE = 1200, 1.25


class ModelNode(Node):
    address = "bcrt1qw508d6qejxtdg4y5r3zarvary0c5xw7kygt080"
    script = bytes.fromhex("0014751e76e8199196d454941c45d1b3a323f1433bd6")
    bits = 0x1c03ffff  # difficulty 64: a block in 11 s at 25 GH/s


def record(file):
    with tempfile.TemporaryDirectory() as folder, ModelNode() as node:
        program, address = Program(Path(folder)), f"127.0.0.1:{free_port()}"
        try:
            program.start(node.table(name="home"), monitoring={"web": address},
                          mining={"gpus": "all", "electricity_price": 0.3})
            time.sleep(SECONDS)
            get = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
            file.write_text(json.dumps(
                {path: json.load(get(f"http://{address}/{path}")) for path in PATHS}))
        finally:
            program.close()


def render(file):
    from support.page import Page, open_chromium  # only this step needs pytest and Selenium
    replies = json.loads(file.read_text())
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(
        http.server.SimpleHTTPRequestHandler, directory=ROOT / "daemon/report/web/page"))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with open_chromium() as driver:
        driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": f"""
            const replies = {json.dumps(replies)};
            fetch = async path => Response.json(replies[path]);
            Date.now = () => 1000 * replies['status.json'].time"""})
        page = Page(driver, None, server.server_port)
        page.open()
        page.emulate((WIDTH, 2000), "dark")
        page.wait_text("#headline", "Mining")
        height = page.run("return document.querySelector('#blocks').offsetTop") - 2
        image = driver.execute_cdp_cmd("Page.captureScreenshot", {
            "clip": {"x": 0, "y": 0, "width": WIDTH, "height": height, "scale": SCALE}})
    (ROOT / "docs/page.png").write_bytes(base64.b64decode(image["data"]))


if __name__ == "__main__":
    {"record": record, "render": render}[sys.argv[1]](Path(sys.argv[2]))
