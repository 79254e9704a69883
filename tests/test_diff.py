"""track diff, between two builds of a program and between marks of one run."""

import pytest

from harness import LINK_SHARED, Workspace


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """The earlier run, and the path of the later one's record."""
    earlier, later = (Workspace(tmp_path_factory.mktemp("diff")) for _ in range(2))
    earlier.run(earlier.build("diff/versions.c", *LINK_SHARED, "-O0"))
    later.run(later.build("diff/versions.c", *LINK_SHARED, "-DLATER"))
    return earlier, later.record


def changes(rows):
    return {(row["site"]["function"], row["live_bytes_before"], row["live_bytes_after"])
            for row in rows}


def test_matches_lines_across_a_rebuild(runs):
    work, later = runs
    diff = work.json("diff", later)
    assert changes(diff["sites"]) == {
        ("set_up", 1000, 5000),
        ("set_up", 0, 7),
        ("forget_old_sound", 10, 0),
        ("forget_new_sound", 0, 30),
    }
    assert diff["sites"][0]["site_before"]["line"] < 1000 < diff["sites"][0]["site_after"]["line"]
    assert [(row["type"], row["live_bytes_change"]) for row in diff["types"]] == [("Sound", 20)]
    assert [(row["tag"], row["live_bytes_change"]) for row in diff["tags"]] == [("tables", 4000)]


def test_lists_new_and_fixed_findings(runs):
    work, later = runs
    diff = work.json("diff", later)
    assert [f["site"]["function"] for f in diff["new_findings"]] == ["forget_new_sound"]
    assert [f["site"]["function"] for f in diff["fixed_findings"]] == ["forget_old_sound"]
    assert "1 new, 1 fixed, 0 changed and 1 unchanged" in work.track(
        "diff", work.record, later).stdout


def test_a_run_does_not_differ_from_itself(runs):
    work, _ = runs
    diff = work.json("diff", work.record)
    assert diff["sites"] == diff["new_findings"] == diff["fixed_findings"] == []


@pytest.mark.parametrize(
    "marks, before, after",
    [
        ([], 64, 192),
        (["--from", "loaded", "--to", "menu#2"], 0, 128),
        (["--from", "menu#-2"], 128, 192),
    ],
)
def test_compares_two_marks(runs, marks, before, after):
    work, _ = runs
    assert changes(work.json("diff", *marks)["sites"]) == {("remember", before, after)}


def test_compares_two_runs_at_a_mark(runs):
    work, later = runs
    diff = work.json("diff", later, "--to", "loaded", "--limit", "1")
    assert diff["before"]["mark"] == diff["after"]["mark"] == "loaded#1"
    assert changes(diff["sites"]) == {("set_up", 1000, 5000)} and diff["sites_omitted"] == 3


@pytest.mark.parametrize("mark", ["lobby", "menu#4", "menu#0", "menu#"])
def test_an_unknown_mark_lists_the_known_ones(runs, mark):
    work, _ = runs
    assert '"menu" (3 times)' in work.track("diff", work.record, "--to", mark, status=2).stderr


@pytest.mark.parametrize("script, status, fixed", [("textures 1 die 15", 143, 0), ("", 0, 1)])
def test_only_a_run_that_could_show_a_leak_has_fixed_it(work, play, script, status, fixed):
    play("textures 1")
    diff = work.json("diff", play(script, "later.db", status))
    assert len(diff["fixed_findings"]) == fixed
    assert len(diff["unchecked_findings"]) == 1 - fixed


def test_pools_are_no_types(work, play):
    play("")
    diff = work.json("diff", play("bullets 3", "later.db"))
    assert [(row["pool"], row["total_count_change"]) for row in diff["pools"]] == [("bullets", 3)]
    assert [row["type"] for row in diff["types"]] == ["Pool"]


def test_references_are_listed_above_the_retain_function(work, reference_scenarios):
    work.run(reference_scenarios, "piles")
    rows = work.json("diff", "--from", "start")["sites"]
    assert {row["site"]["function"] for row in rows
            if row["space"] == "references" and row["site"]} == {"piles"}
