"""The pages, and the browsers and windows in which each of their tests runs."""

import pytest

from browsers import HEIGHT, Chromium, Firefox
from harness import Workspace
from visitor import ROUNDS, SCRIPT_KEY, Visitor

# Under xdist, each browser has one worker.
WINDOWS = [pytest.param((kind, width), id=f"{kind.__name__.lower()}-{width}",
                        marks=pytest.mark.xdist_group(kind.__name__))
           for kind, width in [(Chromium, 1280), (Chromium, 700), (Firefox, 1280), (Firefox, 700)]]


@pytest.fixture(scope="session")
def played(tmp_path_factory, town):
    """A folder with report.html, of the town."""
    work = Workspace(tmp_path_factory.mktemp("played"))
    work.run(town, ROUNDS, "begun")
    work.track("report", work.record, "-o", "report.html")
    return work


@pytest.fixture(scope="session")
def owners_page(played, built):
    """A game that keeps a material for each level, under a hostile mark."""
    played.track("run", "-o", "game.db", "--", built("why/game.cpp"), "map", SCRIPT_KEY)
    played.track("report", "game.db", "-o", "owners.html")
    return "owners.html"


@pytest.fixture(scope="session")
def browsers(tmp_path_factory):
    """Starts a browser of each kind once."""
    started = {}

    def browser_of(kind):
        if kind not in started:
            started[kind] = kind(tmp_path_factory.mktemp(kind.__name__))
        return started[kind]

    yield browser_of
    for browser in started.values():
        browser.close()


@pytest.fixture(params=WINDOWS)
def page(request, browsers, played):
    """A reader, with no page open. No test may make a page complain, run users' text or fetch."""
    kind, width = request.param
    browser = browsers(kind)
    browser.resize(width, HEIGHT)
    yield Visitor(browser, played.path)
    assert browser.evaluate("document.querySelectorAll('img, main b').length") == 0
    assert browser.complaints() == []
    assert all(each.startswith(("data:", played.path.as_uri())) for each in browser.requests())
