"""Stair-steps at lines that harmless callers share, and the storage of containers."""

import pytest

from harness import LINK_SHARED, ROOT, Workspace, functions, line_of

SOURCE = "stairs/shared_lines.c"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("shared_lines")).build(SOURCE, "-O0", *LINK_SHARED)


def problems(work, *command):
    output = work.run(*command).stdout
    return [f for f in work.report()["findings"] if f["severity"] != "note"], output


@pytest.mark.parametrize(
    "scenario, cycles, size",
    [("late", 30, 15 * 64), ("thin", 30, 30 * 64), ("start-up", 31, 30 * 160),
     ("doubling", 300, 4096 * 8)],
)
def test_it_is_an_error_at_its_own_line(work, program, scenario, cycles, size):
    (finding,), _ = problems(work, program, scenario, cycles)
    assert (finding["severity"], finding["site"]["line"]) == (
        "error", line_of(SOURCE, f"/* {scenario} */"))
    assert finding["bytes"] == pytest.approx(size, rel=0.05)


def test_a_table_that_stopped_doubling_is_innocent(work, program):
    assert problems(work, program, "bounded", 300)[0] == []


def test_the_line_that_finds_a_pool_empty_is_not_exact(work, program):
    (finding,), _ = problems(work, program, "recycled", 30)
    assert finding["confidence"] != "exact" and "pool" in finding["advice"]


def test_the_storage_of_a_container_follows_its_elements(work):
    containers = work.build(ROOT / "bench/workloads/stairs/containers.cpp", "-O1", *LINK_SHARED)
    for seed in 3, 4:
        findings, output = problems(work, containers, seed, 30)
        for truth, name in (line.split("\t") for line in output.splitlines()):
            is_named = any(f"{name}::add" in functions(f["stack"]) for f in findings)
            assert is_named == (truth == "leaks"), name
