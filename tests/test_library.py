"""The handle table, scopes, allocator hooks and cheaper levels, from a program to its report."""

import json

import pytest

from harness import LINK_SHARED, Workspace, line_of

SCENES = "library/scenes.c"
MANY = 20000


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("library")).build(SCENES, *LINK_SHARED)


def at(marker):
    return line_of(SCENES, f"/* {marker} */")


def errors(work, *arguments):
    return sorted((f["kind"], f["site"]["line"], f["count"]) for f in work.findings(*arguments))


@pytest.mark.parametrize("scene", ["clean", "pin", "fork", "hot-reload"])
def test_proper_use_gives_no_error(work, scenes, scene):
    work.run(scenes, scene)
    assert work.report()["run"]["complete"]
    assert errors(work) == work.findings(severity="warning") == []


def test_a_load_is_timed_until_it_is_ready(work, scenes):
    work.run(scenes, "clean")
    [(loading, resident)] = work.sql(
        "SELECT ready_ns - loaded_ns, unloaded_ns - loaded_ns FROM residency"
    )
    between = f"health.min_stuck_time={(loading + resident) / 2e6:.6f}ms"
    assert loading < resident and work.findings("--set", between, severity="warning") == []


@pytest.mark.parametrize(
    "scene, kind, marker, count",
    [
        ("leak", "unreleased", "leaked copy", 3),
        ("leak-pinned", "unreleased", "leaked while pinned", 1),
        ("lose-owner", "dead-owner", "bound to a freed owner", 1),
        ("use-early", "stale-use", "the early use", 1),
        ("cycle", "ref-cycle", "closes the cycle", 2),
        ("forget-to-unload", "lost", "never unloaded", 1),
        ("keep", "lost", "lost after the scope", 1),
    ],
)
def test_a_mistake_is_the_one_error_at_its_line(work, scenes, scene, kind, marker, count):
    work.run(scenes, scene)
    assert errors(work) == [(kind, at(marker), count)]
    assert work.findings()[0]["confidence"] == "exact"


def test_the_loaders_handle_is_not_counted_as_the_requests(work, scenes):
    work.run(scenes, "leak-first")
    (finding,) = work.findings()
    assert finding["message"].startswith("1 reference taken here was never released")
    assert finding["release_site"] is None


@pytest.mark.parametrize(
    "scene, kind, take, release, mistake",
    [
        ("release-twice", "over-release", "take before two releases", "first release",
         "second release"),
        ("use-late", "stale-use", "take before the late use", "release before the late use",
         "the late use"),
    ],
)
def test_a_stale_handle_shows_three_stacks(work, scenes, scene, kind, take, release, mistake):
    work.run(scenes, scene)
    assert errors(work) == [(kind, at(mistake), 1)]
    assert work.findings()[0]["release_site"]["line"] == at(release)
    text = work.track("report", work.record).stdout
    assert all(f"scenes.c:{at(marker)}" in text for marker in (take, release, mistake))


def test_what_a_load_requests_on_any_thread_is_its_child(work, scenes):
    work.run(scenes, "load-in-turn")
    family = "SELECT c.key, p.key FROM object c JOIN object p ON p.id = c.parent ORDER BY 1"
    assert work.sql(family) == [("slow", "level"), ("texture", "slow")]
    assert errors(work) == []


def test_an_outer_tag_covers_blocks_and_objects_of_inner_ones(work, scenes):
    work.run(scenes, "tag")
    lines = {at("lost in music"), at("leaked in audio"), at("lost untagged")}
    assert {line for _, line, _ in errors(work)} == lines
    policy = work.path / "policy.json"
    policy.write_text(json.dumps({"suppressions": [{"tag": "audio", "reason": "a test"}]}))
    assert errors(work, "--policy", policy) == [("lost", at("lost untagged"), 1)]


def test_allocator_hooks_count_once(work, scenes):
    work.run(scenes, "hooks")
    assert work.live("use_hooks") == (3, 700)


def test_pool_blocks_are_not_added_to_their_arena(work, scenes):
    work.run(scenes, "pool")
    budget = {"budgets": [{"peak_bytes": 1_100_000}]}
    (work.path / "policy.json").write_text(json.dumps(budget))
    work.track("gate", work.record, "--policy", "policy.json")
    assert sorted(site["total_count"] for site in work.sites("fill_pool")) == [1, 1000]


def test_caller_only_keeps_exact_counts_and_one_frame(work, scenes):
    work.run(scenes, "leak-many", flags=["--caller-only"])
    assert errors(work) == [("unreleased", at("half are leaked"), MANY // 2)]
    assert [frame["function"] for frame in work.findings()[0]["stack"]] == ["leak_many"]
    assert "Only callers" in work.track("report", work.record).stdout


def test_a_sample_finds_the_leak_and_its_figures_are_called_estimates(work, scenes):
    work.run(scenes, "leak-many", flags=["--sample-objects", "10%", "--sample-heap", "1KiB"])
    (finding,) = [f for f in work.report()["findings"] if f["kind"] == "unreleased"]
    assert finding["site"]["line"] == at("half are leaked")
    assert finding["count"] == pytest.approx(MANY / 2 / 10, rel=0.25)
    assert work.live("leak_many") == pytest.approx((MANY, MANY * 100), rel=0.25)
    for command in ("report", "sites"):
        assert "estimate" in work.track(command, work.record).stdout


@pytest.mark.parametrize("compiler, level", [("g++", "-O0"), ("clang++", "-O2")])
def test_an_intrusive_pointer_becomes_exact(work, compiler, level):
    source = "library/intrusive.cpp"
    work.run(work.build(source, level, *LINK_SHARED, compiler=compiler))
    assert errors(work) == [("unreleased", line_of(source, "the leaked copy"), 1)]
    assert work.findings()[0]["confidence"] == "exact"
