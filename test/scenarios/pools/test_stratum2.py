"""Stratum V2, against the Python pool."""

import socket
import struct

import pytest

from support import chain, noise
from support.program import free_port, wait_for
from support.v1_pool import DIFFICULTY, Pool
from support.v2_pool import CHANNEL, GROUP, V2Pool, counted

each_channel = pytest.mark.parametrize("channel", ["extended", "standard"])


def versions(pool):
    return {header[:4] for header in list(pool.accepted)}


@each_channel
def test_shares_follow_jobs_blocks_targets_prefixes_and_groups(hashwarp, channel):
    with V2Pool(batch=3, version=0x3fffe000) as pool:
        daemon = hashwarp.start({"url": pool.url, "channel": channel}, arguments=["--trace"])
        daemon.wait_accepted(9)
        client = pool.client
        assert client.is_extended == (channel == "extended") and client.user == "worker"
        future = client.new_job(is_future=True)
        client.set_target(DIFFICULTY / 4)
        assert daemon.wait_accepted(6)["pools"][0]["difficulty"] == pytest.approx(DIFFICULTY)
        client.new_block(future)
        pool.wait_share_on(future)
        assert daemon.status()["pools"][0]["difficulty"] == pytest.approx(DIFFICULTY / 4)

        client.set_prefix(b"a longer prefix")
        client.send(0x20, b"unknown extension", extension=0x4001)
        client.send(0x7f, b"")
        pool.wait_share_on(client.new_job())
        client.address = GROUP
        pool.wait_share_on(client.new_job())
        client.send(0x25, struct.pack("<IHII", 71, 2, 5, CHANNEL))
        client.address = 71
        client.new_block()
        pool.wait_share_on(client.job_count)

        daemon.command("pause")
        status = daemon.wait_status(lambda s: s["state"] == "paused" and s["shares"]["accepted"]
                                    == len(pool.accepted) - client.unacknowledged)
        assert status["shares"]["rejected"] == 0 and len(versions(pool)) > 5
        assert len(pool.connections) == 1 and 1e5 < pool.rates[0] < 1e9
        assert "<- SetNewPrevHash channel=7 job=1" in daemon.log and "-> SubmitShares" in daemon.log


@pytest.mark.parametrize("settings", [{"flags": 1}, {"allows_rolling": 0},
                                      {"allows_rolling": 0xfe}])
def test_a_version_that_is_fixed_is_not_rolled(hashwarp, settings):
    with V2Pool(**settings) as pool:
        hashwarp.start(pool).wait_accepted(10)
        assert len(versions(pool)) == 1


def test_a_standard_channel_is_taken_where_there_is_no_other(hashwarp):
    with V2Pool(standard_only=True) as pool:
        hashwarp.start(pool).wait_accepted(3)
        assert pool.client.is_extended is False


def test_a_job_of_several_chunks_is_mined_and_its_payout_shown(hashwarp):
    with V2Pool(outputs=[(1, chain.POOL_SCRIPT)] * 2112) as pool:
        assert hashwarp.start(pool).wait_accepted(3)["pools"][0]["payout"]["reward"] == 2112


def test_a_change_of_rate_is_told(hashwarp):
    with V2Pool() as pool, Pool() as other:
        daemon = hashwarp.start(pool)
        daemon.wait_accepted()
        daemon.configure(pool, {"url": other.url, "weight": 99}, mining={"strategy": "split"})
        daemon.command("reload")
        wait_for(lambda: pool.rates[-1] < pool.rates[0] / 5)


def test_reconnect_and_a_closed_channel_lead_to_new_connections(hashwarp):
    with V2Pool() as first, V2Pool() as second:
        daemon = hashwarp.start(first)
        daemon.wait_accepted()
        first.client.send(0x04, counted(b"") + struct.pack("<H", second.port))
        second.wait_share_on(1)
        second.client.tell(0x18, counted(b"maintenance"))
        wait_for(lambda: len(first.connections) == 2)
        assert "closed the channel: maintenance" in daemon.log


@pytest.mark.parametrize("settings, key, words", [
    ({}, noise.key_text(noise.new_key()), "not signed by the authority key"),
    ({"validity": (-7200, -3600)}, None, "expired"),
    ({"validity": (3600, 7200)}, None, "not valid for another"),
], ids=["key", "expired", "early"])
def test_a_bad_certificate_is_refused_unless_authentication_is_waived(hashwarp, settings, key,
                                                                      words):
    with V2Pool(**settings) as pool:
        bare = pool.url.rpartition("/")[0]
        daemon = hashwarp.start({"url": f"{bare}/{key}" if key else pool.url})
        daemon.wait_log(words)
        assert not pool.rates
        hashwarp.start({"url": bare, "authenticate": False}).wait_accepted()


def test_a_clock_that_is_two_minutes_slow_does_no_harm(hashwarp):
    with V2Pool(validity=(120, 3720)) as pool:
        hashwarp.start(pool).wait_accepted()


@pytest.mark.parametrize("path, words",
                         [("", "no authority key"), ("/9abc", "not an authority key")])
def test_a_missing_or_mistyped_key_is_a_configuration_error(hashwarp, path, words):
    done = hashwarp.run("run", "--url", f"stratum2+tcp://127.0.0.1:1{path}", "--user", "me")
    assert done.returncode == 78 and words in done.stderr


def test_a_user_that_the_protocol_cannot_carry_is_a_configuration_error(hashwarp):
    url = f"stratum2+tcp://127.0.0.1:{free_port()}/{noise.key_text(noise.new_key())}"
    done = hashwarp.run("run", "--url", url, "--user", "u" * 256)
    assert done.returncode == 78 and "limit of 255 bytes" in done.stderr


def test_errors_within_a_batch_are_counted_once_with_their_reasons(hashwarp):
    with V2Pool(batch=5) as pool:
        daemon = hashwarp.start(pool)
        daemon.wait_accepted()
        pool.errors += [b"difficulty-too-low", b"stale-share", b"invalid-job-id"]
        pool.client.tell(0x17, counted(b"max-target-out-of-range"))
        wait_for(lambda: not pool.errors)
        daemon.wait_status(lambda s: s["shares"]["rejected"] == 3)
        daemon.command("pause")
        status = daemon.wait_status(lambda s: s["state"] == "paused" and s["shares"]["accepted"]
                                    == len(pool.accepted) - pool.client.unacknowledged)
        assert (status["shares"]["rejected"], status["shares"]["stale"]) == (3, 0)
        assert "share rejected: difficulty-too-low" in daemon.log
        assert "refused our new rate: max-target-out-of-range" in daemon.log


@pytest.mark.parametrize("batch, is_lost", [(1, False), (5, False), (1, True)])
def test_an_acknowledgement_that_counts_too_few_waits_for_the_errors(hashwarp, batch, is_lost):
    with V2Pool(batch=batch, late_errors=[b"invalid-share"] * 2, loses_late_errors=is_lost) as pool:
        shares = hashwarp.start(pool).wait_accepted(10)["shares"]
        assert (shares["rejected"], shares["unanswered"]) == (0 if is_lost else 2, 0)


def test_an_error_that_contradicts_the_acknowledgement_is_logged(hashwarp):
    with V2Pool() as pool:
        daemon = hashwarp.start(pool)
        daemon.wait_accepted(2)
        pool.client.tell(0x1d, struct.pack("<I", 0) + counted(b"invalid-job-id"))
        daemon.wait_log("already answered: invalid-job-id")
        assert daemon.wait_accepted(2)["shares"]["rejected"] == 0 and len(pool.connections) == 1


def test_the_channel_is_closed_at_a_stop(hashwarp):
    with V2Pool(difficulty=1e9) as pool:
        daemon = hashwarp.start(pool)
        daemon.wait_status(lambda s: s["pools"][0]["active"])
        daemon.stop()
        assert wait_for(lambda: pool.closed) == [CHANNEL]


def test_a_protocol_version_that_was_not_offered_is_refused(hashwarp):
    with V2Pool(protocol=3) as pool:
        hashwarp.start(pool).wait_log("protocol version that we did not offer")
        assert not pool.rates


def test_a_pool_without_standard_channels_is_explained(hashwarp):
    with V2Pool(flags=2) as pool:
        hashwarp.start({"url": pool.url, "channel": "standard"}).wait_log('channel = "extended"')


def test_a_refused_user_is_explained(hashwarp):
    with V2Pool(refusal=b"unknown-user\x1b") as pool:
        hashwarp.start(pool).wait_log("refused the log-in: unknown-user?")


@pytest.mark.parametrize("code, advice", [
    (b"unknown-user", "wants your address"), (b"unsupported-protocol", "port for mining"),
    (b"max-target-out-of-range", "slow miners"), (b"pool-is-full", "what its error means"),
])
def test_each_code_of_refusal_has_its_own_advice(hashwarp, code, advice):
    with V2Pool(refusal=code) as pool:
        status = hashwarp.start(pool).wait_status(lambda s: s["pools"][0]["failures"])
        problem, = (each for each in status["problems"] if each["kind"] == "pool_down")
        assert code.decode() in problem["cause"] and advice in problem["advice"]


def flip_last_bit(frame):
    return frame[:-1] + bytes([frame[-1] ^ 1])


@pytest.mark.parametrize("make, words", [
    (lambda client: flip_last_bit(client.frame(0x21, bytes(36))), "failed authentication"),
    (lambda client: client.frame(0x21, bytes(35)), "SetTarget is cut short"),
    (lambda client: client.frame(0x21, bytes(36))[:-5], "last message was cut short"),
    (lambda client: client.frame(0x21, b"", length=2**20), "over the limit of 512 KiB"),
])
def test_a_bad_frame_ends_the_connection_and_failover_goes_on(hashwarp, make, words):
    with V2Pool(difficulty=1e9) as pool, Pool() as backup:
        daemon = hashwarp.start(pool, backup)
        daemon.wait_status(lambda s: s["pools"][0]["active"])
        pool.refusal = b"unknown-user"
        pool.client.wfile.write(make(pool.client))
        pool.client.request.shutdown(socket.SHUT_WR)
        backup.wait_accepted(3)
        assert words in daemon.log


@pytest.mark.parametrize("kind, body", [(0x21, bytes(32)), (0x20, struct.pack("<I40x", 99))],
                         ids=["target", "tip_of_an_unknown_job"])
def test_a_pool_that_has_sent_no_job_is_not_up_whatever_else_it_sends(hashwarp, kind, body):
    with V2Pool(sends_first_job=False) as pool, Pool() as backup:
        daemon = hashwarp.start(pool, backup)
        daemon.wait_status(lambda s: s["pools"][0]["state"] == "waiting")
        pool.client.tell(kind, body)
        pool.client.tell(0x17, counted(b"the last message"))
        daemon.wait_log("the last message")
        backup.wait_accepted()
        assert daemon.status()["pools"][0]["state"] == "waiting"


def test_an_acknowledgement_of_a_share_that_was_never_sent_counts_for_none(hashwarp):
    with V2Pool(last_acknowledged=0) as pool:
        daemon = hashwarp.start(pool)
        daemon.wait_status(lambda s: s["shares"]["pending"])
        pool.client.tell(0x1c, struct.pack("<IIQ", 10**6, 1, 1))
        daemon.wait_log("never sent")
        assert daemon.status()["shares"]["accepted"] == 0


def test_a_channel_that_the_pool_has_forgotten_is_opened_again(hashwarp):
    with V2Pool() as pool:
        daemon = hashwarp.start(pool)
        daemon.wait_accepted()
        pool.errors.append(b"invalid-channel-id")
        wait_for(lambda: len(pool.connections) == 2)
        assert daemon.wait_accepted(3)["pools"][0]["failures"] == 0
