"""The aarch64 recorder and library run under qemu-user, and report to this machine's collector."""

import pytest

from harness import BUILD, HEADERS, ROOT, TRACK, wait_until

LIBRARIES = BUILD / "aarch64" / "lib"
LINK = (*HEADERS, LIBRARIES / "libtrack.a")

# `track run` would load its own recorder into the emulator, so the collector is started apart.
EMULATE = """
    address=$("$1" collect -o run.db --scan off --pid $$ | tail -n 1) recorder=$2
    shift 2
    exec qemu-aarch64 -L /usr/aarch64-linux-gnu -E "TRACK_COLLECTOR=$address" \
        -E "LD_PRELOAD=$recorder" "$@"
"""


def emulate(work, source, *arguments):
    program = work.build(source, *LINK, compiler="aarch64-linux-gnu-gcc")
    command = ("sh", "-c", EMULATE, "sh", TRACK, LIBRARIES / "track/libtrack-recorder.so")
    result = work.execute(*command, program, *arguments, env={"TRACK_CLOCK": "monotonic"})
    wait_until(lambda: work.track("report", work.record, status=None).returncode == 0)
    wait_until(lambda: "the run is still in progress" not in work.report()["run"]["gaps"])
    assert work.report()["run"]["gaps"] == []
    return result.stdout


@pytest.mark.parametrize(
    "case, function, blocks, size",
    [
        ("alloc_family", "leak_each_kind", 8, 307232),
        ("close_all_fds", "leak_after_close", 6, 6186),
        ("fork_threads", "leak_per_process", 21, 21189),
        ("loader_lock", "leak_beside_loader", 5, 5905),
        ("short_threads", "leak_in_thread", 20, 23020),
        ("signal_handlers", "leak_in_handler", 3, 3183),
        ("small_fibers", "leak_in_fiber", 8, 8504),
    ],
)
def test_case(work, case, function, blocks, size):
    assert emulate(work, f"cases/{case}.c") == "done\n"
    assert work.live(function) == (blocks, size)


def test_leaked_reference_is_blamed(work):
    emulate(work, ROOT / "examples/refcount.c")
    (finding,) = work.findings()
    assert (finding["kind"], finding["count"]) == ("dead-owner", 119)
    assert finding["site"]["file"].endswith("refcount.c")


def test_handoffs_between_threads(work):
    _, kept = map(int, emulate(work, ROOT / "bench/workloads/handoff.c", 3, 3000).split())
    assert work.sql("SELECT count(*), sum(reference_count) FROM objects") == [(kept, kept)]
    assert work.sql("SELECT * FROM misuse") == []
