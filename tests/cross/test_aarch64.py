"""The aarch64 recorder and library run under qemu-user, and report to this machine's collector."""

import os

import pytest

from harness import BUILD, HEADERS, ROOT, TRACK, functions, wait_until
from oracle import assert_stacks_equal_oracles

LIBRARIES = BUILD / "aarch64" / "lib"
LINK = (*HEADERS, LIBRARIES / "libtrack.a")
COMPILER = "aarch64-linux-gnu-gcc"
LIBUNWIND = os.environ.get("AARCH64_LIBUNWIND")

# `track run` would load its own recorder into the emulator, so the collector is started apart.
EMULATE = """
    address=$("$1" collect -o run.db --scan off --pid $$ | tail -n 1) recorder=$2
    shift 2
    exec qemu-aarch64 -L /usr/aarch64-linux-gnu -E "TRACK_COLLECTOR=$address" \
        -E "LD_PRELOAD=$recorder" "$@"
"""


def emulate(work, source, *arguments, flags=(), preload="", **env):
    program = work.build(source, *LINK, *flags, compiler=COMPILER)
    preloaded = f"{LIBRARIES}/track/libtrack-recorder.so {preload}"
    command = ("sh", "-c", EMULATE, "sh", TRACK, preloaded)
    result = work.execute(*command, program, *arguments, env={"TRACK_CLOCK": "monotonic", **env})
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


@pytest.mark.skipif(not LIBUNWIND, reason="see scripts/aarch64-libunwind.sh")
@pytest.mark.parametrize("flags", ["-O0", "-O2", "-fomit-frame-pointer"])
def test_stacks_equal_libunwinds(work, flags):
    folders = f"{LIBUNWIND}/usr/lib/aarch64-linux-gnu:{LIBUNWIND}/lib/aarch64-linux-gnu"
    oracle = work.build(
        "recorder/oracle.c", "-shared", "-fPIC", f"-I{LIBUNWIND}/usr/include/aarch64-linux-gnu",
        f"-L{LIBUNWIND}/usr/lib/aarch64-linux-gnu", "-lunwind", compiler=COMPILER)
    emulate(work, "recorder/frames.c", flags=[flags], preload=oracle, ORACLE_OUTPUT="stacks",
            QEMU_SET_ENV=f"LD_LIBRARY_PATH={folders}")
    assert_stacks_equal_oracles(work)


def test_signed_return_addresses_give_the_same_stacks(work):
    def stacks(*flags):
        emulate(work, "recorder/frames.c", flags=flags)
        return sorted((functions(s["stack"]), s["total_count"]) for s in work.sites("descend"))

    plain = stacks()
    work.record.unlink()
    assert len(plain) > 200
    assert stacks("-mbranch-protection=standard") == plain
