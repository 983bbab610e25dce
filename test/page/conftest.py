"""One Chromium for all the tests of the page, since it takes seconds to start."""

import pytest

from support.page import Page, open_chromium
from support.program import free_port


@pytest.fixture(scope="session")
def chromium():
    driver = open_chromium()
    # The page asks every two seconds, and most of a test's time would be spent waiting for that.
    # A test may also shorten the five seconds for which it waits for a reply.
    driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": """
        const wait = setTimeout;
        setTimeout = (action, time) =>
            wait(action, time == 2000 ? 250 : window.patience || time)"""})
    yield driver
    driver.quit()


@pytest.fixture
def page(chromium, hashwarp):
    """A test fails if the page throws, or breaks its Content-Security-Policy."""
    page = Page(chromium, hashwarp, free_port())
    yield page
    chromium.get("about:blank")
    page.set_zone("")
    assert not [entry for entry in chromium.get_log("browser") if entry["source"] != "network"]
