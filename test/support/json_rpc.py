"""A JSON-RPC server on loopback, as Bitcoin Core's: a subclass has a method `rpc_NAME` a call."""

import base64
import contextlib
import inspect
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .program import wait_for


class Refusal(Exception):
    """An RPC error: its code and its message."""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server.owner
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        calls = request if isinstance(request, list) else [request]
        server.requests += [call | {"path": self.path} for call in calls]
        if self.headers["Authorization"] != "Basic " + base64.b64encode(server.login).decode():
            return self.answer(401, b"")
        if server.allowed and any(call["method"] not in server.allowed for call in calls):
            return self.answer(403, b"")
        if any(call["method"] in server.busy_for for call in calls):
            return self.answer(503, b"Work queue depth exceeded")
        # As in a real node, a call keeps its thread to the end, even once its client has gone.
        with server.free_threads:
            replies = [server.reply_to(call, self.path) for call in calls]
        if any(call["method"] in server.silent_for for call in calls):
            return None
        if server.needs_version and any("jsonrpc" not in call for call in calls):
            return self.answer(200, b"\n")
        if isinstance(request, list):
            return self.answer(200, json.dumps(replies).encode())
        error = replies[0]["error"]
        status = server.error_status(error["code"]) if error else 200
        return self.answer(status, json.dumps(replies[0]).encode())

    def answer(self, status, body):
        server = self.server.owner
        body = server.raw_reply or body
        with contextlib.suppress(OSError):
            self.send_response(status)
            for header in (server.headers | {"Content-Length": len(body)}).items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


class Server:
    """Each class attribute can be given to the constructor, or set at any time."""

    host = "127.0.0.1"
    login = b"miner:secret"
    headers = {}
    raw_reply = None
    threads = 4
    allowed = None  # the only methods that may be called, as with Core's -rpcwhitelist
    busy_for = ()  # methods that get HTTP status 503, and are not carried out
    silent_for = ()  # methods that are carried out, after which the connection just closes
    needs_version = False  # whether a request without the member "jsonrpc" gets an empty reply
    unknown = ()  # methods that this server lacks

    def __init__(self, **settings):
        assert all(hasattr(self, name) for name in settings), settings
        vars(self).update(settings)
        self.port, self.requests, self.is_running = 0, [], False
        self.free_threads = threading.Semaphore(self.threads)
        self.changed = threading.Condition()  # held during each call
        self.accepted, self.refused = [], []

    def __enter__(self):
        self.http = ThreadingHTTPServer((self.host, self.port), Handler)
        self.http.owner, self.port = self, self.http.server_address[1]
        self.url, self.is_running = f"http://miner:secret@{self.host}:{self.port}", True
        threading.Thread(target=self.http.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.http.shutdown()
        self.http.server_close()
        with self.changed:
            self.is_running = False
            self.changed.notify_all()

    def error_status(self, code):
        return 404 if code == -32601 else 500

    def reply_to(self, call, path):
        reply = {"result": None, "error": None, "id": call.get("id")}
        try:
            method = getattr(self, "rpc_" + call["method"], None)
            if not method or call["method"] in self.unknown:
                raise Refusal(-32601, "Method not found")
            if len(call["params"]) > len(inspect.signature(method).parameters):
                raise Refusal(-1, call["method"] + " ( ... )\n\nIts help text.")
            with self.changed:
                self.path = path
                reply["result"] = method(*call["params"])
        except Refusal as refusal:
            reply["error"] = dict(zip(("code", "message"), refusal.args))
        return reply

    def call(self, method, *params):
        """The result of a call that is made directly. An error is raised as a Refusal."""
        reply = self.reply_to({"method": method, "params": params}, "/")
        if reply["error"]:
            raise Refusal(*reply["error"].values())
        return reply["result"]

    def calls(self, method):
        """The parameters of each call of `method` so far."""
        return [request["params"] for request in self.requests if request["method"] == method]

    def wait_accepted(self, count):
        wait_for(lambda: len(self.accepted) >= count, f"{count} accepted")
