"""The page's flame graph, lifecycle chart and owners, and saving them."""

import struct
from xml.etree import ElementTree

from harness import line_of
from visitor import BY_FRAME, ROUNDS, SCRIPT_KEY


def test_the_flame_graph_zooms_and_searches(page):
    page.open(fragment="#flames")
    assert page.each(".switcher button")[:4] == [
        "Leaked bytes", "Bytes at the peak", "Live bytes", "Allocations"]
    page.click(".switcher button", "Allocations")
    page.search("DRAW_fr")
    assert f"Matched: {6 * ROUNDS} " in page.status()
    assert len(page.each("rect.match")) == 1
    page.click(".flames text", "remember")
    assert f"Zoomed to remember_round: {ROUNDS} " in page.status()
    assert not any("draw_frame" in text for text in page.each(".flames text"))
    page.hover(page.place(".flames text", "remember_round"))
    assert page.each(".tip strong") == ["remember_round"]
    page.press("ArrowUp")
    assert page.each(".tip strong") == ["draw_frame"]
    assert "Zoomed to play_round" in page.status()
    page.click("button", "Reset zoom")
    assert "Zoomed" not in page.status()
    page.press("/", "Escape")
    assert page.each("rect.match") == [] and "Matched" not in page.status()


def test_the_flame_graph_finds_what_went_through_a_line(page):
    page.open(fragment="#flames")
    page.click(".switcher button", "Allocations")
    line = line_of("views/town.c", "        draw_frame();")
    page.search(f"town.c:{line}")
    assert f"Matched: {6 * ROUNDS} " in page.status()  # not all 7 a round of that function
    assert page.each("rect.match + text")[0].startswith("play_round")
    page.browser.type("0")
    assert "Nothing matches" in page.status() and page.each("rect.match") == []
    pasted = ["load (src/a.c:12)", "/src/a.c:12:5", "a.c:", "std::map"]
    assert page.evaluate(f"{pasted}.map(text => Object.values(parseSearch(text)))") == [
        ["src/a.c", 12], ["/src/a.c", 12], ["a.c", 0], ["std::map", 0]]


def test_the_lifecycle_has_a_lane_for_each_key_with_its_states_and_reloads(page):
    page.open(fragment="#lifecycle")
    page.choose(".lifecycle [aria-label=Axis]", BY_FRAME)
    assert len(page.each(".lane")) == 3
    page.search("house")
    assert page.each(".lane text") == ["house.mesh", "19.5 KiB", f"{ROUNDS - 1} reloads"]
    assert sorted(page.each(".lane [data-phase]", "dataset.phase")) == list("01234")
    assert page.each(".reloads", "getAttribute('d')")[0].count("M") == ROUNDS - 1
    # The middle of the fifth of 73 frames, in which the mesh is used again.
    x = page.evaluate("[...widgets.values()][0].axis.placeX(4.5)")
    left = page.each(".lifecycle > svg", "getBoundingClientRect().x")[0]
    page.hover({**page.place(".lane"), "x": left + x})
    assert "reused from the cache in frames 3 to 5, at " in page.each(".tip")[0]
    page.search("onerror")
    page.hover(page.place(".lane"))
    assert SCRIPT_KEY in page.each(".tip")[0]


def test_a_saved_picture_says_what_it_shows(page):
    page.open(fragment="#flames")
    page.click(".switcher button", "Allocations")
    image = ElementTree.fromstring(page.save("flame-graph.svg", b"</svg>"))
    caption, title, *boxes = [text.text for text in image.iterfind(".//{*}text")]
    assert caption.startswith(f"Allocations: {7 * ROUNDS} in ") and title.startswith("report: ")
    assert any("draw_frame" in box for box in boxes)
    (width,) = struct.unpack_from(">I", page.save("flame-graph.png", b"IEND\xaeB`\x82"), 16)
    assert width == 2 * int(image.get("width"))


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
    page.choose(".owners select", 1)
    assert page.each(".trail strong") == ["batches[]"]
    assert page.rows(".owners .contents")[0][0] == "2 × Material"


def test_the_treemap_gives_each_owner_its_share(page):
    page.open()
    areas = page.evaluate("tiles([6, 6, 4, 3, 2, 2, 1], 48, {x: 0, y: 0, width: 60, height: 80})")
    assert [round(area["width"] * area["height"]) for area in areas] == [
        600, 600, 400, 300, 200, 200, 100]
    for index, a in enumerate(areas):
        assert a["x"] + a["width"] <= 60.01 and a["y"] + a["height"] <= 80.01
        for b in areas[:index]:
            assert b["x"] + b["width"] <= a["x"] + 0.01 or b["y"] + b["height"] <= a["y"] + 0.01
