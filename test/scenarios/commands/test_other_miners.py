"""The command lines of ccminer, cpuminer and cgminer, with only the program's name changed."""

import re
from pathlib import Path

import pytest

from support.node import Node
from support.program import ROOT, free_port, wait_for
from support.servers import need, serving
from support.v1_pool import Pool

ONE_SHARE = ["-d", "none", "-t", "1", "--shares", "1"]


@pytest.mark.parametrize("line", [
    "-a sha256d -o {url} -u WALLET -p c=DGB",
    "run --algo=SHA256 --url={url}/ --user=WALLET --pass=c=DGB -r -1 -R 5 -T 30 -q",
    "-T -OWALLET:c=DGB -o {url} --failover-only --no-color",
    "-a bitcoin -l auto -o {url}/#xnsub#skipcbcheck --stratum-keepalive -u WALLET -p c=DGB",
    "--real-quiet -k poclbm --kernel-path=/opt -r-1 --request-diff=0.0001 --user WALLET -o {url} "
    "--pass c=DGB"])
def test_a_pool_s_line_mines(hashwarp, line):
    with Pool() as pool:
        done = hashwarp.run(*line.format(url=pool.url).split(), *ONE_SHARE)
        assert done.returncode == 0, done.stderr
        assert (pool.connections[0].user, pool.connections[0].password) == ("WALLET", "c=DGB")
        assert ("-T is ignored" in done.stderr) == (" -T " in f" {line}")


def test_without_a_gpu_the_line_is_told_how_to_use_the_cpu(hashwarp):
    with Pool() as pool:
        done = hashwarp.run("-o", pool.url, "-u", "me", env={"CUDA_VISIBLE_DEVICES": ""})
    assert done.returncode == 69 and "add --cpu-threads N" in done.stderr


def test_xnsub_after_the_url_subscribes_to_the_extranonce(hashwarp):
    with Pool() as pool:
        assert hashwarp.run("-o", pool.url + "/#xnsub", "-u", "me", *ONE_SHARE).returncode == 0
        methods = [message.get("method") for message in pool.connections[0].received]
        assert "mining.extranonce.subscribe" in methods


@pytest.mark.parametrize("line", [
    "-o {0} -u first -p hunter1 -o {1} -O second:hunter2",
    "-u first -phunter1 -o {0} --userpass=second:hunter2 -o {1}",
    "-o first:hunter1@{0} --url second:hunter2@{1}"])
def test_several_urls_fail_over_each_with_its_own_hidden_log_in(hashwarp, line):
    with Pool() as first, Pool() as second:
        words = line.format(f"127.0.0.1:{first.port}", f"127.0.0.1:{second.port}").split()
        daemon = hashwarp.start(arguments=words)
        first.wait_accepted(1)
        assert "hunter" not in Path(f"/proc/{daemon.process.pid}/cmdline").read_text()
        first.stop()
        second.wait_accepted(1)
        assert [(pool.connections[0].user, pool.connections[0].password)
                for pool in (first, second)] == [("first", "hunter1"), ("second", "hunter2")]


def test_one_proxy_serves_every_pool_and_its_password_is_hidden(hashwarp):
    with Pool() as first, Pool() as second, Pool() as proxy:
        proxy.stop()
        daemon = hashwarp.start(arguments=["-o", first.url, "-u", "a", "-x",
                                           f"socks5://me:hunter22@127.0.0.1:{proxy.port}",
                                           "-o", second.url, "-u", "b"])
        daemon.wait_status(lambda s: all("proxy" in pool["reason"] for pool in s["pools"]))
        assert not first.connections and not second.connections
        assert "hunter22" not in Path(f"/proc/{daemon.process.pid}/cmdline").read_text()


def test_a_proxy_before_a_url_serves_that_pool_alone(hashwarp):
    port = free_port()
    with Pool() as first, Pool() as second:
        with serving(port, need("microsocks"), "-i", "127.0.0.1", "-p", port):
            line = ["-o", f"socks5:127.0.0.1:{port}|{first.url}", "-u", "a", "-o", second.url,
                    "-u", "b", *ONE_SHARE]
            assert hashwarp.run(*line).returncode == 0 and len(first.connections) == 1
        assert hashwarp.run(*line).returncode == 0 and len(first.connections) == 1


def test_a_key_in_a_node_s_path_is_shown_nowhere(hashwarp):
    with Node() as node:
        daemon = hashwarp.start(arguments=[
            "-o", f"{node.url}/hunter22hunter22", "--generate-to", node.address, "--cbsig=mine"])
        assert b"mine".hex() in str(wait_for(lambda: node.calls("submitblock"))[0])
        arguments = Path(f"/proc/{daemon.process.pid}/cmdline").read_text()
        assert "hunter22" not in daemon.log + str(daemon.status()) + arguments


def test_a_node_s_flags_pass_over_the_pool_behind_it(hashwarp):
    with Node() as node, Pool() as pool:
        table = node.table()
        hashwarp.start(arguments=[
            "-o", table["url"], "-O", "miner:secret", "-o", pool.url,
            "-u", "me", "--coinbase-addr", table["payout_address"], "--coinbase-sig", "from flags",
            "--no-longpoll", "--no-getwork", "--no-stratum"])
        submitted = wait_for(lambda: node.calls("submitblock"))
        assert b"from flags".hex() in str(submitted[0])


@pytest.mark.parametrize("line, words", [
    ("-a scrypt -o a:1 -u me", 'only sha256d; "scrypt"'), ("-a sha256t", "only sha256d"),
    ("-o a:1 -u me -i 25", "-i does not apply: launches are sized by themselves; use --duty"),
    ("--intensity=d", "--duty"), ("--gpu-clock 1150", "nvidia-smi"), ("-n", "hashwarp devices"),
    ("--avalon7-freq 500", "no ASICs"), ("--api-mcast-code=hunter22", "cgminer_api"),
    ("--generate-to --url a:1", "--generate-to needs a value"), ("--real-quiet=1", "no value"),
    ("-o socks4:a:1|b:1", "must be SOCKS5"), ("-o http:a:1|http://b:1", "must be SOCKS5"),
    ("-o socks5:|b:1", "a host and a port"), ("-o socks5:a:0|b:1", "has a proxy that is wrong"),
    ("-o a:1/#xnsub,tls", "stratum+ssl://"), ("-o a:1#hunter22", "only #xnsub"),
    ("-o a:1 -d 0-2,2", "names GPU 2 twice"), ("-o a:1 -d 2-0", "a lower and a higher"),
    ("-o a:1 -O hunter22", "USER:PASS"), ("-o a:1 -u me -Zhunter22", 'unknown flag "-Z"'),
    ("-o a:1 -u me -p hunter22 -o b:1", "pool 2 of 2: --user is missing"),
    ("-o a:1 -u me -u you", "-u is given twice for one pool"),
    ("-o a:1 -u me -x http://b:1", "-x must be a SOCKS5 proxy"),
    ("-o a:1 -u me --btc-sig x", "--btc-sig does not apply to a Stratum V1 pool"),
    ("-o a:1 -u me --duty 0", "--duty must be a whole number from 1 to 100"),
    ("-o a:1 -u me -d gtx780", "-d has \"gtx780\""), ("-o a:1 -u me " * 33, "more than 32 pools")],
    ids=lambda value: value[:40])
def test_what_cannot_be_done_is_named_with_what_to_use(hashwarp, line, words):
    done = hashwarp.run(*line.split())
    assert done.returncode == 2 and words in done.stderr and "hunter22" not in done.stderr


def test_each_flag_that_the_manual_calls_refused_is_refused(hashwarp):
    table = (ROOT / "docs/other-miners.md").read_text().split("| Flag | Use |")[1]
    flags = [flag for row in table.splitlines() for flag in re.findall(r"`(-[-\w]+)`",
                                                                       row.split(" | ")[0])]
    assert len(flags) > 15
    for flag in flags:
        assert f"{flag} does not apply" in hashwarp.run(flag).stderr
