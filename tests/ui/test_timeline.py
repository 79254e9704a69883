"""The page's timeline, and what was born between two of its marks."""

from visitor import BY_FRAME, ROUNDS


def open_heap(page):
    page.open(fragment="#timeline")
    page.click(".switcher button", "Heap by site")
    page.choose(".timeline [aria-label=Axis]", BY_FRAME)


def places_of(page, selector):
    middle = page.place(".timeline > svg")
    return [{**middle, "x": x} for x in page.each(
        selector, "getBoundingClientRect().x + e.getBoundingClientRect().width / 2")]


def picked(page):
    return [text.split(", at")[0] for text in page.each(".timeline section select", "value")]


def surviving_blocks(page):
    (blocks,) = [row for row in page.rows(".survivors") if row[0] == "heap blocks"]
    assert "remember_round" in blocks[1]
    return blocks[2:4]


def test_it_shows_steps_and_layers(page):
    open_heap(page)
    assert any("remember_round" in text and "leak" in text for text in page.each(".legend"))
    assert len(page.each("svg > .step")) == ROUNDS - 1
    page.click(".switcher button", "Objects by type")
    assert page.each(".legend")[0] == "texture, has a leak"
    layers = len(page.each(".layer"))
    page.click(".legend", "texture")
    assert len(page.each(".layer")) == layers - 1


def test_the_first_and_last_marks_win_over_the_start_and_end_beside_them(page):
    open_heap(page)
    assert page.each(".mark", "dataset.mark") == [str(mark) for mark in range(1, ROUNDS + 2)]
    first, *_, last = places_of(page, ".mark")
    page.click_at({**first, "x": first["x"] - 20})
    page.hover({**last, "x": last["x"] + 6})
    assert page.each(".tip strong")[0].startswith(f"<b>menu</b> #{ROUNDS},")
    page.click_at({**last, "x": last["x"] + 20})
    assert picked(page) == ["begun", f"<b>menu</b> #{ROUNDS}"]
    assert surviving_blocks(page) == [f"{4 * ROUNDS} KiB", str(ROUNDS)]


def test_a_half_made_pick_changes_nothing_and_ends_with_a_menu_or_escape(page):
    open_heap(page)
    marks, before = places_of(page, ".mark"), page.rows(".survivors")
    page.click_at(marks[1])
    assert page.each(".pending") and page.rows(".survivors") == before
    page.choose("[aria-label='First mark']", 2)
    assert page.each(".pending") == []
    page.click_at(marks[2])
    page.press("Escape")
    page.click_at(marks[9])
    page.click_at(marks[4])
    assert picked(page) == ["<b>menu</b> #4", "<b>menu</b> #9"]
    assert surviving_blocks(page) == ["20 KiB", "5"]
    assert "references: texture" in [row[0] for row in page.rows(".survivors")]


def test_the_chart_stays_put_when_the_table_below_it_shrinks(page):
    open_heap(page)
    page.choose("[aria-label='First mark']", 0)
    marks = places_of(page, ".mark")
    page.evaluate("scrollTo(0, 9999)")
    top, rows = page.evaluate("scrollY"), len(page.rows(".survivors"))
    foot = page.each(".mark", "getBoundingClientRect().bottom")[0]
    for mark in marks[2:4]:
        page.click_at({**mark, "y": foot - 10})
        assert page.evaluate("scrollY") == top > 0
    assert len(page.rows(".survivors")) < rows


def test_it_zooms_by_pointer_and_keys_and_the_tip_follows(page):
    open_heap(page)
    steps = places_of(page, "svg > .step")
    page.drag(steps[1], steps[-3])
    assert 0 < len(page.each("svg > .step")) < len(steps)
    page.press("Escape")
    assert len(page.each("svg > .step")) == len(steps)
    page.hover(steps[0])
    assert "menu</b> #2," in page.each(".tip")[0] and "remember_round" in page.each(".tip")[0]
    page.press("+")
    assert page.each(".timeline button:disabled") == []
    assert "menu</b> #4," in page.each(".tip")[0]
