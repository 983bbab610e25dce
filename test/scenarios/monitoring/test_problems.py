"""The list of problems in each view. unit/problems/ has each kind's finding and end."""

import json
import re
import socketserver
import threading

from support.clients import get
from support.fake_gpu import DIFFICULTY, FakeGpus
from support.problems import one_of_each_kind, unshown
from support.program import free_port, wait_for
from support.terminal import Top
from support.v1_pool import Pool
from support.webhook import Receiver


def kinds_in(daemon, *kinds):
    return daemon.wait_status(lambda s: [each["kind"] for each in s["problems"]] == list(kinds),
                              f"the problems {kinds}")["problems"]


def test_every_view_shows_the_same_problems_until_their_causes_end(hashwarp):
    def texts():
        return (daemon.command("status").stdout, top.screen(),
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
        with Top(hashwarp, daemon.socket, 300, 50) as top:
            top.wait("gpu0")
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
            wait_for(lambda: "(since" not in top.screen())
            assert not re.search("too hot|not reloaded", "".join(texts()))
            assert 'hashwarp_problems{severity="warning"} 0' in get(metrics, "/metrics")[1]


def test_a_real_daemon_finds_the_kinds_that_no_other_scenario_names(hashwarp):
    class Grudging(Pool):
        def judge(self, connection, share):
            self.reject_shares = not self.reject_shares
            return super().judge(connection, share)

    def wait_kinds(*kinds):
        daemon.wait_status(lambda s: {each["kind"] for each in s["problems"]} >= set(kinds), kinds)

    gpus = FakeGpus(hashwarp, 2, nvml=False)
    gpus.set(1, major=5)
    with Grudging(difficulty=DIFFICULTY) as pool:
        daemon = hashwarp.start(pool, mining={"gpus": "all"})
        daemon.configure(pool, mining={"gpus": "all"}, daemon={"socket": hashwarp.folder / "new"})
        daemon.command("reload")
        wait_kinds("device_parked", "sensor_lost", "shares_rejected", "restart_needed")
        gpus.set(0, fault="wrong")
        wait_kinds("hardware_errors")


def test_status_top_and_doctor_show_every_kind_whole_until_it_ends(hashwarp):
    class StandIn(socketserver.StreamRequestHandler):
        def handle(self):
            self.rfile.readline()
            self.wfile.write(json.dumps(status).encode() + b"\n")

    problems = one_of_each_kind()
    with Pool() as pool:
        daemon = hashwarp.start(pool)
        status = daemon.wait_accepted() | {"problems": problems}
        daemon.stop()
        with socketserver.UnixStreamServer(str(daemon.socket), StandIn) as server, \
                Top(hashwarp, daemon.socket, 80, 250) as top:
            threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
            doctor = hashwarp.run("doctor", "--config", daemon.config)
            assert doctor.returncode == 1 and not unshown(problems, doctor.stdout)
            assert not unshown(problems, daemon.command("status").stdout)
            assert not unshown(problems, top.wait("(?s)POOL.*q quit"))

            status["problems"] = []
            assert hashwarp.run("doctor", "--config", daemon.config).returncode == 0
            assert "(since" not in daemon.command("status").stdout
            wait_for(lambda: "(since" not in top.screen())
            server.shutdown()


def test_doctor_tells_of_no_next_attempt_since_it_makes_none(hashwarp):
    done = hashwarp.run("doctor", "-o", f"127.0.0.1:{free_port()}", "-u", "me", "-d", "none",
                        "-t", 1)
    assert done.returncode == 1 and "is down" in done.stdout and "attempt" not in done.stdout
