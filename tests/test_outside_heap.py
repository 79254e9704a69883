"""Mappings and threads that are lost or pile up."""

import signal

import pytest

from harness import line_of

SOURCE = "resident/outside.c"
ROUNDS, MIB = 30, 1 << 20


def only_finding(work, scenario):
    (finding,) = work.report()["findings"]
    assert finding["site"]["line"] == line_of(SOURCE, f"/* {scenario} */")
    return finding


@pytest.mark.parametrize(
    "scenario",
    ["lost_anonymous", "lost_files", "lost_with_guard", "lost_tails", "lost_after_remap"],
)
def test_lost_mappings(work, built, scenario):
    work.run(built(SOURCE), scenario)
    finding = only_finding(work, scenario)
    assert (finding["kind"], finding["severity"]) == ("lost", "warning")
    assert finding["unit"] == "mappings"
    # The end of a neighbour, such as a library, may be the start of one.
    assert ROUNDS - 5 <= finding["count"] <= ROUNDS
    assert finding["bytes"] == pytest.approx(finding["count"] * MIB, rel=0.01)


def test_a_lost_block_is_priced_with_its_mapping(work, built):
    work.run(built(SOURCE), "lost_with_holder")
    finding = only_finding(work, "lost_with_holder")
    assert (finding["kind"], finding["severity"], finding["count"]) == ("lost", "error", ROUNDS)
    assert (ROUNDS - 5) * MIB < finding["bytes"] <= ROUNDS * (MIB + 8)


def test_threads_that_are_never_joined_are_priced_with_their_stacks(work, built):
    work.run(built(SOURCE), "unjoined")
    finding = only_finding(work, "unjoined")
    assert (finding["kind"], finding["severity"], finding["unit"]) == ("lost", "warning", "threads")
    assert (finding["count"], finding["bytes"]) == (ROUNDS, ROUNDS * MIB)


@pytest.mark.parametrize(
    "scenario, unit", [("piled_files", "mappings"), ("piled_threads", "threads")]
)
def test_what_piles_up_with_each_cycle(work, built, scenario, unit):
    work.run(built(SOURCE), scenario)
    finding = only_finding(work, scenario)
    assert (finding["kind"], finding["severity"], finding["unit"]) == ("stair-step", "error", unit)
    assert finding["count"] == ROUNDS
    assert finding["bytes"] == pytest.approx(ROUNDS * MIB, rel=0.01)


@pytest.mark.parametrize(
    "scenario",
    ["sliding_window", "cleared_and_holed", "at_chosen_addresses", "mirrored", "running_at_exit"],
)
def test_correct_programs_are_quiet(work, built, scenario):
    work.run(built(SOURCE), scenario)
    report = work.report()
    assert report["findings"] == [] and report["run"]["complete"]
    assert not [note for note in report["run"]["notes"] if "No pointer" in note]


def test_every_way_to_release_a_thread_is_seen(work, built):
    work.run(built(SOURCE), "released_threads")
    assert work.report()["findings"] == []
    ((live, started),) = work.sql(
        "SELECT sum(live_count), sum(total_count) FROM sites WHERE space = 'thread'")
    assert live == 0 and started >= 5 * ROUNDS


def test_a_stopped_program_may_have_been_about_to_join(work, built):
    work.run(built(SOURCE), "stopped_before_joins", status=128 + signal.SIGTERM)
    assert only_finding(work, "unjoined")["severity"] == "note"


def test_files_and_threads_count_only_in_budgets_that_ask_for_them(work, built):
    work.run(built(SOURCE), "piled_files")
    policy = {"severity": {"stair-step": "note"}}
    for space, status in [({}, 0), ({"space": "mapping"}, 0), ({"space": "file"}, 1)]:
        work.gate(status=status, policy={**policy, "budgets": [{"peak_bytes": "8 MiB", **space}]})
