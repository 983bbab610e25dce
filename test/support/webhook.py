"""A receiver of notifications on loopback."""

import json
import ssl
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .program import PATIENCE, wait_for

SECRET = "s3cr3t-t0ken"


@dataclass
class Post:
    time: float
    path: str
    headers: dict
    body: str
    status: int


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        receiver = self.server.receiver
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        status, headers, *reply = (receiver.answers.pop(0) if receiver.answers
                                   else (receiver.status, {}))
        receiver.posts.append(Post(time.monotonic(), self.path, dict(self.headers), body, status))
        if status is None:
            receiver.closing.wait(PATIENCE)
            return
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        # By default the body repeats the URL, as an error page may.
        self.wfile.write((json.dumps(*reply) if reply else self.path).encode())

    def log_message(self, *_):
        pass


class Receiver:
    """Gives each of `answers`, and then `status`. None never answers.

    An answer is a status, its headers, and optionally a body to send as JSON.

    `pem` is the file of a key and a certificate for localhost, and makes it speak HTTPS.
    """

    def __init__(self, status=200, answers=(), pem=None):
        self.status, self.answers, self.posts = status, list(answers), []
        self.closing = threading.Event()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.receiver = self
        origin = "https://localhost" if pem else "http://127.0.0.1"
        if pem:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(pem)
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.url = f"{origin}:{self.server.server_port}/hook/{SECRET}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.server.shutdown()
        self.server.server_close()

    def table(self, **keys):
        return {"url": self.url} | keys

    def notices(self):
        """Those delivered in the format "json"."""
        return [json.loads(post.body) for post in self.posts if post.status == 200]

    def wait_notice(self, **fields):
        return wait_for(lambda: [notice for notice in self.notices()
                                 if fields.items() <= notice.items()], f"a notice of {fields}")[0]
