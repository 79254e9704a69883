"""A program that fits its limits alone fits them when it is recorded, and nothing is missed."""

import resource

import pytest

SOURCE = "recorder/limits.c"
ONE_ARENA = {"MALLOC_ARENA_MAX": "1"}
PATHS = 1024


def locked_kib(result):
    return int(result.stdout.split()[1])


def assert_recorded_exactly(work, threads):
    assert work.report()["run"]["complete"]
    assert work.live("keep_one") == (threads, threads * 100)
    assert [site["total_count"] for site in work.sites("descend")] == [4 * threads] * PATHS


def test_a_hundred_threads_in_little_address_space(work, built):
    work.execute(built(SOURCE), "space", env=ONE_ARENA)
    work.run(built(SOURCE), "space", env=ONE_ARENA)
    assert_recorded_exactly(work, 100)


may_lock = pytest.mark.skipif(0 <= resource.getrlimit(resource.RLIMIT_MEMLOCK)[1] < 5 << 20,
                              reason="ulimit -l is too low for the program itself")


@may_lock
def test_mlockall_locks_what_it_would_alone(work, built):
    alone = locked_kib(work.execute(built(SOURCE), "lock", env=ONE_ARENA))
    recorded = locked_kib(work.run(built(SOURCE), "lock", env=ONE_ARENA))
    assert recorded == pytest.approx(alone, rel=0.05)
    assert_recorded_exactly(work, 16)


@may_lock
def test_mlockall_still_fails_where_it_would_alone(work, built):
    assert locked_kib(work.execute(built(SOURCE), "lock-too-much", status=1)) == 0
    assert locked_kib(work.run(built(SOURCE), "lock-too-much", status=1)) == 0


@pytest.mark.parametrize("ring", ["64KiB", "256KiB", "2MiB"])
def test_growing_buffers_lose_no_event_and_hide_no_leak(work, built, ring):
    work.run(built("recorder/growth.c"), flags=["--ring-size", ring])
    assert work.report()["run"]["complete"]
    assert [site["total_count"] for site in work.sites("descend")] == [1] * 500
    assert [(f["kind"], f["bytes"]) for f in work.findings()] == [("lost", 65536)]
