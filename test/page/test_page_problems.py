"""The page shows the daemon's problems, each with its own cause, and says only what is true."""

from support.fake_gpu import DIFFICULTY, FakeGpus
from support.node import Node
from support.problems import one_of_each_kind, plain, unshown
from support.program import wait_for
from support.v1_pool import Pool
from support.webhook import Receiver


def wait_problems(page, daemon, *kinds):
    """Wait for exactly these kinds, see that the page shows each one, and return its text."""
    def is_shown():
        problems, text = daemon.status()["problems"], plain(page.text("#problems"))
        return sorted(each["kind"] for each in problems) == sorted(kinds) and all(
            plain(each[key])[:30] in text  # the rest may have a time that counts down
            for each in problems for key in ("title", "cause", "advice"))

    wait_for(is_shown, f"the problems {kinds}")
    page.wait_update()  # so that those which have ended are gone
    return page.text("#problems")


def test_every_kind_of_problem_is_shown_whole_until_it_ends(page):
    problems = one_of_each_kind()
    with Pool() as pool:
        status = page.start(pool).wait_accepted()
        page.pretend(status | {"problems": problems})
        page.wait_text("#headline", f"^Mining, with {len(problems)} problems")
        assert not unshown(problems, page.text("#problems"))
        page.check_layout("every-problem")
        page.pretend(status)
        page.wait_text("#problems", "^$")
        assert "problem" not in page.text("#headline")


def test_two_pools_that_are_down_for_different_causes_are_each_explained(page):
    with Pool() as main, Pool(refuse_login=True) as backup:
        daemon = page.start({"url": main.url, "name": "main"}, backup)
        wait_problems(page, daemon, "pool_down")
        page.wait_text("#headline", "Mining, with 1 problem")
        main.stop()
        text = wait_problems(page, daemon, "no_pool", "pool_down", "pool_down")
        assert text.startswith("No pool is up") and "refused the log-in" in text
        page.wait_text("#headline", "Waiting for a job")
        assert "main down" in page.text("#pools") and "Mining on" not in page.text("#facts")
        page.check_layout("pool-down")


def test_with_a_pool_down_and_every_gpu_hot_nothing_says_that_mining_goes_on(page):
    FakeGpus(page.program, temperature=95)
    with Pool(difficulty=DIFFICULTY) as pool, Pool(refuse_login=True) as backup:
        daemon = page.start(pool, backup, mining={"gpus": "all", "max_temperature": 80})
        text = wait_problems(page, daemon, "pool_down", "device_hot")
        assert "goes on" not in text and "elsewhere" not in text
        assert page.text("#overview").startswith("Cooling down")
        assert "Mining on" not in page.text("#facts") and "mining" not in page.text("#pools")
        page.check_layout("hot")


def test_two_gpus_have_each_their_cause_and_a_crash_that_is_over_has_its_time(page):
    gpus = FakeGpus(page.program, 2)
    with Pool(difficulty=DIFFICULTY) as pool:
        daemon = page.start(pool, mining={"gpus": "all"})
        page.wait_text("#devices", r"2 of 2 mining .* gpu1 mining Fake GPU .*H/s \d+ °C · 200 W")
        status = daemon.status()
        for gpu, fault in enumerate(("error", "crash")):
            gpus.set(gpu, fault=fault)
            daemon.wait_status(lambda s: not s["devices"][gpu]["usable"])
            gpus.set(gpu, fault="")
        text = wait_problems(page, daemon, "device_restarted", "device_restarted")
        assert "CUDA_ERROR_LAUNCH_FAILED" in text and "signal" in text
        page.wait_text("#problems", r"gpu1 failed, and was restarted \d\d:\d\d:\d\d")
        page.check_layout("gpu-restarted")

        # Sixty-four fake GPUs would be as many processes, so the browser is given copies.
        problem = daemon.status()["problems"][0]
        page.pretend(status | {
            "devices": [status["devices"][0] | {"id": f"gpu{i}"} for i in range(64)],
            "problems": [problem | {"title": f"gpu{i} failed"} for i in range(8, 64, 9)]})
        page.wait_text("#problems", "^gpu8 failed .* gpu17 .* gpu26 .* and 4 more")
        assert "gpu63" in page.text("#devices")
        page.check_layout("64-gpus")


def test_a_node_gets_advice_for_a_node(page):
    with Node() as node:
        daemon = page.start(node.table(name="home", payout_address="mistyped"))
        text = wait_problems(page, daemon, "no_pool", "pool_down")
        assert "Node home" in text and "payout_address" in text and "of no use" in text
        node.submit_refusal = (-28, "Loading block index...")
        node.last_height = node.height
        daemon.configure(node.table(name="home"), monitoring={"web": page.address})
        daemon.command("reload")
        page.wait_text("#problems", "cannot be delivered .* Bring that node back")
        node.verdict, node.submit_refusal = "bad-txns", None
        text = page.wait_text("#problems", "was lost .* bad-txns.* The node's own log")
        assert "this pool" not in text and "share" not in text


def test_troubles_that_do_not_stop_mining_stay_in_sight(page):
    with Pool() as main, Pool(answer_shares=False) as backup, Receiver(400) as wrong:
        main.stop()
        daemon = page.start(main, backup, mining={"failback_delay": 600}, notify=[wrong.table()])
        daemon.wait_status(lambda s: s["pools"][1]["active"])
        main.listen()
        daemon.config.write_text("[minig]\n")
        daemon.command("reload")
        wait_problems(page, daemon, "pool_on_probation", "pool_silent", "reload_failed",
                      "webhook_failing", "notices_dropped")
        assert "Mining, with 5 problems" in page.text("#headline")
