"""A Stratum V1 pool on loopback that checks every share with hashlib.

    with Pool() as pool:
        daemon = hashwarp.start(pool)
        pool.wait_accepted(10)
        pool.new_job(clean=True)

It runs in background threads. Leaving the block fails if any header was submitted twice.
"""

import contextlib
import itertools
import json
import os
import queue
import re
import socket
import struct
import threading
import time
from dataclasses import dataclass

from . import chain
from .program import wait_for

DIFFICULTY = 2**-12  # a million hashes a share: some tens of shares a second from one CPU thread
JOBS_KEPT = 5000


@dataclass
class Job:
    id: str
    previous_hash: bytes
    before: bytes  # the coinbase, up to the extranonces
    after: bytes
    branches: list
    version: int
    bits: int
    time: int
    sent: float = 0  # time.monotonic()

    def params(self, clean):
        words = struct.pack(">8I", *struct.unpack("<8I", self.previous_hash))
        return [self.id, words.hex(), self.before.hex(), self.after.hex(),
                [branch.hex() for branch in self.branches],
                f"{self.version:08x}", f"{self.bits:08x}", f"{self.time:08x}", clean]


@dataclass
class Issue:
    """A job as one connection was given it."""
    job: Job
    extranonce1: bytes
    difficulty: float
    epoch: int  # how many clean jobs there had been


@dataclass
class Share:
    time: float  # time.monotonic()
    connection: int  # an index into Pool.connections
    user: str
    params: list
    job: Job = None
    header: bytes = b""
    difficulty: float = 0  # what it was judged by, and is worth
    reason: str = None  # why it was not accepted: a key of Pool.CODES

    @property
    def version(self):
        return int.from_bytes(self.header[:4], "little")


class Connection:
    def __init__(self, pool, sock, number):
        self.pool, self.socket, self.number = pool, sock, number
        self.extranonce1 = pool.extranonce1
        if self.extranonce1 is None:
            self.extranonce1 = (number + 1).to_bytes(pool.extranonce1_size, "big")
        self.difficulty = self.previous_difficulty = pool.difficulty
        self.open, self.subscribed, self.working = True, False, False
        self.user = self.password = self.agent = self.mask = None
        self.issues = {}  # by job id
        self.received = []  # every message but shares
        self.last_heard = self.last_share = self.opened = time.monotonic()
        self._outbox = queue.SimpleQueue()
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for loop in (self._read, self._write):
            threading.Thread(target=loop, daemon=True).start()

    def send(self, message):
        """Send an object as a line, or bytes as they are."""
        if not isinstance(message, bytes):
            message = json.dumps(message).encode() + b"\n"
        if self.open:
            self._outbox.put(message)

    def notify(self, method, *params):
        self.send({"id": None, "method": method, "params": params})

    def close(self):
        """Close once what has been sent is out."""
        self.open = False
        self._outbox.put(None)

    def _write(self):
        with self.socket, contextlib.suppress(OSError):
            while (data := self._outbox.get()) is not None:
                piece = self.pool.piece_size or len(data) or 1
                for start in range(0, len(data), piece):
                    self.socket.sendall(data[start:start + piece])
            self.socket.shutdown(socket.SHUT_RDWR)

    def _read(self):
        with contextlib.suppress(OSError), self.socket.makefile("rb") as lines:
            for line in lines:
                with self.pool.lock:
                    if self.open and line.endswith(b"\n"):
                        self.last_heard = time.monotonic()
                        self.pool.on_line(self, line)
        self.close()


class Pool:
    """Follows BIP 310, and judges a share by the difficulty that came before its job.

    Each class attribute can be given to the constructor, or set at any time.
    """

    difficulty = DIFFICULTY  # for new connections; see set_difficulty
    mask = chain.ROLLING_MASK  # None refuses version rolling
    version = 0x20000000
    bits = 0x1703255b
    height = 900_000
    first_tip = None  # the hash on which its first job builds, in a header's order; or any
    outputs = None  # of the coinbase: [(satoshis, script)]
    branch_count = 2
    extranonce1 = None  # the same bytes for every connection, instead of a count
    extranonce1_size = 4
    extranonce2_size = 8
    piece_size = 0  # write no more than so many bytes at once
    job_interval = 0  # seconds between unprompted jobs that are not clean; 0 for none
    follow_suggestions = False
    silent = False  # reads, but sends no reply and no job
    refuse_login = False
    reject_shares = False
    answer_shares = True  # if not, they are still judged and listed

    CODES = {"malformed": 20, "version": 20, "time": 20, "rejected": 20, "stale": 21,
             "unknown job": 21, "duplicate": 22, "low difficulty": 23, "unauthorized": 24}

    def __init__(self, host="127.0.0.1", port=0, **settings):
        assert all(hasattr(self, name) for name in settings), settings
        vars(self).update(settings)
        self.host, self.port = host, port
        self.lock = threading.RLock()  # hold it to make several calls one step
        self.connections = []  # closed ones too
        self.accepted, self.stale, self.rejected = [], [], []  # no share is in two of these
        self.duplicates, self.suggestions = [], []
        self._headers, self._job_numbers, self._epoch = set(), itertools.count(1), 0
        self._previous_hash, self._listener = self.first_tip or os.urandom(32), None
        self._finished = threading.Event()
        self.new_job(clean=False)

    def __enter__(self):
        self.listen()
        threading.Thread(target=self._keep_time, daemon=True).start()
        return self

    def __exit__(self, failure, *_):
        self._finished.set()
        self.stop()
        assert failure or not self.duplicates, f"submitted twice: {self.duplicates[:3]}"

    # What a test does to the pool.

    @property
    def url(self):
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"stratum+tcp://{host}:{self.port}"

    @property
    def clients(self):
        """The open connections that are given jobs."""
        return [each for each in self.connections if each.open and each.working]

    def listen(self):
        """Listen; after `stop`, on the same port."""
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        self._listener = socket.create_server((self.host, self.port), family=family, backlog=128)
        self.port = self._listener.getsockname()[1]
        self._acceptor = threading.Thread(target=self._accept, args=[self._listener], daemon=True)
        self._acceptor.start()

    def stop(self):
        """Refuse new connections, and close the present ones."""
        if self._listener:
            self._listener.shutdown(socket.SHUT_RDWR)
            self._acceptor.join()
            self._listener.close()
            self._listener = None
        self.drop()

    def drop(self):
        """Close every connection."""
        with self.lock:
            for connection in self.connections:
                connection.close()

    def new_job(self, clean=True, job_id=None, **settings):
        """Send a new job and return it. A clean one is on a new block, and makes the others stale.

        `settings`, such as `version` or `outputs`, hold for later jobs too.
        """
        assert all(hasattr(self, name) for name in settings), settings
        with self.lock:
            if clean:
                self._epoch += 1
                self._previous_hash = os.urandom(32)
                self.height += 1
            vars(self).update(settings)
            first_size = len(self.extranonce1) if self.extranonce1 else self.extranonce1_size
            parts = chain.coinbase_parts(self.height, first_size + self.extranonce2_size,
                                         self.outputs, b"\x08" + os.urandom(8))
            self.job = Job(job_id or self.job_id(next(self._job_numbers)), self._previous_hash,
                           *parts, [os.urandom(32) for _ in range(self.branch_count)],
                           self.version, self.bits, int(time.time()), time.monotonic())
            self.repeat_job(clean)
            return self.job

    def repeat_job(self, clean=False):
        with self.lock:
            for connection in [] if self.silent else self.clients:
                self.send_job(connection, clean)

    def set_difficulty(self, difficulty, new_job=True):
        with self.lock:
            self.difficulty = difficulty
            for connection in self.clients:
                self.send_difficulty(connection, difficulty)
            if new_job:
                self.new_job(clean=False)

    def send(self, message):
        """Send every client an object as a line, or bytes as they are, even while `silent`."""
        with self.lock:
            for connection in self.clients:
                connection.send(message)

    def notify(self, method, *params):
        self.send({"id": None, "method": method, "params": params})

    def wait_accepted(self, count=1, where=lambda share: True, **options):
        """Wait for `count` more accepted shares for which `where` holds, and return them."""
        start = len(self.accepted)

        def enough():
            shares = list(filter(where, self.accepted[start:]))
            return len(shares) >= count and shares
        return wait_for(enough, f"{count} shares at the pool", **options)

    # How it behaves, which other dialects override. All but the two loops run under the lock.

    def _accept(self, listener):
        with contextlib.suppress(OSError):
            while True:
                sock, _ = listener.accept()
                with self.lock:
                    self.connections.append(Connection(self, sock, len(self.connections)))

    def _keep_time(self):
        while not self._finished.wait(0.05):
            with self.lock:
                self.on_tick(time.monotonic())

    def on_tick(self, now):
        if self.job_interval and now - self.job.sent >= self.job_interval:
            self.new_job(clean=False)

    def job_id(self, number):
        return f"{number:x}"

    def on_line(self, connection, line):
        message = json.loads(line)
        method = message.get("method")
        if method != "mining.submit":
            connection.received.append(message)
        if method and not self.silent:
            name = "on_" + method.removeprefix("mining.").replace(".", "_")
            getattr(self, name, self.on_unknown)(connection, message)

    def reply(self, connection, request, result):
        connection.send({"id": request["id"], "result": result, "error": None})

    def refuse(self, connection, request, reason):
        error = [self.CODES.get(reason, 20), reason, None]
        connection.send({"id": request["id"], "result": None, "error": error})

    def on_unknown(self, connection, request):
        self.refuse(connection, request, "unknown method")

    def granted_mask(self, requested):
        return self.mask & requested

    def on_configure(self, connection, request):
        if self.mask is None:
            return self.reply(connection, request, {"version-rolling": False})
        connection.mask = self.granted_mask(int(request["params"][1]["version-rolling.mask"], 16))
        self.reply(connection, request,
                   {"version-rolling": True, "version-rolling.mask": f"{connection.mask:08x}"})

    def subscriptions(self, connection):
        return [["mining.notify", "session"]]

    def on_subscribe(self, connection, request):
        connection.subscribed, connection.agent = True, request["params"][0]
        self.reply(connection, request, [self.subscriptions(connection),
                                         connection.extranonce1.hex(), self.extranonce2_size])

    def on_authorize(self, connection, request):
        if self.refuse_login:
            return self.refuse(connection, request, "unauthorized")
        connection.user, connection.password = request["params"]
        self.reply(connection, request, True)
        self.start_work(connection)

    def on_extranonce_subscribe(self, connection, request):
        self.reply(connection, request, True)

    def on_suggest_difficulty(self, connection, request):
        self.suggestions += request["params"]
        if self.follow_suggestions:
            self.send_difficulty(connection, request["params"][0])
            self.send_job(connection, False)

    def start_work(self, connection, clean=True):
        if not connection.working:
            connection.working = True
            self.send_difficulty(connection, connection.difficulty)
            self.send_job(connection, clean)

    def send_difficulty(self, connection, difficulty):
        connection.previous_difficulty, connection.difficulty = connection.difficulty, difficulty
        connection.notify("mining.set_difficulty", difficulty)

    def send_job(self, connection, clean):
        issues, job = connection.issues, self.job
        issues.pop(job.id, None)
        issues[job.id] = Issue(job, connection.extranonce1, connection.difficulty, self._epoch)
        if len(issues) > JOBS_KEPT:
            del issues[next(iter(issues))]
        connection.notify("mining.notify", *job.params(clean))

    def on_submit(self, connection, request):
        params = request["params"]
        connection.last_share = time.monotonic()
        share = Share(connection.last_share, connection.number, params[0], params)
        share.reason = self.judge(connection, share)
        {None: self.accepted, "stale": self.stale}.get(share.reason, self.rejected).append(share)
        if self.answer_shares and share.reason:
            self.refuse(connection, request, share.reason)
        elif self.answer_shares:
            self.reply(connection, request, True)

    def header_version(self, connection, version, bits):
        """The version that submitted `bits`, or None without any, stand for. None refuses them."""
        if bits is None or connection.mask is None:
            return version if bits is connection.mask else None
        return None if bits & ~connection.mask else version & ~connection.mask | bits

    def share_difficulty(self, connection, issue):
        return issue.difficulty

    def is_stale(self, connection, issue):
        return issue.epoch != self._epoch

    def judge(self, connection, share):
        """Fill in the share, and return why it is not accepted, or None."""
        user, job_id, *fields = share.params
        sizes = [self.extranonce2_size, 4, 4, 4]
        if len(fields) not in (3, 4) or not all(re.fullmatch(f"[0-9a-f]{{{2 * size}}}", field)
                                                for size, field in zip(sizes, fields)):
            return "malformed"
        if user != connection.user:
            return "unauthorized"
        if not (issue := connection.issues.get(job_id)):
            return "unknown job"
        job = share.job = issue.job
        ntime, nonce, *bits = (int(field, 16) for field in fields[1:])
        version = self.header_version(connection, job.version, bits[0] if bits else None)
        if version is None:
            return "version"
        coinbase = job.before + issue.extranonce1 + bytes.fromhex(fields[0]) + job.after
        root = chain.root_from_branches(coinbase, job.branches)
        share.header = chain.build_header(version, job.previous_hash, root, ntime, job.bits, nonce)
        share.difficulty = self.share_difficulty(connection, issue)
        if share.header in self._headers:
            self.duplicates.append(share)
            return "duplicate"
        self._headers.add(share.header)
        if self.is_stale(connection, issue):
            return "stale"
        if not job.time <= ntime <= job.time + 600:
            return "time"
        if chain.hash_number(share.header) > chain.target_from_difficulty(share.difficulty):
            return "low difficulty"
        return "rejected" if self.reject_shares else None
