"""The page as a whole: its findings, links, history, theme and tables."""

import pytest

from browsers import HEIGHT, Chromium
from harness import wait_until
from visitor import SCRIPT_KEY

VIEWS = ["findings", "timeline", "flames", "lifecycle", "sites", "objects"]


def test_it_opens_on_the_verdict_and_the_worst_finding(page, played):
    page.open()
    findings = played.report()["findings"]
    assert "error" in page.each(".verdict")[0]
    assert page.each(".finding > summary .kind") == [finding["kind"] for finding in findings]
    assert "track_ref(&banner, &shop)" in page.each(".finding mark")[0]
    assert SCRIPT_KEY in page.each(".finding")[0]
    assert page.each(".finding .graph svg") and page.each(".finding .chart svg")


def test_links_and_keys_lead_to_findings(page):
    page.open()
    second = page.each(".finding", "id")[1]
    page.press("j", "j")
    assert page.each(":target", "id") == [second]
    page.press("3")
    assert page.each(".view", "id") == ["flames"]
    page.open(fragment="#" + second.replace(":", "%3A"))
    assert 0 < page.each(".finding", "getBoundingClientRect().top")[1] < 120
    assert page.each(".notice") == []


def test_a_link_to_a_view_shows_its_top(page):
    page.open(fragment="#timeline")
    assert page.evaluate("scrollY") == 0
    assert page.each("header", "offsetHeight")[0] < 90


def test_a_link_to_a_finding_that_is_gone_says_so(page):
    page.open(fragment="#finding-lost:old.c:~e6~9c~a8~3cb~3e")
    assert "does not have: lost:old.c:木<b> It may have been fixed" in page.each(".notice")[0]
    assert page.each(".view", "id") == ["findings"]
    page.press("j")
    assert page.each(".notice") == []


def test_back_forward_and_a_reload_return_to_the_same_place(page):
    def where():
        return page.each(".view", "id"), page.evaluate("Math.round(scrollY)")

    page.open()
    page.browser.resize(page.evaluate("innerWidth"), 500)
    page.evaluate("scrollTo(0, 640)")
    page.press("2")
    assert where() == (["timeline"], 0)
    page.evaluate("scrollTo(0, 130)")
    wait_until(lambda: page.evaluate("savedPlace()") == 130)
    page.travel(-1)
    assert where() == (["findings"], 640)
    page.travel(1)
    assert where() == (["timeline"], 130)
    page.browser.reload()
    assert where() == (["timeline"], 130)


def is_dark(page):
    return page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(17, 20, 24)"


def test_a_reload_keeps_the_theme(page):
    page.open()
    assert not is_dark(page)
    page.click("header button")
    page.browser.reload()
    assert is_dark(page)
    page.press("t")
    assert not is_dark(page)


@pytest.mark.xdist_group("Chromium")
@pytest.mark.parametrize("page", [(Chromium, 1280)], indirect=True)  # Firefox cannot pretend
def test_the_theme_follows_the_system_unless_it_is_switched(page):
    page.open()
    page.browser.prefer("dark")
    assert is_dark(page)
    page.press("t")
    assert not is_dark(page)
    page.press("t")
    assert is_dark(page)
    page.browser.prefer("light")
    assert not is_dark(page)


def test_tables_sort_and_open_stacks(page):
    page.open(fragment="#sites")
    page.click("th button", "allocations")
    assert "draw_frame" in page.rows("#sites")[0][0]
    page.click("th button", "allocations")
    assert "remember_round" in page.rows("#sites")[0][0]
    page.click("td button")
    assert any("main" in frame for frame in page.each(".opened li"))
    page.click("header a", "Objects")
    assert SCRIPT_KEY in page.each("#objects td")


@pytest.fixture(scope="module")
def long_table(played):
    played.track("run", "-o", "python.db", "--", "/usr/bin/python3", "-c", "import json")
    played.track("sites", "python.db", "--limit", "120", "-o", "sites.html")
    return "sites.html"


def test_a_long_table_is_searched_until_escape(page, long_table):
    page.open(long_table)
    assert page.status() == "50 of 120 rows"
    page.click("button", "Show more")
    assert page.status() == "120 rows"
    page.search("BytesMain")
    assert page.status().endswith("matching rows") and page.each("td button")
    page.search("qq")
    assert page.each("td button") == []
    page.press("Escape")
    assert (page.each("input", "value"), page.status()) == ([""], "50 of 120 rows")


def test_each_view_fits_its_window_and_keeps_short_names_whole(page):
    page.open()
    names = 0
    for width in (page.evaluate("innerWidth"), 420):
        page.browser.resize(width, HEIGHT)
        for view in VIEWS:
            page.evaluate(f"(location.hash = '{view}', followAddress())")
            assert page.evaluate("document.documentElement.scrollWidth") <= width, view
            heights = page.each("td > code, td > .where",
                                "textContent.length < 30 && e.getBoundingClientRect().height")
            assert all(height < 25 for height in heights), view
            names += sum(height > 0 for height in heights)
    assert names >= 8


@pytest.fixture(scope="module")
def diff_page(played, scripted_game):
    for name, script in {"before": ["textures", 1], "after": ["sound", 1]}.items():
        played.track("run", "-o", f"{name}.db", "--", scripted_game, *script)
    played.track("diff", "before.db", "after.db", "-o", "diff.html")
    return "diff.html"


def test_a_diff_opens_on_what_is_new_and_sets_the_fixed_apart(page, diff_page):
    page.open(diff_page)
    assert page.each("h2")[:3] == ["New findings", "Fixed findings", "In all"]
    assert page.each(".badge") == ["new error", "fixed"] * 2
    verdict, new, fixed = page.each(
        ".verdict, .finding", "ownerDocument.defaultView.getComputedStyle(e).borderLeftColor")
    assert verdict == new != fixed
    assert page.each(".finding mark", "getBoundingClientRect().bottom")[0] < HEIGHT
    assert page.each("section > .table th")[:3] == ["change in\nlive", "from", "to"]
