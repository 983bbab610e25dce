"""TLS through socat and SOCKS5 through microsocks."""

import contextlib
import socket
import subprocess

import pytest
from cryptography.hazmat.primitives import hashes

from support.certificates import AUTHORITY, PEM, certify, write_pems
from support.program import PATIENCE, free_port
from support.servers import need, serving
from support.v1_pool import Pool
from support.v2_pool import V2Pool


@contextlib.contextmanager
def behind_tls(folder, pair):
    write_pems(folder, pair)
    port = free_port()
    with Pool() as pool, serving(
            port, need("socat"),
            f"OPENSSL-LISTEN:{port},bind=127.0.0.1,fork,verify=0,cert={folder}/server.pem",
            f"TCP:127.0.0.1:{pool.port}"):
        yield pool, f"localhost:{port}"


@contextlib.contextmanager
def proxy():
    port = free_port()
    with serving(port, need("microsocks"), "-i", "127.0.0.1", "-p", port, "-u", "m:e",
                 "-P", "p@ss%41"):
        yield f"socks5://m%3Ae:p%40ss%2541@127.0.0.1:{port}"


def reason(daemon):
    return daemon.wait_status(lambda s: s["pools"][0]["reason"])["pools"][0]["reason"]


@pytest.mark.parametrize("scheme", ["ssl", "tls", "tcps"])
def test_a_certificate_from_the_named_authority_is_trusted(hashwarp, scheme):
    with behind_tls(hashwarp.folder, certify("localhost", AUTHORITY)) as (pool, place):
        hashwarp.start({"url": f"stratum+{scheme}://{place}",
                        "ca_file": hashwarp.folder / "authority.pem"}).wait_accepted(3)


@pytest.mark.parametrize("pair, trusts_authority, words", [
    (certify("localhost", AUTHORITY), False, "ca_file"),
    (certify("localhost", AUTHORITY, days=-1), True, "expired"),
    (certify("localhost"), True, "fingerprint"),
    (certify("other.example", AUTHORITY), True, "name"),
])
def test_a_bad_certificate_is_refused_before_anything_is_sent(hashwarp, pair, trusts_authority,
                                                              words):
    with behind_tls(hashwarp.folder, pair) as (pool, place):
        trust = {"ca_file": hashwarp.folder / "authority.pem"} if trusts_authority else {}
        assert words in reason(hashwarp.start({"url": f"stratum+ssl://{place}"} | trust))
        assert not any(connection.received for connection in pool.connections)


def test_the_systems_authorities_are_trusted_for_the_right_name_unless_ca_file_is_set(hashwarp):
    (trusted := hashwarp.folder / "trusted").mkdir()
    (trusted / "authority.pem").write_bytes(AUTHORITY[1].public_bytes(PEM))
    subprocess.check_call([need("openssl"), "rehash", trusted])
    (another := hashwarp.folder / "another.pem").write_bytes(certify("other")[1].public_bytes(PEM))
    hashwarp.wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c",
                        'mount --bind "$0" /etc/ssl/certs && exec "$@"', trusted]
    if subprocess.run([*hashwarp.wrapper, "true"]).returncode:
        pytest.skip("a mount namespace is needed to stand in for the system's authorities")
    with behind_tls(hashwarp.folder, certify("localhost", AUTHORITY)) as (pool, place):
        url = f"stratum+ssl://{place}"
        assert "not trusted" in reason(hashwarp.start({"url": url, "ca_file": another}))
        assert "another name" in reason(
            hashwarp.start({"url": url.replace("localhost", "127.0.0.1")}))
        assert not any(connection.received for connection in pool.connections)
        hashwarp.start({"url": url}).wait_accepted(3)


def test_a_pinned_fingerprint_admits_that_certificate_alone(hashwarp):
    pair = certify("private")
    with behind_tls(hashwarp.folder, pair) as (pool, place), proxy() as socks:
        url, pin = f"stratum+ssl://{place}", pair[1].fingerprint(hashes.SHA256()).hex(":").upper()
        assert "fingerprint" in reason(hashwarp.start({"url": url, "fingerprint": "00" * 32}))
        hashwarp.start({"url": url, "fingerprint": pin, "proxy": socks}).wait_accepted(3)


def test_tls_is_never_dropped_for_a_pool_that_lacks_it(hashwarp):
    class Plain(Pool):
        def on_line(self, connection, line):
            assert b"mining" not in line
            connection.send(b"{}\n")

    with Plain() as pool:
        assert reason(hashwarp.start({"url": f"stratum+ssl://127.0.0.1:{pool.port}"}))
        assert not any(connection.subscribed for connection in pool.connections)


@pytest.mark.parametrize("kind", [Pool, V2Pool])
def test_a_proxy_carries_the_connection_and_is_never_gone_around(hashwarp, kind):
    with kind() as pool:
        with proxy() as socks:
            url = pool.url.replace("127.0.0.1", "localhost")
            daemon = hashwarp.start({"url": url, "proxy": socks})
            daemon.wait_accepted(3)
            assert "proxy" in reason(hashwarp.start({"url": url,
                                                     "proxy": socks.replace("p%", "x%")}))
        daemon.wait_status(lambda s: "proxy" in s["pools"][0]["reason"])
        assert len(pool.connections) == 1 and "p@ss" not in daemon.log


def test_a_name_is_left_to_the_proxy(hashwarp):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(PATIENCE)
        hashwarp.start({"url": "localhost:3333", "proxy": f"127.0.0.1:{server.getsockname()[1]}"})
        with server.accept()[0] as client:
            client.recv(100)
            client.sendall(b"\5\0")
            assert client.recv(100) == b"\5\1\0\3\x09localhost" + (3333).to_bytes(2, "big")
