"""A real Bitcoin Core on regtest: on loopback, with no outside connections.

    with Bitcoind(tmp_path) as node:     # skips the test unless $BITCOIND names the program
        node.call("getblockcount")
"""

import base64
import hmac
import http.client
import json
import os
import subprocess

from support.json_rpc import Refusal
from support.program import PATIENCE, free_port, wait_for
from support.servers import need


class Bitcoind:
    """Takes `user` and `password`, and the cookie in `cookie_file` too. `options` are added."""

    user, password = "miner", "regtest-only"
    variable = "BITCOIND"
    own_options = ("-fixedseeds=0", "-natpmp=0")

    def __init__(self, folder, *options, chain="regtest"):
        self.program = need(self.variable)
        self.folder, self.options, self.chain = folder / "node", options, chain
        self.folder.mkdir(parents=True)
        self.port, self.process = free_port(), None
        self.url = f"http://127.0.0.1:{self.port}"
        self.cookie_file = self.folder / "cookie"

    def arguments(self):
        # Unlike rpcpassword, rpcauth leaves the cookie on.
        digest = hmac.new(b"salt", self.password.encode(), "sha256").hexdigest()
        network = "-chain=main" if self.chain == "main" else f"-{self.chain}"
        return [network, f"-datadir={self.folder}", "-connect=0",
                "-listen=0", "-dnsseed=0", "-discover=0", "-listenonion=0",
                "-server=1", "-rpcbind=127.0.0.1", "-rpcallowip=127.0.0.1",
                f"-rpcport={self.port}", f"-rpcauth={self.user}:salt${digest}",
                f"-rpccookiefile={self.cookie_file}", "-dbcache=16", "-par=1", "-printtoconsole=0",
                *self.own_options]

    def start(self):
        self.process = subprocess.Popen(
            [self.program, *self.arguments(), *self.options], stdin=subprocess.DEVNULL,
            env=os.environ | {"HOME": str(self.folder)})
        wait_for(self._is_ready, "bitcoind")
        return self

    def _is_ready(self):
        assert self.process.poll() is None, "bitcoind exited"
        try:
            return self.call("getblockchaininfo")
        except (OSError, Refusal):
            return False

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.terminate()
            self.process.wait(PATIENCE)

    def table(self, address, **keys):
        """A [[pool]] table for this node."""
        return {"url": self.url, "user": "", "cookie_file": self.cookie_file,
                "payout_address": address} | keys

    @property
    def height(self):
        return self.call("getblockcount")

    def block(self, height):
        return self.call("getblock", self.call("getblockhash", height), 2)

    def call(self, method, *params):
        login = base64.b64encode(f"{self.user}:{self.password}".encode()).decode()
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        try:
            request = json.dumps({"jsonrpc": "1.0", "id": 1, "method": method, "params": params})
            connection.request("POST", "/", request, {"Authorization": f"Basic {login}"})
            reply = json.load(connection.getresponse())
        finally:
            connection.close()
        if reply["error"]:
            raise Refusal(reply["error"]["code"], reply["error"]["message"])
        return reply["result"]

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *_):
        self.stop()
