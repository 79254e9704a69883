"""The reachability scan: lost blocks, who holds the others, and when it cannot be trusted."""

import csv
import json
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import BUILD, LINK_SHARED, LINK_STATIC, PROGRAMS, TRACK, Workspace, line_of, wait_until

# `make bench ONLY=reachability` holds the same programs against valgrind itself.
with open(PROGRAMS / "scan" / "expected.tsv") as table:
    EXPECTED = list(csv.DictReader(table, delimiter="\t"))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Compiles a program of tests/programs/scan, once for each set of flags."""
    folder, programs = Workspace(tmp_path_factory.mktemp("scan")), {}

    def build(source, *flags):
        key = (source, *flags)
        if key not in programs:
            programs[key] = folder.build(f"scan/{source}", *flags, output=f"p{len(programs)}")
        return programs[key]

    return build


@pytest.fixture
def settings(built):
    return built("settings.c", *LINK_SHARED)


def lost(work, severity="error"):
    """A lost cycle of smart pointers has the kind ref-cycle."""
    return [f for f in work.findings(severity=severity) if f["signature"].startswith("lost:")]


def totals(findings):
    return sum(f["count"] for f in findings), sum(f["bytes"] for f in findings)


def holder(work, source, marker):
    line = line_of(f"scan/{source}", marker)
    (site,) = [s for s in work.sites() if s["site"] and s["site"]["line"] == line]
    return site["holder_description"]


def requires_scan(work):
    return work.track("gate", work.record, "--require", "lost", status=None)


@pytest.mark.parametrize("case", EXPECTED, ids=lambda case: case["scenario"])
def test_agrees_with_valgrind(work, built, case):
    work.run(built(case["program"], "-O0"), case["scenario"])
    assert totals(lost(work)) == (int(case["roots"]), int(case["bytes"]))


@pytest.mark.parametrize("library", ["jemalloc", "mimalloc", "tcmalloc_minimal"])
def test_another_allocators_memory_is_no_root(work, built, library):
    program = built("shapes.c", "-O0")
    for scenario, expected in [("freed_parent", 64), ("joined_threads", 1503), ("c_library", 0)]:
        work.run("env", f"LD_PRELOAD=lib{library}.so", program, scenario)
        assert totals(lost(work))[1] == expected, scenario


@pytest.mark.parametrize(
    "scenario, marker", [("cycle", "first of the cycle"), ("into_cycle", "/* handle */")]
)
def test_one_finding_at_the_root(work, built, scenario, marker):
    work.run(built("shapes.c", "-O0"), scenario)
    (finding,) = lost(work)
    assert finding["site"]["line"] == line_of("scan/shapes.c", marker)
    assert sum(part["bytes"] for part in finding["lost_blocks"]) == finding["bytes"]


def test_sites_say_who_holds_them(work, built, settings):
    work.run(settings, "fill_registry")
    assert holder(work, "settings.c", "the registry") == "the global registry"
    through = f"settings.c:{line_of('scan/settings.c', 'the registry')})"
    assert holder(work, "settings.c", "an entry").endswith(through)
    assert ("global", "registry") in [(s["holder_kind"], s["holder_name"]) for s in work.sites()]
    assert "the global registry" in work.track("sites", work.record).stdout
    assert requires_scan(work).returncode == 0

    work.run(built("shapes.c", "-O0"), "mapped")
    assert holder(work, "shapes.c", "in a mapping").startswith("a mapping made by mapped")
    work.run(built("shapes.c", "-O0"), "exits_inside")
    assert holder(work, "shapes.c", "on the stack") == "the main thread"


@pytest.mark.parametrize(
    "scenario, expected",
    [
        ("main_ends_first", (1, 21)),
        ("unjoined", (0, 0)),
        ("exit_on_fiber", (0, 0)),
        ("thread_on_fiber", (0, 0)),
        ("left_with_the_kernel", (1, 30)),
        ("exit_on_signal_stack", (0, 0)),
        ("odd_roots", (1, 7)),
        ("on_purpose", (1, 600)),
        ("pool", (0, 0)),
        ("slack", (0, 0)),
    ],
)
def test_roots_of_every_kind(work, settings, scenario, expected):
    work.run(settings, scenario, status=signal.SIGUSR1 if "signal" in scenario else 0)
    assert totals(lost(work)) == expected
    assert work.report()["run"]["complete"]


def test_lsan_calls_through_the_static_library(work, built):
    work.run(built("settings.c", *LINK_STATIC), "on_purpose")
    assert totals(lost(work)) == (1, 600)


def test_busy_threads_are_stopped_unharmed_and_outside_realloc(work, settings):
    work.run(settings, "busy_threads", flags=["--scan", "marks"])
    scans = work.sql(
        "SELECT doubt, (SELECT sum(bytes) FROM scan_loss WHERE scan = scan.id) FROM scan"
    )
    assert scans == [(None, 13)] * 6
    assert holder(work, "settings.c", "held by the poller").startswith("the thread poller")


def test_a_forked_child_answers_only_for_its_own_blocks(work, settings):
    work.run(settings, "forked")
    by_process = work.sql(
        "SELECT process, sum(bytes) FROM lost_by_site JOIN site ON site.id = site GROUP BY process"
    )
    assert by_process == [(1, 100), (2, 20)]


def test_the_child_of_a_large_parent_is_judged_or_said_not_to_be(work, settings):
    work.run(settings, "large_parent")
    assert totals(lost(work)) == (100, 100000)
    work.run(settings, "large_parent_of_many")
    assert "may have lost more" in " ".join(work.report()["run"]["notes"])


def test_scans_at_marks_say_when_a_block_was_first_lost(work, settings):
    work.run(settings, "marks")
    assert [f["first_lost_mark"] for f in lost(work)] == [None]

    work.run(settings, "marks", flags=["--scan", "marks"])
    (finding,) = lost(work)
    assert (finding["bytes"], finding["first_lost_mark"]) == (13, "menu")


def lost_at_marks(work):
    return work.sql(
        "SELECT mark, doubt, sum(bytes) FROM scan LEFT JOIN scan_loss ON scan = id"
        " WHERE NOT at_exit GROUP BY id"
    )


@pytest.mark.parametrize("scenario, cloned", [("marked", 1), ("marked_in_sandbox", 0)])
def test_a_large_program_goes_on_while_its_unseen_clone_is_read(work, built, scenario, cloned):
    result = work.run(built("large.c", *LINK_SHARED), scenario, flags=["--scan", "marks"])
    assert result.stdout == f"cloned {cloned}, closed 1, childless 1, signals 0\nleft over 0\n"
    assert lost_at_marks(work) == [("full", None, 13), ("emptied", None, 513)]


def test_a_hooked_cycle_is_scanned_like_any_other(work, built):
    flags = ["--scan", "marks", "--cycle-on", "enter_menu"]
    work.run(built("large.c", "-fno-ipa-cp", *LINK_SHARED), "unannotated", flags=flags)
    assert lost_at_marks(work) == [("enter_menu", None, 13)]


def test_a_mark_from_outside_is_scanned(work, settings):
    command = [TRACK, "run", "-o", work.record, "--scan", "marks", "--", settings, "await_input"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        assert run.stdout.readline() == b"ready\n"
        work.track("mark", work.record, "outside")
    (finding,) = lost(work)
    assert (finding["bytes"], finding["first_lost_mark"]) == (10, "outside")


@pytest.mark.parametrize(
    "flags, reason", [(["--scan", "off"], "scan was off"), (["--sample-heap", "64"], "sampled")]
)
def test_without_a_scan_nothing_is_claimed(work, built, flags, reason):
    work.run(built("shapes.c", "-O0"), "list", flags=flags)
    assert not lost(work) and work.report()["run"]["complete"]
    verdict = requires_scan(work)
    assert verdict.returncode == 3 and reason in verdict.stdout


def test_under_a_debugger_other_threads_make_it_a_warning(work, settings):
    debugger = ["gdb", "-batch", "-nx", "-readnever", "-ex", "run", "--args"]
    work.run(*debugger, settings, "one_more_thread")
    (finding,) = lost(work, "warning")
    assert finding["bytes"] == 14 and "debugger" in finding["doubt"]
    assert "in doubt" in work.report()["run"]["gaps"][0]


def test_as_an_ordinary_user(built):
    user = {"user": "nobody", "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as folder:
        work = Workspace(Path(folder))
        work.path.chmod(0o777)
        shutil.copytree(BUILD / "bin", work.path / "bin")
        shutil.copytree(BUILD / "lib" / "track", work.path / "lib" / "track")
        program = shutil.copy(built("settings.c", *LINK_STATIC), work.path)

        def report(scenario):
            work.execute("bin/track", "run", "-o", "run.db", "--", program, scenario, **user)
            return json.loads(
                work.execute("bin/track", "report", "run.db", "--format", "json", **user).stdout
            )

        assert totals(report("busy_threads")["findings"]) == (1, 13)
        paged_out = report("much_paged_out")
        assert totals(paged_out["findings"]) == (1, 15) and paged_out["run"]["complete"]
        assert "more shared memory" in report("too_much_paged_out")["run"]["gaps"][0]
        forbidden = report("not_dumpable")
        assert not forbidden["findings"] and "may not be read" in forbidden["run"]["gaps"][0]


def test_exit_does_not_wait_for_a_collector_that_died(work, settings):
    command = [TRACK, "run", "-o", work.record, "--", settings, "await_input"]
    pipes = {name: subprocess.PIPE for name in ("stdin", "stdout", "stderr")}
    with subprocess.Popen(command, text=True, **pipes) as run:
        assert run.stdout.readline() == "ready\n"
        children = Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()
        (collector,) = [c for c in children if "collector" in Path(f"/proc/{c}/comm").read_text()]
        os.kill(int(collector), signal.SIGSTOP)
        run.stdin.write("\n")
        run.stdin.flush()
        with pytest.raises(subprocess.TimeoutExpired):
            run.wait(0.1)
        os.kill(int(collector), signal.SIGKILL)
        assert "the collector died" in run.communicate(timeout=30)[1]


@pytest.mark.parametrize(
    "command",
    [
        ["lua5.4", "-e", "t = {} for i = 1, 1000 do t[i] = {i} end os.exit(true, false)"],
        ["sqlite3", ":memory:", "CREATE TABLE t (x); INSERT INTO t VALUES (1); SELECT * FROM t"],
        ["git", "init", "-q", "repository"],
    ],
    ids=lambda command: command[0],
)
def test_clean_programs_lose_nothing(work, command):
    work.run(*command)
    assert work.sql("SELECT count(*) FROM last_scans") != [(0,)]
    assert not lost(work)


@pytest.mark.parametrize("flags", [(), ("-no-pie",), ("-ljemalloc",)], ids=str)
def test_a_new_block_keeps_all_but_its_stale_pointers(work, built, flags):
    program = built("recycled.c", "-O0", *flags)
    alone = work.execute(program, "print_leftovers").stdout
    assert alone == "a literal\na name that stays 3 0 0.5\n1 0\n"
    assert work.run(program, "print_leftovers").stdout == alone
    assert totals(lost(work)) == (2, 300)
    work.run(program, "recycle_large")
    assert totals(lost(work))[0] >= 99  # the last may still lie on the stack


@pytest.mark.parametrize(
    "scenario, library, lost_bytes",
    [
        ("empty_arrays", "", 0),
        ("empty_arrays", "libjemalloc.so", 0),
        ("only_an_end_pointer", "", 8),
        ("packed_list", "", 0),
        ("packed_across_windows", "", 0),
        ("packed_into_the_middle", "", 50),
        ("whole_pages", "", 0),
        ("grown_in_place", "libjemalloc.so", 0),
        ("usable_size", "libmimalloc.so", 0),
        ("protected_pages", "", 0),
        ("paged_out", "", 0),
        ("private_name", "", 77),
    ],
)
def test_odd_pointers(work, built, scenario, library, lost_bytes):
    work.run("env", f"LD_PRELOAD={library}", built("odd_pointers.cpp"), scenario)
    assert totals(lost(work))[1] == lost_bytes
    assert work.report()["run"]["complete"]


def test_packed_pointers_into_a_heap_at_low_addresses(work, built):
    work.run(built("odd_pointers.cpp", "-no-pie"), "packed_list")
    assert not lost(work)


def test_private_allocators_are_switched_off_unless_the_user_chose(work, built):
    glib = work.execute("pkg-config", "--cflags", "--libs", "glib-2.0").stdout.split()
    program = built("slices.c", *glib, *LINK_SHARED)
    work.run("env", "-i", program)
    (finding,) = lost(work)
    assert (finding["site"]["line"], finding["count"]) == (line_of("scan/slices.c", "dropped"), 100)

    work.record.unlink()
    work.execute(program, env={"TRACK_OUTPUT": str(work.record)})
    wait_until(lambda: work.report()["run"]["complete"])
    assert totals(lost(work))[0] == 100

    shown = work.run("printenv", "G_SLICE", "PYTHONMALLOC", env={"G_SLICE": "debug-blocks"})
    assert shown.stdout == "debug-blocks\nmalloc\n"


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize(
    "scenario, severity, expected",
    [
        ("dropped_by_new", "error", [(1, 640)]),
        ("dropped_by_class", "warning", [(20, 640)]),
        # The end of a neighbour, such as a library, may be the start of one.
        ("dropped_mappings", "warning", [(n, n * 4096) for n in range(15, 21)]),
    ],
)
def test_dropped_pool_blocks_and_mappings(work, built, scenario, severity, expected, level):
    work.run(built("strays.cpp", level, *LINK_SHARED), scenario)
    (finding,) = work.report()["findings"]
    assert (finding["kind"], finding["severity"]) == ("lost", severity)
    assert finding["site"]["line"] == line_of("scan/strays.cpp", f"/* {scenario} */")
    assert totals([finding]) in expected


@pytest.mark.parametrize(
    "scenario, note",
    [
        ("kept_from_new", None),
        ("harmless_mappings", None),
        ("addressed_by_index", "20 pool blocks (640 B)"),
        ("dropped_break", "1 mapping (19.5 KiB)"),
    ],
)
def test_what_may_need_no_pointer_is_at_most_a_note(work, built, scenario, note):
    work.run(built("strays.cpp", "-O0", *LINK_SHARED), scenario)
    report = work.report()
    assert "lost" not in [f["kind"] for f in report["findings"]] and report["run"]["complete"]
    notes = [text for text in report["run"]["notes"] if "No pointer" in text]
    assert [note in text for text in notes] == [True] * bool(note), notes
