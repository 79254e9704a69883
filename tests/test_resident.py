"""The resident size and its parts, in each view and in budgets; and fragmentation."""

import re

import pytest

from harness import LiveRun, line_of, wait_until

SOURCE = "resident/parts.c"
MIB = 1 << 20
PARTS = {"heap": 16, "free": 6, "mappings": 12, "stacks": 2, "files": 8, "rest": 3}
# On a slow machine these programs last long enough for their survivors to look like growth.
WITHOUT_GROWTH = ("--set", "stairs.min_windows=1000")
JEMALLOC = {"LD_PRELOAD": "libjemalloc.so.2"}


def about(mib, within=1):
    return pytest.approx(mib * MIB, abs=within * MIB)


def record_every_part(work, built, **options):
    """Gives the resident size as the program itself saw it."""
    (work.path / "data").write_bytes(bytes(8 * MIB))
    shown = work.run(built(SOURCE), "every_part", **options).stdout
    return int(re.search(r"^Rss: +(\d+) kB", shown, re.M)[1]) << 10


@pytest.mark.parametrize("options", [{}, {"flags": ["--scan", "off"]}, {"env": JEMALLOC}])
def test_the_parts_add_up_to_the_kernels_count(work, built, options):
    kernels = record_every_part(work, built, **options)
    last = work.report()["run"]["resident"]["last"]
    assert sum(last[part] for part in PARTS) == last["bytes"]
    assert last["bytes"] + last["recorder"] == about(kernels / MIB)
    # Modules count as files, and jemalloc has its bookkeeping. Huge pages would add up to 2 MiB.
    for part, mib in PARTS.items():
        most = mib + (7 if part == "files" else 3)
        assert (mib - 0.5) * MIB < last[part] < most * MIB, part


def test_the_views_explain_it(work, built):
    record_every_part(work, built)
    assert re.search(r"Resident memory peaked at [\d.]+ MiB: live heap [\d.]+ MiB, .*mappings 1",
                     work.track("report", work.record).stdout)
    assert "Resident memory" in work.track("report", work.record, "--format", "svg").stdout
    rows = work.json("diff", "--from", "before", "--to", "end")["resident"]
    changes = {row["part"]: row["bytes_change"] for row in rows}
    assert changes["mappings"] == about(12, within=2.5)
    assert changes.pop("all") == sum(changes.values())


def test_a_budget_sees_a_peak_between_measurements(work, built):
    work.run(built(SOURCE), "brief_peak")
    for limit, status in [({"peak_bytes": "30 MiB"}, 1), ({"peak_bytes": "40 MiB"}, 0),
                          ({"final_bytes": "8 MiB"}, 0), ({"final_bytes": "8 KiB"}, 1)]:
        work.gate(policy={"budgets": [{"space": "resident", **limit}]}, status=status)


@pytest.mark.parametrize("more", ['"peak_count": 5', '"peak_bytes": 5, "tag": "ui"'])
def test_a_resident_budget_is_for_the_bytes_of_a_whole_process(work, built, more):
    work.run(built(SOURCE), "brief_peak")
    (work.path / "policy.json").write_text(f'{{"budgets": [{{"space": "resident", {more}}}]}}')
    refused = work.track("gate", work.record, "--policy", "policy.json", status=2)
    assert "for a whole process" in refused.stderr


def is_recorded(work, query):
    return work.record.exists() and work.sql(query) != []


def test_growth_without_events_is_seen_as_it_happens(work, built):
    with LiveRun(work, built(SOURCE), "touches_on_request") as run:
        for step in (1, 2):
            run.order("touch")
            wait_until(lambda: is_recorded(
                work, f"SELECT 1 FROM resident WHERE mappings >= {step * 16 * MIB}"))
        run.finish()
    shown = work.track("watch", work.record).stdout
    assert re.search(r"resident 3[\d.]+ MiB .*: mappings 3", shown)


@pytest.mark.parametrize(
    "scenario, options", [("holes", {}), ("holes", {"env": JEMALLOC}), ("holes_in_child", {})]
)
def test_fragmentation(work, built, scenario, options):
    work.run(built(SOURCE), scenario, **options)
    (finding,) = work.report(*WITHOUT_GROWTH)["findings"]
    assert (finding["kind"], finding["severity"]) == ("fragmentation", "warning")
    assert finding["site"]["line"] == line_of(SOURCE, "/* holes */")
    assert (finding["count"], finding["bytes"]) == (250, about(47, within=5))
    work.gate(status=0)


def test_the_lines_are_ranked_by_what_their_survivors_pin(work, built):
    work.run(built(SOURCE), "two_kinds_of_survivor")
    (finding,) = work.report(*WITHOUT_GROWTH)["findings"]
    assert [(row["site"]["line"], row["pinned_bytes"]) for row in finding["survivors"]] == [
        (line_of(SOURCE, "/* often */"), about(36)), (line_of(SOURCE, "/* seldom */"), about(12))]


@pytest.mark.parametrize("scenario", ["trimmed", "inherited_heap", "torn_down"])
def test_what_is_no_fragmentation(work, built, scenario):
    work.run(built(SOURCE), scenario)
    assert work.report(*WITHOUT_GROWTH, "--set", "fragmentation.min_time=1h")["findings"] == []


@pytest.mark.parametrize("reuses", [False, True])
def test_free_space_that_lasts_is_reported_unless_it_is_used_again(work, built, reuses):
    with LiveRun(work, built(SOURCE), "idle_after_peak") as run:
        run.order("wait")
        wait_until(lambda: is_recorded(work, "SELECT 1 FROM fragmentation"))
        run.order(*["fill"] * reuses)
        run.finish()
    findings = work.report(*WITHOUT_GROWTH, "--set", "fragmentation.min_time=1ms",
                           "--set", "fragmentation.min_span=0")["findings"]
    lines = [f["site"]["line"] for f in findings if f["kind"] == "fragmentation"]
    assert lines == ([] if reuses else [line_of(SOURCE, "/* on top */")])
