"""Stair-steps, with cycle marks and without, and the thinning of a long run."""

import json

import pytest

from harness import LINK_SHARED, Workspace, line_of

SOURCE = "stairs/growth.c"


@pytest.fixture(scope="module")
def growth(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("stairs")).build(SOURCE, *LINK_SHARED)


def only_finding(work, *arguments):
    (finding,) = work.report(*arguments)["findings"]
    return finding


def write_policy(work, **policy):
    path = work.path / "policy.json"
    path.write_text(json.dumps(policy))
    return "--policy", path


@pytest.mark.parametrize(
    "scenario, marker, count, unit, size",
    [
        ("steady", "steady", 30, "blocks", 3000),
        ("late", "late", 15, "blocks", 1500),
        ("busy", "busy", 9, "blocks", 288),
        ("one_old_free", "old free", 29, "blocks", 2900),
        ("backlog", "backlog", 30, "blocks", 3000),
        ("thin", "thin", 30, "blocks", 3000),
        ("hopping_vector", "resize", 1, "blocks", 1920),
        ("record", "record", 30, "blocks", 30 * (16 + 7 + 1000)),
        ("beside_warm_up", "beside warm-up", 30, "blocks", 3000),
        ("anonymous_among_many", "anonymous", 30, "references", 0),
        ("mapping", "mapping", 30, "mappings", 30 * 4096),
        ("pool_blocks", "pool", 30, "blocks", 30),
        ("texture", "texture", 30, "objects", 30 * (64 + 2**20)),
        ("references", "take", 30, "references", 0),
        ("anonymous", "anonymous", 30, "references", 0),
        ("kept_by_holder", "remember", 30, "objects", 30 * 4),
        ("kept_anonymously", "remember", 30, "objects", 30 * 4),
    ],
)
def test_one_cause_gives_one_error(work, growth, scenario, marker, count, unit, size):
    work.run(growth, scenario, 30, "marks")
    finding = only_finding(work)
    assert (finding["kind"], finding["severity"]) == ("stair-step", "error")
    assert finding["site"]["line"] == line_of(SOURCE, f"/* {marker} */")
    assert (finding["count"], finding["unit"], finding["bytes"]) == (count, unit, size)


def test_gives_the_pace_and_the_beginning(work, growth):
    work.run(growth, "late", 30, "marks")
    finding = only_finding(work)
    figures = finding["growth"]
    assert (figures["first_cycle"], figures["count_per_cycle"]) == (16, 1)
    assert (figures["bytes_per_cycle"], figures["cycle_name"]) == (100, "menu")
    assert '1 block (100 B) more kept after each "menu" cycle, since cycle 16' in finding["message"]


def test_an_object_brings_its_parts_and_its_holder(work, growth):
    work.run(growth, "texture", 8, "marks")
    finding = only_finding(work)
    assert finding["growth"]["gpu_bytes_per_cycle"] == 2**20
    parts = sorted(part["unit"] for part in finding["grows_with_it"])
    assert parts == ["blocks", "references", "references"]
    assert finding["held_by"] == [{"kind": "global", "name": "registry", "count": 8, "path": []}]
    assert "registry" in work.track("stairs", work.record).stdout


def test_the_scan_names_the_holder_and_what_is_pinned(work, growth):
    work.run(growth, "nested", 10, "marks", "untidy")
    (finding,) = [f for f in work.findings() if f["kind"] == "stair-step"]
    assert finding["site"]["line"] == line_of(SOURCE, "/* entry */")
    assert (finding["held_by"][0]["name"], finding["bytes"]) == ("blocks", 160 + 2055)


def test_a_doubling_vector_is_a_warning(work, growth):
    work.run(growth, "doubling_vector", 30, "marks")
    finding = only_finding(work)
    assert (finding["severity"], finding["growth"]["shape"]) == ("warning", "doubling")


@pytest.mark.parametrize("clock", ["marks", "frames", "nothing"])
def test_caches_pools_and_levels_are_innocent(work, growth, clock):
    work.run(growth, "innocent", 40, clock)
    assert work.report()["findings"] == []


def test_the_young_blocks_of_many_stacks_are_no_leak(work, growth):
    work.run(growth, "thin_but_freed", 30, "marks")
    assert work.report()["findings"] == []


@pytest.mark.parametrize("scenario", ["load", "fill"])
def test_building_something_up_once_is_no_growth(work, growth, scenario):
    work.run(growth, scenario, 1, "nothing")
    assert work.report()["findings"] == []


def test_a_program_with_phases_may_accumulate(work, growth):
    work.run(growth, "phases", 200, "nothing")
    assert work.report()["findings"] == []
    work.run(growth, "phases", 200, "frames")
    assert only_finding(work)["kind"] == "stair-step"


def test_loading_a_locale_is_no_growth(work):
    work.run("sleep", "0", env={"LC_ALL": "C.UTF-8"})
    assert work.json("stairs")["findings"] == []


@pytest.mark.parametrize(
    "scenario, marker, clock",
    [
        ("steady", "steady", "nothing"),
        ("fitted_vector", "resize", "nothing"),
        ("busy", "busy", "frames"),
        ("texture", "texture", "nothing"),
        ("references", "take", "frames"),
    ],
)
def test_without_marks_growth_is_a_warning(work, growth, scenario, marker, clock):
    work.run(growth, scenario, 150, clock)
    finding = only_finding(work)
    assert (finding["kind"], finding["severity"]) == ("stair-step", "warning")
    assert finding["site"]["line"] == line_of(SOURCE, f"/* {marker} */")


def test_a_large_process_leaves_out_stacks_whose_blocks_live_long(work, growth):
    work.run(growth, "crowded", 60, "nothing")
    assert work.sql("SELECT left_out FROM window_set")[0][0] > 256
    assert work.report()["findings"][0]["site"]["line"] == line_of(SOURCE, "/* steady */")


def test_a_few_lucky_stacks_among_many_are_no_warning(work, growth):
    work.run(growth, "crowded", 30, "marks")
    assert only_finding(work)["site"]["line"] == line_of(SOURCE, "/* steady */")


def test_counts_what_came_after_the_last_window(work, growth):
    work.run(growth, "steady", 151, "frames")
    finding = only_finding(work)
    assert (finding["count"], finding["bytes"]) == (151, 15100)


def test_too_few_cycles_are_said_and_can_be_required(work, growth):
    work.run(growth, "steady", 6, "marks")
    assert only_finding(work)["severity"] == "warning"
    assert 'only 6 cycles of "menu"; 8 of one name' in work.json("stairs")["limitation"]
    work.track("gate", work.record, status=0)
    work.track("gate", work.record, *write_policy(work, require=["stair-step"]), status=3)


def test_growth_is_evidence_for_an_earlier_kind(work, growth):
    work.run(growth, "references", 12, "marks", "untidy")
    finding = only_finding(work)
    assert finding["kind"] == "unreleased"
    assert finding["related"][0]["growth"]["count_per_cycle"] == 1


def test_a_cache_is_excused_within_its_bound(work, growth):
    work.run(growth, "steady", 12, "marks")
    for bound, status in ((1200, 0), (1199, 1)):
        policy = write_policy(work, caches=[{"function": "steady", "max_bytes": bound}])
        work.track("gate", work.record, *policy, status=status)


def test_says_when_a_budget_is_reached(work, growth):
    work.run(growth, "mapping", 10, "marks")
    (budget,) = work.json("stairs", "--budget", "400KiB")["forecasts"]
    assert (budget["space"], budget["cycles_left"]) == ("mapping", 90)


def test_a_thinned_run_keeps_exact_counts_and_its_leak(work, growth):
    work.run(growth, "texture", 1024, "marks", flags=["--history", "2000"])
    assert work.sql("SELECT count(*) FROM thinned_snapshot")[0][0] > 500
    report = work.report()
    assert report["run"]["complete"] and "thinned" in json.dumps(report["run"])
    (finding,) = report["findings"]
    assert (finding["severity"], finding["count"]) == ("error", 1024)
    assert finding["growth"]["count_per_cycle"] == 1
    types = work.json("diff", "--from", "menu#64", "--to", "menu#512")["types"]
    assert {row["live_count_change"] for row in types} == {448}
    refusal = work.track("diff", work.record, "--from", "menu#3", status=2)
    assert "were thinned" in refusal.stderr
