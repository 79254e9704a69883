"""track churn, track frames and their findings, on small programs that waste and that do not."""

import pytest

from harness import LINK_SHARED, Workspace, line_of, wait_until

KIB = 1024


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("churn"))
    names = ["assets", "loads", "frames"]
    return {name: work.build(f"churn/{name}.c", *LINK_SHARED) for name in names}


def only_finding(work, program, kind, marker, severity="warning"):
    (finding,) = work.report()["findings"]
    assert (finding["kind"], finding["severity"]) == (kind, severity)
    assert finding["site"]["line"] == line_of(f"churn/{program}.c", f"/* {marker} */")
    return finding


@pytest.mark.parametrize("program, scenario, kind, marker, count", [
    ("assets", "icon-for-long", "reload-churn", "icon reload", 1999),
    ("assets", "thrash", "reload-churn", "thrash", 1080),
    ("assets", "stampede", "acquire-storm", "spawn", 2000),
    ("assets", "redraw", "acquire-storm", "redraw", 100),
    ("assets", "copies", "duplicate-load", "copies", 3),
    ("assets", "teardown", "load-health", "teardown", 1),
    ("frames", "heap", "burst", "heap burst", 486),
    ("frames", "caller", "burst", "caller", 3 * 486),
    ("frames", "huge", "burst", "huge", 1),
    ("frames", "clones", "burst", "clones", 486),
    ("frames", "clones-among-sparks", "burst", "clones", 486),
    ("frames", "clones-after-a-cycle", "burst", "clones", 486),
    ("frames", "mass-unload", "burst", "mass unload", 300),
])
def test_one_cause_gives_one_finding(work, programs, program, scenario, kind, marker, count):
    work.run(programs[program], scenario)
    assert only_finding(work, program, kind, marker)["count"] == count


@pytest.mark.parametrize("program, scenario", [
    *[("assets", name) for name in
      ["visits", "unmarked-visits", "no-frames", "crowds", "instances", "arenas", "hot-reload"]],
    *[("frames", name) for name in ["loading", "beside-a-cycle", "stream", "every-other-frame"]],
])
def test_innocent_programs_give_no_finding(work, programs, program, scenario):
    work.run(programs[program], scenario)
    assert work.report()["findings"] == []


def test_churn_comes_with_its_cures(work, programs):
    work.run(programs["assets"], "icon")
    finding = only_finding(work, "assets", "reload-churn", "icon reload")
    assert (finding["count"], finding["bytes"]) == (39, 39 * 4 * KIB)
    assert finding["release_site"]["line"] == line_of("churn/assets.c", "/* icon release */")
    saved = {"saved_reloads": 39, "saved_bytes": 39 * 4 * KIB, "added_peak_bytes": 4 * KIB}
    assert finding["linger"] == {**saved, "frames": 4}
    assert finding["pin"] == {**saved, "keys": ["ui/icon.png"]}
    assert "ui/icon.png" in work.track("churn", work.record).stdout
    assert work.json("churn", "--set", "churn.max_gap_frames=2")["findings"] == []


def test_a_storm_counts_the_takes_of_one_asset(work, programs):
    work.run(programs["assets"], "storm")
    finding = only_finding(work, "assets", "acquire-storm", "storm")
    assert (finding["count"], finding["takes_in_frame"]) == (247, 247 * 17)


def test_an_outlandish_count_is_a_note(work, programs):
    work.run(programs["assets"], "horde")
    assert only_finding(work, "assets", "acquire-storm", "spawn", "note")["count"] == 12000
    (row,) = work.json("churn")["processes"][0]["most_referenced"]
    assert (row["key"], row["references"]) == ("goblin.mesh", 12000)


def test_copies_that_a_leak_leaves_behind_belong_to_it(work, programs):
    work.run(programs["assets"], "leaked-copies")
    finding = only_finding(work, "assets", "unreleased", "leak", "error")
    assert "duplicate-load" in [related["kind"] for related in finding["related"]]


def test_spellings_of_one_asset_are_duplicates(work, programs):
    work.run(programs["assets"], "spellings")
    found = [(f["kind"], f["site"]["line"], f["count"], f["bytes"])
             for f in work.report()["findings"]]
    assert found == [
        ("duplicate-load", line_of("churn/assets.c", "/* spelling */"), 3, 128 * KIB),
        ("duplicate-load", line_of("churn/assets.c", "/* no extension */"), 2, 8 * KIB),
    ]


@pytest.mark.parametrize("scenario, marker, problem, count", [
    ("failed", "failed", "failed", 6),
    ("failed-part", "missing part", "failed", 1),
    ("stuck", "stuck", "stuck", 1),
    ("ended-at-exit", "ended at exit", "stuck", 1),
    ("early", "early", "before-dependency", 1),
    ("in-unload", "in unload", "in-teardown", 1),
    ("unused-prefetch", "unused", "unused-prefetch", 1),
    ("idle", "idle", "idle", 1),
])
def test_load_health(work, programs, scenario, marker, problem, count):
    work.run(programs["loads"], scenario)
    finding = only_finding(work, "loads", "load-health", marker)
    assert (finding["problem"], finding["count"]) == (problem, count)


def test_a_mass_unload_does_not_hide_an_overlap(work, programs):
    work.run(programs["frames"], "overlap-then-mass-unload")
    assert sorted(f["kind"] for f in work.report()["findings"]) == ["burst", "scene-overlap"]


def test_healthy_loads_show_their_states_and_missed_prefetches(work, programs):
    work.run(programs["loads"], "healthy")
    churn = work.json("churn")
    assert churn["findings"] == []
    (process,) = churn["processes"]
    reading = [(s["loads"], s["longest_key"])
               for s in process["states"] if s["state"] == "reading"]
    assert reading == [(2, "slow.png")]
    assert [(m["key"], m["loads"]) for m in process["missed_prefetches"]] == [("slow.png", 2)]


def test_frames_give_rates_the_worst_frame_and_the_peak(work, programs):
    work.run(programs["frames"], "heap")
    (process,) = work.json("frames")["processes"]
    line = line_of("churn/frames.c", "/* heap burst */")
    rates = {row["measure"]: row for row in process["per_frame"]}
    assert process["frames"] == 60
    assert (rates["allocations"]["median"], rates["allocations"]["most"]) == (10, 496)
    worst = process["worst_frames"][0]
    assert (worst["frame"], worst["count"], worst["site"]["line"]) == (30, 486, line)
    assert process["heap_peak"]["frame"] == 30
    assert process["heap_peak"]["sites"][0]["bytes"] == 48600


def test_single_samples_of_the_heap_are_no_burst(work, programs):
    work.run(programs["frames"], "stream", flags=["--sample-heap", "8 KiB"])
    assert work.report()["findings"] == []


def test_a_pool_gets_a_suggested_size(work, programs):
    work.run(programs["frames"], "pool")
    assert only_finding(work, "frames", "burst", "pool burst")["count"] == 400
    (pool,) = work.json("frames")["processes"][0]["pools"]
    assert (pool["pool"], pool["peak_count"], pool["peak_frame"]) == ("bullets", 400, 20)
    assert (pool["suggested_count"], pool["growing"]) == (500, False)


def test_scene_overlap(work, programs):
    work.run(programs["frames"], "overlap")
    finding = only_finding(work, "frames", "scene-overlap", "new scene")
    assert (finding["count"], finding["old_count"]) == (120, 150)
    assert finding["release_site"]["line"] == line_of("churn/frames.c", "/* old scene */")
    peak = work.json("frames")["processes"][0]["object_peak"]
    assert peak["asset_bytes"] == peak["bytes"] == (270 * 64 + 3) * KIB


def test_suppressed_waste_and_omitted_rows_are_accounted_for(work, programs):
    work.run(programs["assets"], "thrash")
    policy = work.path / "policy.json"
    policy.write_text('{"suppressions": [{"kind": "reload-churn", "reason": "known"}]}')
    churn = work.json("churn", "--policy", policy, "--limit", "1")
    assert (churn["findings"], len(churn["suppressed"])) == ([], 1)
    (whole,) = work.json("churn", "--limit", "0")["processes"]
    assert churn["processes"][0]["reloaded_omitted"] == len(whole["reloaded"]) - 1 > 0


def test_a_run_in_progress_is_not_called_clean(work, live_town):
    live_town.order("r")
    wait_until(lambda: work.track("frames", work.record, status=None).returncode == 0)
    for command in ("churn", "frames"):
        assert "In the part that was recorded" in work.track(command, work.record).stdout


def test_an_impossible_size_counts_as_unknown(work, play):
    play("meshes -1 sound -1")
    assert [row["bytes"] for row in work.findings()] == [0]
    assert work.sql("SELECT max(abs(bytes) + abs(gpu_bytes)) FROM asset") == [(0,)]
