"""A Stratum V2 pool on loopback that checks every share. It shares no code with the daemon."""

import contextlib
import math
import os
import socketserver
import struct
import threading
import time
from types import SimpleNamespace

from . import chain, noise
from .program import wait_for
from .v1_pool import DIFFICULTY

AUTHORITY = noise.new_key()
CHANNEL, GROUP = 7, 70


def counted(data, size=1):
    return len(data).to_bytes(size, "little") + data


def target_bytes(difficulty):
    return chain.target_from_difficulty(difficulty).to_bytes(32, "little")


class Connection(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        pool = self.pool = self.server.pool
        self.jobs, self.job_count, self.unacknowledged, self.is_extended = {}, 0, 0, None
        self.prefix, self.difficulty, self.address = os.urandom(4), pool.difficulty, CHANNEL
        self.late = []
        now = int(time.time())
        with contextlib.suppress(OSError):
            reply, receiving, self.sending = noise.respond(
                self.rfile.read(64), AUTHORITY, now + pool.validity[0], now + pool.validity[1])
            pool.connections.append(self)
            self.wfile.write(reply)
            while sealed := self.rfile.read(22):
                header = receiving.open(sealed)
                assert header[:2] == (b"\0\x80" if header[2] > 0x15 else b"\0\0")
                body = receiving.open(self.rfile.read(int.from_bytes(header[3:], "little") + 16))
                with pool.lock:
                    {0x00: self.on_setup, 0x10: self.on_open, 0x13: self.on_open,
                     0x18: self.on_close, 0x1a: self.on_share,
                     0x1b: self.on_share, 0x16: self.on_update}[header[2]](header[2], body)

    def frame(self, kind, body, extension=0, length=None):
        header = struct.pack("<HB", extension, kind) + (length or len(body)).to_bytes(3, "little")
        return self.sending.seal(header) + b"".join(
            self.sending.seal(body[at:at + 65519]) for at in range(0, len(body), 65519))

    def send(self, kind, body, extension=0):
        with self.pool.lock:
            self.wfile.write(self.frame(kind, body, extension))

    def tell(self, kind, body):
        self.send(kind, struct.pack("<I", self.address) + body, 0x8000)

    def on_setup(self, _, body):
        assert body[:5] == b"\0\2\0\2\0" and counted(b"hashwarp") * 2 in body  # vendor, hardware
        flags, = struct.unpack_from("<I", body, 5)
        if flags & self.pool.refused_flags:
            return self.send(0x02, struct.pack("<I", flags & self.pool.refused_flags)
                             + counted(b"unsupported-feature-flags"))
        self.send(0x01, struct.pack("<HI", self.pool.protocol,
                                    flags if self.pool.echoes_flags else self.pool.flags))

    def on_open(self, kind, body):
        refusal = self.pool.refusal or kind == 0x13 and self.pool.standard_only and b"unsupported"
        if refusal:
            return self.send(0x12, body[:4] + counted(refusal))
        self.is_extended, self.user = kind == 0x13, body[5:5 + body[4]].decode()
        self.pool.rates += struct.unpack_from("<f", body, 5 + body[4])
        group = struct.pack("<I", GROUP) * (self.pool.names_group or not self.is_extended)
        self.send(kind + 1, body[:4] + struct.pack("<I", CHANNEL) + target_bytes(self.difficulty)
                  + b"\6\0" * self.is_extended + counted(self.prefix) + group)
        if self.pool.sends_first_job:
            self.new_block()

    def on_update(self, _, body):
        self.pool.rates += struct.unpack_from("<f", body, 4)
        if self.pool.answers_updates:
            self.set_target(self.difficulty)

    def on_close(self, _, body):
        self.pool.closed += struct.unpack_from("<I", body)

    def new_job(self, is_future=False):
        """Send a job and return its id."""
        with self.pool.lock:
            self.job_count += 1
            head, tail = chain.coinbase_parts(900_000, len(self.prefix) + 6 * self.is_extended,
                                              self.pool.outputs, b"\4" + os.urandom(4))
            job = self.jobs[self.job_count] = SimpleNamespace(
                head=head + self.prefix, tail=tail, path=[os.urandom(32) for _ in range(3)],
                difficulty=None if is_future else self.difficulty)
            body = (struct.pack("<I", self.job_count)
                    + (b"\0" if is_future else struct.pack("<BI", 1, self.time))
                    + struct.pack("<I", self.pool.version))
            if self.pool.sends_witness and self.is_extended:
                head = head[:4] + b"\0\1" + head[4:]
                tail = tail[:-4] + b"\1" + counted(bytes(32)) + tail[-4:]
            if self.is_extended or self.address == GROUP:
                self.tell(0x1f, body + bytes([self.pool.allows_rolling, 3]) + b"".join(job.path)
                          + counted(head, 2) + counted(tail, 2) + b"an extension's field")
            else:
                self.tell(0x15, body + chain.root_from_branches(job.head + tail, job.path))
            return self.job_count

    def new_block(self, job_id=None):
        with self.pool.lock:
            job_id = job_id or self.new_job(is_future=True)
            self.jobs = {job_id: self.jobs[job_id]}
            self.jobs[job_id].difficulty = self.difficulty
            self.previous = os.urandom(32)
            self.time, self.began = int(time.time()), time.monotonic()
            self.tell(0x20, struct.pack("<I32sII", job_id, self.previous, self.time,
                                        self.pool.bits))

    def set_target(self, difficulty):
        with self.pool.lock:
            self.difficulty = difficulty
            self.tell(0x21, target_bytes(difficulty))

    def set_prefix(self, prefix):
        with self.pool.lock:
            self.prefix = prefix
            self.tell(0x19, counted(prefix))

    def judge(self, kind, body):
        channel, _, job_id, nonce, ntime, version = struct.unpack_from("<6I", body)
        if not (job := self.jobs.get(job_id)):
            return b"stale-share"
        extranonce, mask = body[25:], chain.ROLLING_MASK
        if self.pool.flags & 1 or not self.pool.allows_rolling & 1:
            mask = 0
        if (channel, kind, len(extranonce), version & ~mask) != (
                CHANNEL, 0x1a + self.is_extended, 6 * self.is_extended, 0x20000000):
            return b"malformed"
        if not 0 <= ntime - self.time <= time.monotonic() - self.began or not job.difficulty:
            return b"too-early"
        root = chain.root_from_branches(job.head + extranonce + job.tail, job.path)
        header = chain.build_header(version, self.previous, root, ntime, self.pool.bits, nonce)
        if header in self.pool.accepted:
            return b"duplicate-share"
        difficulty = self.difficulty if self.pool.has_one_target else job.difficulty
        if chain.hash_number(header) > max(chain.target_from_difficulty(difficulty),
                                           chain.target_from_bits(self.pool.bits)):
            return b"difficulty-too-low"
        self.pool.accepted[header] = job_id

    def on_share(self, kind, body):
        time.sleep(self.pool.first_delay)
        self.pool.first_delay = 0
        if self.pool.late_errors:
            self.late.append(body[:8] + counted(self.pool.late_errors.pop()))
            return None
        if self.pool.errors:
            return self.send(0x1d, body[:8] + counted(self.pool.errors.pop()), 0x8000)
        if reason := self.judge(kind, body):
            self.pool.refused.append(reason)
            return self.send(0x1d, body[:8] + counted(reason), 0x8000)
        self.unacknowledged += 1
        if len(self.pool.accepted) == self.pool.last_easy:
            self.set_target(1e9)
            self.new_job()
        if (self.unacknowledged >= self.pool.batch
                and len(self.pool.accepted) <= self.pool.last_acknowledged):
            self.send(0x1c, body[:8] + struct.pack("<IQ", self.unacknowledged, 0), 0x8000)
            self.unacknowledged = 0
            while self.late and not self.pool.loses_late_errors:
                self.send(0x1d, self.late.pop(), 0x8000)


class V2Pool:
    """Each class attribute can be given to the constructor. Leaving the block fails if any share
    was refused but for being stale."""

    difficulty = DIFFICULTY
    protocol, flags = 2, 0  # of SetupConnection.Success
    validity = (-60, 3600)  # of the certificate, in seconds from now
    version = 0x20000000
    allows_rolling = True
    standard_only = False
    sends_first_job = True
    late_errors = ()  # codes for the next shares, sent only after the next acknowledgement
    loses_late_errors = False
    first_delay = 0  # seconds before the first share is read
    refusal = None  # the error code for any channel
    batch = 1  # shares an acknowledgement
    last_acknowledged = math.inf  # the shares after so many get no acknowledgement
    last_easy = math.inf  # after so many shares, the next job is too hard to give any
    outputs = None
    bits = 0x1703255b
    refused_flags = 0  # of SetupConnection
    answers_updates = False  # with a SetTarget

    # The ways of the reference pool's older releases: see REFERENCE_POOLS.
    echoes_flags = False
    names_group = True  # as it opens an extended channel
    has_one_target = False  # the latest holds for every job
    sends_witness = False  # as a part of the coinbase

    def __init__(self, **settings):
        assert all(hasattr(self, name) for name in settings), settings
        vars(self).update(settings)
        self.lock = threading.RLock()
        self.connections, self.refused, self.rates, self.closed = [], [], [], []
        self.accepted = {}  # job ids by header
        self.errors = []  # for the next shares, which are then not judged

    def __enter__(self):
        self.server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Connection)
        self.server.pool, self.server.daemon_threads = self, True
        self.port = self.server.server_address[1]
        self.url = f"stratum2+tcp://127.0.0.1:{self.port}/{noise.key_text(AUTHORITY)}"
        threading.Thread(target=self.server.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, failure, *_):
        self.server.shutdown()
        self.server.server_close()
        assert failure or set(self.refused) <= {b"stale-share"}

    @property
    def client(self):
        return self.connections[-1]

    def wait_share_on(self, job_id):
        wait_for(lambda: job_id in list(self.accepted.values()), f"a share on job {job_id}")


def _release(**ways):
    return {"answers_updates": True, "batch": 10} | ways


_OLD = {"echoes_flags": True, "names_group": False, "has_one_target": True}

# V2Pool's settings for the pool of the Stratum Reference Implementation, as read from its source,
# by the release of its libraries.
REFERENCE_POOLS = {
    "1.3": _release(**_OLD, sends_witness=True, batch=1),
    "1.4": _release(**_OLD, sends_witness=True),
    "1.5": _release(**_OLD),
    "1.7": _release(echoes_flags=True),
    "1.8": _release(),
}
