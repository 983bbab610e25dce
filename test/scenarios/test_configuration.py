"""Files as people really save and type them."""

import re

import pytest
import yaml

from support.program import ROOT
from support.v1_pool import Pool

POOL = '[[pool]]\nurl = "pool.example:3333"\nuser = "me"\n'


def check(hashwarp, text):
    path = hashwarp.folder / "my config é.toml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return hashwarp.run("check", "--config", path)


def test_an_untidy_file_mines_like_a_clean_one(hashwarp):
    (hashwarp.folder / "pass word").write_bytes(b"\xef\xbb\xbf secret \r\n")
    with Pool() as pool:
        path = hashwarp.folder / "hashwarp/hashwarp.toml"
        path.parent.mkdir()
        path.write_text(
            f'\ufeff[mining]\r\ngpus = " NONE "\r\ncpu_threads = "1"\r\nstrategy = "Failover"\r\n'
            f'[[pool]]\r\nurl = "\u00a0 Stratum+TCP://LOCALHOST:{pool.port}/ "\r\n'
            'user = " zoë "\r\npassword_file = "../pass word"\r\nversion_rolling = "False"\r\n')
        assert hashwarp.run("run", "--stop-after-shares", 1).returncode == 0
        client = pool.connections[0]
        assert (client.user, client.password, client.mask) == ("zoë", " secret ", None)


@pytest.mark.parametrize("text, place, words", [
    (POOL + 'pasword = "hunter22"', ":4:1:", 'did you mean "password"'),
    (POOL + 'username = "x"', ":4:1:", 'did you mean "user"'),
    (POOL + "cpu_threads = 1", ":4:1:", "belongs under [mining]"),
    (POOL + "[minning]", ":4:", "did you mean [mining]"),
    (POOL + 'password = "hunter22', ":4:", "end-of-file; the file must be TOML in UTF-8"),
    (POOL + "password = hunter22", ":4:12:", "TOML in UTF-8"),
    (POOL + "password = “hunter22”", ":4:12:", "curly quotes"),
    (POOL + 'password\u00a0= "hunter22"', ":4:9:", "no-break space"),
    (f"```toml\n{POOL}```", ":1:1:", "code block"),
    (POOL + "password = truehunter22", ":4:", "TOML in UTF-8"),
    (POOL + "password = fhunter22", ":4:", "TOML in UTF-8"),
    (POOL + 'user = "twice"', ":4:", "cannot redefine existing string 'user'"),
    (POOL + 'name = "a\\u0000"', ":4:", "\\u0000"),
    (POOL + "weight = -1", ":4:", "whole number from 0"),
    (POOL + 'ca_file = "x"', ":4:", "is for TLS"),
    (POOL + 'channel = "standard"', ":4:", "does not apply to a Stratum V1 pool"),
    (POOL + 'proxy = "http://127.0.0.1:8080"', ":4:", "SOCKS5"),
    (POOL + 'password_file = "hunter22"', ":4:", "cannot be read (No such file or directory)"),
    (POOL + "suggest_difficulty = 0", ":4:", "must be a difficulty"),
    (POOL + 'name = "a"\n' + POOL + 'name = "A"', ":8:", "already another pool's"),
    (POOL + "[mining]\njob_timeout = nan", ":5:", "number of seconds"),
    (POOL + '[mining]\njob_timeout = "3 min"', ":5:", "with no unit"),
    (POOL + '[mining]\nstrategy = "balance"', ":5:", '"failover" or "split"'),
    (POOL + "[mining]\nresume_temperature = 90", ":5:", "below max_temperature"),
    (POOL + '[mining]\ngpus = ["GPU-12"]', ":5:", "GPU-12"),
    (POOL + 'weight = 0\n[mining]\nstrategy = "split"', ":", "every pool has weight 0"),
    (POOL + "[[gpu]]\nduty = 50", ":4:", "id"),
    (POOL + '[monitoring]\nmetrics = "example.org:80"', ":5:", "numeric address"),
    (POOL + '[monitoring]\nweb_hosts = ["rig:80"]', ":5:", "no scheme or port"),
    (POOL + "block_interval = 5", ":4:", "does not apply to a Stratum V1 pool"),
    (POOL + '[[notify]]\nurl = "hooks.example/hunter22"', ":5:", "starts with https://"),
    (POOL + '[[notify]]\nformat = "text"', ":4:", "url is missing"),
    (POOL + '[[notify]]\nevents = ["blocks"]', ":5:", '"pool", "best_share"'),
    (POOL + '[[notify]]\nurl = "https://a/bothunter22"\nformat = "telegram"', ":5:", "chat_id="),
    (POOL + '[[notify]]\nurl_file = "https://a/hunter22"', ":5:", "url_file names a file"),
    (POOL + 'password = "hunter22${"', ":4:", "not followed by a variable's name"),
    (POOL + 'password = "hunter22${UNSET}"', ":4:", "${UNSET}, but that environment variable"),
    (POOL + '[mining]\ngpus = [0, "${UNSET}", "1"]', ":5:", "${UNSET}"),
    (POOL.replace("me", "me.{worker}"), ":3:", "the only placeholders are"),
    (POOL.replace("pool.", "http://") + 'cookie_file = "__cookie__:hunter22"', ":4:", "itself"),
    (POOL + f'[daemon]\nsocket = "/{"x" * 120}"', ":5:", "107"),
    (POOL.replace("me", "${UNSET_VARIABLE}"), ":3:", "UNSET_VARIABLE"),
    (POOL.replace("pool.example", "stratum+tpc://a"), ":2:", 'did you mean "stratum+tcp"'),
    (POOL.replace("3333", "99999"), ":2:", "1 to 65535"),
    (POOL.replace("pool.example", "::1"), ":2:", "brackets"),
    (POOL.replace("3333", "3333 -u me -p hunter22"), ":2:", "without flags"),
    (POOL.replace('user = "me"', ""), ":1:", "user"),
    (POOL * 33, ":97:", "more than 32 pools"),
    (POOL.encode("utf-16"), ":", "TOML in UTF-8"),
    (POOL.replace("me", "zoë").encode("latin-1"), ":3:", "UTF-8"),
    (POOL.replace("\n", "\r"), ":1:", "Unix line ends"),
    ("a." * 30_000 + "b = 1", ":1:", "longer than 8192"),
    ("#\n" * 200_000, "", "larger than the limit"),
    ('{"pools": [{"pass": "hunter22"}]}', ":1:", "this is JSON"),
    ("", ":", "no pool is set"),
], ids=lambda value: str(value)[-24:])
def test_a_fault_is_given_with_its_place_and_its_fix(hashwarp, text, place, words):
    done = check(hashwarp, text)
    assert done.returncode == 78 and f"my config é.toml{place}" in done.stderr
    assert words in done.stderr and "hunter22" not in done.stderr


@pytest.mark.parametrize("flag, value", [
    ("--user", "zo\udceb"), ("--password", "hunter22\udceb"), ("--payout-address", "bc1\udca0"),
    ("--url", "me:hunter22%EB@127.0.0.1:1"), ("--user", "${LATIN}")])
def test_a_flag_in_another_encoding_is_named(hashwarp, flag, value):
    flags = {"--url": "127.0.0.1:1", "--user": "me", flag: value}
    done = hashwarp.run("run", *sum(flags.items(), ()), env={"LATIN": "zo\udceb"})
    assert done.returncode == 2 and f"{flag} holds text that is not UTF-8" in done.stderr
    assert "hunter22" not in done.stderr


def test_a_password_file_in_another_encoding_is_named(hashwarp):
    (hashwarp.folder / "secret").write_bytes("hunter22ë".encode("latin-1"))
    done = check(hashwarp, POOL + 'password_file = "secret"')
    assert done.returncode == 78 and ":4:17: password_file holds text that is not" in done.stderr


def test_without_a_file_the_places_are_named(hashwarp):
    done = hashwarp.run("check")
    assert done.returncode == 78 and "/etc/hashwarp/hashwarp.toml" in done.stderr


def test_the_example_is_valid_once_its_lines_are_switched_on(hashwarp):
    example = (ROOT / "config/hashwarp.toml").read_text()
    assert "no pool is set" in check(hashwarp, example).stderr
    assert check(hashwarp, re.sub(r"^#(?=\S)", "", example, flags=re.M)).returncode == 0


def test_the_manual_and_the_example_list_exactly_the_parser_s_keys():
    def names(path, pattern):
        return set(re.findall(pattern, (ROOT / path).read_text(), re.M))

    keys = names("config/reading/keys.c", r'^    \{"(\w+)",')
    assert len(keys) > 30 and keys == names("config/hashwarp.toml", r"^# *(\w+) = ")
    assert keys == names("docs/configuration.md", r"^\| `(\w+)` \|")


def test_the_config_map_for_kubernetes_is_valid(hashwarp):
    config, secret, _ = yaml.safe_load_all((ROOT / "systemd/kubernetes/hashwarp.yaml").read_text())
    (hashwarp.folder / "secret").mkdir()
    (hashwarp.folder / "secret/password").write_text(secret["stringData"]["password"])
    hashwarp.env["NODE_NAME"] = "node"
    assert check(hashwarp, config["data"]["hashwarp.toml"]).returncode == 0
