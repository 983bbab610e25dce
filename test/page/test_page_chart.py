"""The page's chart: what it remembers, and how it is read."""

import contextlib
import math
import re
import sqlite3
import time

import pytest

from support.page import PHONE
from support.program import wait_for
from support.v1_pool import Pool

TAB, SHIFT, ESCAPE, PAGE_UP, END, HOME, LEFT, RIGHT = (  # WebDriver's codes
    "\ue004\ue008\ue00c\ue00e\ue010\ue011\ue012\ue014")
HOUR, DAY = 3600, 86400
SPANS = {"minutes": (5, 60), "hour": (10, 360), "day": (240, 360), "week": (1800, 336),
         "month": (7200, 360)}
RATE = 25e9
# Each is an activity and the ages, in seconds, between which the rig did that and did not mine.
BREAKS = [("resting", 100, 185), ("absent", 1500, 1900), ("stalled", 5 * HOUR, 6 * HOUR),
          ("absent", 11 * DAY, 13.5 * DAY), ("stalled", 20 * DAY, 20.5 * DAY),
          *(("resting", (day + 0.4) * DAY, (day + 0.7) * DAY) for day in range(7))]


def made_up_points(now):
    """Yields the rows of 31 days in which a rig mined at RATE, or up to 1% off, but for BREAKS."""
    for step, count in SPANS.values():
        for number in range(int(now // step) - count - 12, int(now // step) + 1):
            start, stop = number * step, min(now, (number + 1) * step)
            spent = dict.fromkeys(("resting", "stalled", "absent"), 0)
            for activity, least, most in BREAKS:
                spent[activity] += max(0, min(stop, now - least) - max(start, now - most))
            mining = stop - start - sum(spent.values())
            yield (step, number % count, start, mining * RATE * (1 + 0.01 * math.sin(number / 2)),
                   mining, spent["resting"], spent["stalled"])


@pytest.fixture
def month(page):
    """The page of a paused daemon that has a full month behind it."""
    with Pool() as pool:
        daemon = page.start(pool)
        daemon.stop()
        with contextlib.closing(sqlite3.connect(daemon.state_dir / "hashwarp.db")) as database:
            database.executemany("REPLACE INTO history VALUES (?, ?, ?, ?, ?, ?, ?)",
                                 made_up_points(time.time()))
            database.commit()
        daemon.start()
        daemon.command("pause")
        page.wait_text("#reading", "GH/s mean while mining")
        yield daemon


def path_of(page, selector):
    return page.find(selector).get_attribute("d")


def place(page, part):
    """The position in the window of a spot that is `part` of the way along the chart."""
    return page.run("""const chart = document.querySelector('#chart');
        chart.scrollIntoView({block: 'center'});
        const {left, top, width, height} = chart.getBoundingClientRect();
        return {x: left + 40 + arguments[0] * (width - 42), y: top + height / 2}""", part)


def touch(page, *parts):
    """Put a finger on the chart, move it along, and lift it."""
    steps = [("touchMove" if i else "touchStart", [place(page, part)])
             for i, part in enumerate(parts)]
    for kind, points in [*steps, ("touchEnd", [])]:
        page.driver.execute_cdp_cmd("Input.dispatchTouchEvent",
                                    {"type": kind, "touchPoints": points})


def hover(page, where):
    page.driver.execute_cdp_cmd("Input.dispatchMouseEvent", {"type": "mouseMoved"} | where)


def test_a_restart_leaves_the_earlier_curve_and_a_gap(page):
    with Pool() as pool:
        daemon = page.start(pool)
        page.wait_text("#legend", "Mining")
        daemon.stop()
        with contextlib.closing(sqlite3.connect(daemon.state_dir / "hashwarp.db")) as database:
            database.execute("UPDATE history SET start = start - 20, slot = (slot + 56) % 60 + 100 "
                             "WHERE step = 5")  # as if it had been off for 20 s
            database.execute("UPDATE history SET slot = slot - 100 WHERE step = 5")
            database.commit()
        daemon.start()
        wait_for(lambda: path_of(page, ".curve").count("M") == 2, "two stretches of mining")
        assert path_of(page, ".band.absent") and "Not running" in page.text("#legend")
        page.check_layout("restarted")


def test_each_span_of_a_full_month_has_the_same_mean_and_shows_how_the_time_went(page, month):
    legends = {}
    for span in SPANS:
        page.find(f"[value={span}]").click()
        mean = re.match(r"([\d.]+) GH/s mean while mining", page.text("#reading"))
        assert float(mean[1]) == pytest.approx(RATE / 1e9, rel=0.015), span
        legends[span] = page.text("#legend")
        page.check_layout(f"chart-{span}")
    assert "Unable to mine 60 min" in legends["day"] and "Resting 2.1 days" in legends["week"]
    assert legends["month"] == (
        "Mining 25 days Resting 2.1 days Unable to mine 13 h Not running 2.5 days")
    assert re.search(r"\d+ [A-Z][a-z]+ \d+ [A-Z][a-z]+", page.text("#chart"))
    shapes = [".strip.mining", ".band.resting", ".band.stalled", ".band.absent"]
    assert all(path_of(page, shape) for shape in shapes)
    assert len({page.find(shape).value_of_css_property("fill") for shape in shapes}) == 4


def test_a_tap_and_a_drag_read_a_point_that_stays_and_a_mouse_one_that_goes(page, month):
    page.emulate(PHONE)
    page.find("[value=month]").click()
    touch(page, 1 - 12 / 30)
    tapped = page.wait_text("#reading", r"^Not running \d+ \w+, \d\d:\d\d–\d\d:\d\d$")
    page.wait_update()
    assert page.text("#reading") == tapped and page.find(".cursor").is_displayed()
    touch(page, 0.6, 0.5, 0.4, 0.1)
    dragged = page.wait_text("#reading", r"^2\d\.\d\d GH/s \d+ \w+, \d\d:\d\d–\d\d:\d\d$")
    page.check_layout("chart-read")

    page.wait_update()
    hover(page, place(page, 1 - 20.25 / 30))
    page.wait_text("#reading", "^Unable to mine")
    hover(page, {"x": 1, "y": 1})
    page.wait_text("#reading", re.escape(dragged))


def test_a_few_keys_reach_any_point_and_it_stays_with_its_time(page, month):
    page.press(TAB, RIGHT, RIGHT, TAB, HOME)
    assert page.run("return document.querySelector('#spans :checked').value") == "day"
    assert re.fullmatch(r"[\d.]+ GH/s \d+ \w+, \d\d:\d\d–\d\d:\d\d", page.text("#reading"))
    page.press(END, PAGE_UP, SHIFT + LEFT, LEFT, PAGE_UP, *[RIGHT] * 7)
    assert page.find("#chart").get_attribute("aria-valuenow") == str(360 - 3 * 30 - 1 + 7)
    assert page.text("#reading").startswith("Unable to mine")
    page.press(ESCAPE)
    assert "mean while mining" in page.text("#reading")

    page.press(SHIFT + TAB, LEFT, LEFT, TAB, PAGE_UP, PAGE_UP)
    reading, index = page.text("#reading"), page.find("#chart").get_attribute("aria-valuenow")
    wait_for(lambda: page.find("#chart").get_attribute("aria-valuenow") != index, "the next point")
    assert page.text("#reading") == reading
