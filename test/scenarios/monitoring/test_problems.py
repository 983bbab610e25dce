"""The list of problems in each view of a real daemon. unit/problems/ goes through every kind."""

import json
import re
import subprocess

from support.clients import get
from support.fake_gpu import DIFFICULTY, FakeGpus
from support.program import BINARY, free_port, wait_for
from support.servers import need
from support.v1_pool import Pool
from support.webhook import Receiver


def kinds_in(daemon, *kinds):
    return daemon.wait_status(lambda s: [each["kind"] for each in s["problems"]] == list(kinds),
                              f"the problems {kinds}")["problems"]


def test_every_view_shows_the_same_problems_until_their_causes_end(hashwarp):
    def tmux(*arguments):
        return subprocess.run([need("tmux"), "-S", hashwarp.folder / "tmux", *arguments],
                              capture_output=True, text=True, env=hashwarp.env).stdout

    def texts():
        return (daemon.command("status").stdout, tmux("capture-pane", "-p"),
                hashwarp.run("doctor", "--config", file).stdout)

    gpus, metrics, web = FakeGpus(hashwarp, 1), free_port(), free_port()
    with Pool(difficulty=DIFFICULTY) as pool, Receiver() as hook:
        daemon = hashwarp.start(
            pool, mining={"gpus": "all", "max_temperature": 80}, notify=[hook.table()],
            monitoring={"metrics": f"127.0.0.1:{metrics}", "web": f"127.0.0.1:{web}"})
        sound, file = daemon.config.read_text(), daemon.folder / "copy.toml"
        file.write_text(sound)
        daemon.wait_accepted()
        gpus.set(temperature=95)
        daemon.config.write_text("[minig]\n")
        daemon.command("reload")
        problems = kinds_in(daemon, "device_hot", "reload_failed")
        assert [each["subject"] for each in problems] == ["gpu0", None]
        tmux("new-session", "-d", "-x", "300", "-y", "50", BINARY, "top", "--socket", daemon.socket)
        try:
            wait_for(lambda: "gpu0" in tmux("capture-pane", "-p"))
            shown = texts()
            wait_for(lambda: json.loads(get(web, "/status.json")[1])["problems"] == problems)
            for problem in problems:
                notice = hook.wait_notice(kind=problem["kind"], advice=problem["advice"])
                for text in (*shown, notice["text"]):
                    assert all(problem[key] in text for key in ("title", "cause", "advice"))
                daemon.wait_log(problem["advice"])
                assert f'hashwarp_problem{{kind="{problem["kind"]}"' in get(metrics, "/metrics")[1]

            gpus.set(temperature=40)
            daemon.config.write_text(sound)
            daemon.command("reload")
            kinds_in(daemon)
            hook.wait_notice(kind="device_cooled")
            hook.wait_notice(kind="problem_ended", problem="reload_failed", event="daemon")
            wait_for(lambda: "(since" not in tmux("capture-pane", "-p"))
            assert not re.search("too hot|not reloaded", "".join(texts()))
            assert 'hashwarp_problems{severity="warning"} 0' in get(metrics, "/metrics")[1]
        finally:
            tmux("kill-server")
