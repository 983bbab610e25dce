"""The page shows the daemon's problems, each with its own cause, and says only what is true."""

from support.fake_gpu import DIFFICULTY, FakeGpus
from support.program import wait_for
from support.v1_pool import Pool


def wait_problems(page, daemon, *kinds):
    """Wait for exactly these kinds, see that the page shows each one whole, and return its text."""
    def is_shown():
        problems, text = daemon.status()["problems"], page.text("#problems")
        return sorted(each["kind"] for each in problems) == sorted(kinds) and all(
            plain(each[key])[:30] in plain(text)
            for each in problems for key in ("title", "cause", "advice")) and text

    def plain(text):
        return text.replace('"', "").lower()

    wait_for(is_shown, f"the problems {kinds}")
    page.wait_update()  # so that those which have ended are gone
    return page.text("#problems")


def test_two_pools_that_are_down_for_different_causes_are_each_explained(page):
    with Pool() as main, Pool(refuse_login=True) as backup:
        daemon = page.start({"url": main.url, "name": "main"}, backup)
        wait_problems(page, daemon, "pool_down")
        assert "Mining, with 1 problem" in page.text("#headline")
        main.stop()
        text = wait_problems(page, daemon, "no_pool", "pool_down", "pool_down")
        assert text.startswith("No pool is up") and "refused the log-in" in text
        assert "Waiting for a job" in page.text("#headline") and "main down" in page.text("#pools")
        assert "Mining on" not in page.text("#facts")
        page.check_layout("pool-down")


def test_with_a_pool_down_and_every_gpu_hot_nothing_says_that_mining_goes_on(page):
    gpus = FakeGpus(page.program, 2)
    with Pool(difficulty=DIFFICULTY) as pool, Pool(refuse_login=True) as backup:
        daemon = page.start(pool, backup, mining={"gpus": "all", "max_temperature": 80})
        gpus.set(temperature=95)
        text = wait_problems(page, daemon, "pool_down", "device_hot", "device_hot")
        assert "goes on" not in text and "elsewhere" not in text
        assert page.text("#overview").startswith("Cooling down")
        assert "Mining on" not in page.text("#facts")
        page.check_layout("hot")


def test_two_gpus_have_each_their_cause_and_a_crash_that_is_over_has_its_time(page):
    gpus = FakeGpus(page.program, 3)
    with Pool(difficulty=DIFFICULTY) as pool:
        daemon = page.start(pool, mining={"gpus": "all"})
        page.wait_text("#devices", r"3 of 3 mining .* gpu1 mining Fake GPU .*H/s \d+ °C · 200 W")
        gpus.set(1, fault="error")
        gpus.set(2, fault="crash")
        text = wait_problems(page, daemon, "device_parked", "device_parked")
        assert "CUDA_ERROR_LAUNCH_FAILED" in text and "signal" in text and "next attempt" in text
        page.check_layout("gpu-failed")
        status = daemon.status()
        gpus.set(1, fault="")
        gpus.set(2, fault="")
        daemon.command("resume")
        wait_problems(page, daemon, "device_restarted", "device_restarted")
        page.wait_text("#problems", r"gpu1 failed, and was restarted \d\d:\d\d:\d\d")

        # Sixty-four fake GPUs would be as many processes, so the browser is given copies.
        status["devices"] = [status["devices"][i % 9 == 8] | {"id": f"gpu{i}"} for i in range(64)]
        status["problems"] = [status["problems"][0] | {"title": f"gpu{i} is parked"}
                              for i in range(8, 64, 9)]
        daemon.command("pause")
        page.run("""const [status] = arguments, real = fetch;
            fetch = path => path == 'status.json' ? Response.json(status) : real(path)""", status)
        page.wait_text("#problems", "^gpu8 is parked .* gpu17 .* gpu26 .* and 4 more")
        assert "gpu63" in page.text("#devices")
        page.check_layout("64-gpus")
