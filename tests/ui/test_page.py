"""Drives the report's page in headless Chromium with a real pointer and keyboard."""

import json
import struct
from xml.etree import ElementTree

import pytest

from bench.browser import Browser
from harness import Workspace

SCRIPT_KEY = "</script><img src=x onerror=alert(1)>"
ROUNDS = 12


class Visitor(Browser):
    def each(self, selector, what="textContent"):
        """A property of each visible element that matches."""
        return self.evaluate(f"""[...document.querySelectorAll({json.dumps(selector)})]
            .filter(e => e.checkVisibility()).map(e => e.{what})""")

    def place(self, selector, text="", across=0.5):
        return self.evaluate(f"""{{
            const e = [...document.querySelectorAll({json.dumps(selector)})]
                .find(e => e.checkVisibility() && e.textContent.includes({json.dumps(text)}));
            e.scrollIntoView({{block: 'center'}});
            const box = e.getBoundingClientRect();
            ({{x: box.x + box.width * {across}, y: box.y + box.height / 2}});
        }}""")

    def mouse(self, action, place):
        self.call("Input.dispatchMouseEvent", type=action, button="left", clickCount=1, **place)

    def drag(self, start, end):
        self.mouse("mousePressed", start)
        self.mouse("mouseReleased", end)
        self.settle()

    def click(self, selector, text=""):
        place = self.place(selector, text)
        self.drag(place, place)

    def press(self, *keys):
        for key in keys:
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key)
            self.settle()

    def search(self, text):
        self.press("/")
        self.evaluate("document.activeElement.select()")
        self.call("Input.insertText", text=text)

    def rows(self, selector):
        return self.each(f"{selector} tbody tr", "innerText.split('\\t')")


@pytest.fixture(scope="module")
def played(tmp_path_factory, town):
    work = Workspace(tmp_path_factory.mktemp("played"))
    work.run(town, ROUNDS)
    work.track("report", work.record, "-o", "report.html")
    return work


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    visitor = Visitor(tmp_path_factory.mktemp("profile"))
    yield visitor
    visitor.close()


@pytest.fixture
def page(browser, played):
    """The report, freshly opened. No test may make it complain, run users' text or fetch."""
    browser.open(played.path / "report.html")
    yield browser
    assert browser.evaluate("document.querySelectorAll('img, main b').length") == 0
    for trouble in ["Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded",
                    "Page.javascriptDialogOpening"]:
        assert browser.told(trouble) == []
    addresses = [each["request"]["url"] for each in browser.told("Network.requestWillBeSent")]
    assert all(address.startswith(("data:", played.path.as_uri())) for address in addresses)


def test_it_opens_on_the_verdict_and_the_worst_finding(page, played):
    findings = played.report()["findings"]
    assert "error" in page.each(".verdict")[0]
    assert page.each(".finding > summary .kind") == [finding["kind"] for finding in findings]
    assert "track_ref(&banner, &shop)" in page.each(".finding mark")[0]
    assert SCRIPT_KEY in page.each(".finding")[0]
    assert page.each(".finding .graph svg") and page.each(".finding .chart svg")


def test_links_and_keys_lead_to_findings(page, played):
    second = page.each(".finding", "id")[1]
    page.press("j", "j")
    assert page.each(":target", "id") == [second]
    page.press("3")
    assert page.each(".view", "id") == ["flames"]
    page.open(played.path / "report.html", f"#{second}")
    assert 0 < page.each(":target", "getBoundingClientRect().top")[0] < 100


def test_the_theme_follows_the_system_until_it_is_switched(page):
    def is_dark():
        return page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(17, 20, 24)"

    page.prefer("dark")
    assert is_dark()
    page.press("t")
    assert not is_dark()
    page.prefer("light")
    page.click("header button")
    assert is_dark()


def test_the_timeline_shows_steps_and_what_was_born_between_two_marks(page):
    page.click("header a", "Timeline")
    page.click(".switcher button", "Heap by site")
    assert any("remember_round" in text and "leak" in text for text in page.each(".legend"))
    steps = page.each("svg > .step", "getBoundingClientRect().x + 5")
    assert len(steps) == ROUNDS - 1
    for x in (steps[2], steps[7]):
        place = {**page.place(".timeline > svg"), "x": x}
        page.drag(place, place)
    (blocks,) = [row for row in page.rows(".survivors") if row[0] == "heap blocks"]
    assert "remember_round" in blocks[1] and blocks[2:4] == ["20 KiB", "5"]
    page.click(".switcher button", "Objects by type")
    assert page.each(".legend")[0] == "texture, has a leak"
    layers = len(page.each(".layer"))
    page.click(".legend", "texture")
    assert len(page.each(".layer")) == layers - 1


def test_the_timeline_zooms_by_pointer_and_keys(page):
    page.press("2")
    page.click(".switcher button", "Heap by site")
    steps = page.each("svg > .step", "getBoundingClientRect().x + 5")
    middle = page.place(".timeline > svg")
    page.drag({**middle, "x": steps[1] - 2}, {**middle, "x": steps[-3] + 2})
    assert 0 < len(page.each("svg > .step")) < len(steps)
    page.press("Escape")
    assert len(page.each("svg > .step")) == len(steps)
    page.press("+")
    assert page.each(".timeline button:disabled") == []
    page.mouse("mouseMoved", middle)
    assert "remember_round" in page.each(".tip")[0]


def test_the_flame_graph_zooms_and_searches(page):
    page.click("header a", "Flame graph")
    assert page.each(".switcher button")[:4] == [
        "Leaked bytes", "Bytes at the peak", "Live bytes", "Allocations"]
    page.click(".switcher button", "Allocations")
    page.search("DRAW_fr")
    assert f"Matched: {6 * ROUNDS} " in page.each("[role=status]")[0]
    assert len(page.each("rect.match")) == 1
    page.click(".flames text", "remember_round")
    assert f"Zoomed to remember_round: {ROUNDS} " in page.each("[role=status]")[0]
    assert not any("draw_frame" in text for text in page.each(".flames text"))
    page.press("ArrowUp")
    assert "Zoomed to play_round" in page.each("[role=status]")[0]
    page.click("button", "Reset zoom")
    assert "Zoomed" not in page.each("[role=status]")[0]


def test_the_lifecycle_has_a_lane_for_each_key_with_its_states_and_reloads(page):
    page.click("header a", "Lifecycle")
    assert len(page.each(".lane")) == 3
    page.search("house")
    assert page.each(".lane text") == ["house.mesh", "19.5 KiB", f"{ROUNDS - 1} reloads"]
    assert sorted(page.each(".lane [data-phase]", "dataset.phase")) == list("01234")
    assert 0 < page.each(".reloads", "getAttribute('d')")[0].count("M") <= ROUNDS - 1
    page.search("onerror")
    page.mouse("mouseMoved", page.place(".lane"))
    assert SCRIPT_KEY in page.each(".tip")[0]


def test_tables_sort_search_and_open_stacks(page, played):
    page.click("header a", "Sites")
    page.click("th button", "allocations")
    assert "draw_frame" in page.rows("#sites")[0][0]
    page.click("th button", "allocations")
    assert "remember_round" in page.rows("#sites")[0][0]
    page.click("td button")
    assert any("main" in frame for frame in page.each(".opened li"))
    page.click("header a", "Objects")
    assert SCRIPT_KEY in page.each("#objects td")

    played.track("run", "-o", "python.db", "--", "/usr/bin/python3", "-c", "import json")
    played.track("sites", "python.db", "--limit", "120", "-o", "sites.html")
    page.open(played.path / "sites.html")
    assert page.each("[role=status]") == ["50 of 120 rows"]
    page.click("button", "Show more")
    assert page.each("[role=status]") == ["120 rows"]
    page.search("Py_BytesMain")
    assert page.each("[role=status]")[0].endswith("matching rows") and page.each("td button")
    page.search("no such thing")
    assert page.each("td button") == []


def test_a_view_is_saved_as_svg_and_png(page, tmp_path):
    page.call("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(tmp_path),
              eventsEnabled=True)
    page.press("4")
    for count, kind in enumerate(["SVG", "PNG"], 1):
        page.click("button", f"Save {kind}")
        while sum(e["state"] == "completed" for e in page.told("Browser.downloadProgress")) < count:
            page.receive()
    image = ElementTree.parse(tmp_path / "lifecycle.svg").getroot()
    assert "house.mesh" in "".join(image.itertext())
    (width,) = struct.unpack_from(">I", (tmp_path / "lifecycle.png").read_bytes(), 16)
    assert width == 2 * int(image.get("width"))


def test_a_narrow_window_needs_no_sideways_scrolling(page):
    page.resize(420, 800)
    for view in "123456":
        page.press(view)
        assert page.evaluate("document.documentElement.scrollWidth") <= 420
    page.resize(1280, 800)


@pytest.fixture(scope="module")
def owners_page(played, built):
    """Beside the other page: a game that keeps a material for each level, under a hostile mark."""
    played.track("run", "-o", "game.db", "--", built("why/game.cpp"), "map", SCRIPT_KEY)
    played.track("report", "game.db", "-o", "owners.html")
    return played.path / "owners.html"


def test_owners_are_browsed_down_to_objects_and_up_to_their_holders(page, owners_page):
    page.open(owners_page, "#owners")
    page.click(".owners .held button", "main")
    page.click(".owners .held button", "batches[]")
    page.press("ArrowDown")
    assert page.each(".trail strong") == ["albedo"]
    assert page.rows(".owners .contents")[0][0] == "9 × art::Texture"
    assert "would free 576 KiB" in page.each(".owners [role=status]")[0]
    assert page.rows(".owners .shares")[0][0] == "Weak pointer"
    page.press("ArrowUp")
    assert page.each(".trail strong") == ["batches[]"]
    page.click(".owners svg text", "pixels[]")
    page.click(".owners .trail button", "albedo")
    page.click(".owners .shares button", "cache[]")
    assert page.each(".trail strong") == ["cache[]"]
    page.press("Escape")
    assert page.each(".trail > *") == ["the heap"]


def test_owners_are_searched_and_followed_through_snapshots(page, owners_page):
    page.open(owners_page, "#owners")
    assert page.each(".owners select", "value") == [f"{SCRIPT_KEY}#9"]
    page.search("material")
    assert len(page.each(".owners rect.match")) == 1
    page.click(".owners .matches button", "batches[]")
    page.evaluate("""{const menu = document.querySelector('.owners select');
        menu.selectedIndex = 1;
        menu.dispatchEvent(new Event('change'));}""")
    assert page.each(".trail strong") == ["batches[]"]
    assert page.rows(".owners .contents")[0][0] == "2 × Material"


def test_the_treemap_gives_each_owner_its_share(page):
    areas = page.evaluate("tiles([6, 6, 4, 3, 2, 2, 1], 48, {x: 0, y: 0, width: 60, height: 80})")
    assert [round(area["width"] * area["height"]) for area in areas] == [
        600, 600, 400, 300, 200, 200, 100]
    for index, a in enumerate(areas):
        assert a["x"] + a["width"] <= 60.01 and a["y"] + a["height"] <= 80.01
        for b in areas[:index]:
            assert b["x"] + b["width"] <= a["x"] + 0.01 or b["y"] + b["height"] <= a["y"] + 0.01
