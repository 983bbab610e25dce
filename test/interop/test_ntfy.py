"""Notices in the format "text", through ntfy's own server."""

import json
import socket

from support.clients import get
from support.program import free_port, wait_for
from support.servers import need, serving
from support.v1_pool import Pool


def test_ntfy_passes_on_notices_as_they_were_written(hashwarp):
    def messages():
        lines = get(port, "/rig/json?poll=1")[1].splitlines()
        return [line for each in lines for line in json.loads(each)["message"].splitlines()]

    port, name = free_port(), "*Zürich* & `co`"
    with serving(port, need("NTFY"), "serve", "--listen-http", f"127.0.0.1:{port}",
                 env=hashwarp.env), Pool() as pool:
        daemon = hashwarp.start({"url": pool.url, "name": name},
                                notify=[{"url": f"http://127.0.0.1:{port}/rig", "format": "text"}])
        daemon.wait_accepted()
        pool.stop()
        wait_for(messages)
        pool.listen()
        status = daemon.wait_status(lambda s: s["notify"][0]["delivered"] == 2)
        down, up = messages()
        assert down.startswith(f"{socket.gethostname()}: no pool is up") and name in down
        assert up.startswith(f"{socket.gethostname()}: ") and "up again" in up
        assert not status["notify"][0]["error"]
