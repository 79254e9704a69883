"""Kinds of program that must run unharmed and be counted exactly."""

import os
import shutil
import subprocess

import pytest

from harness import LINK_STATIC, TRACK, line_of

LEAK_BYTES = 1000


def check_leaks(work, *command, leaks=1, **options):
    result = work.run(*command, **options)
    assert result.stdout.endswith("done\n")
    assert work.live("leak") == (leaks, leaks * LEAK_BYTES)
    report = work.report()
    assert report["run"]["gaps"] == []
    assert {f["kind"] for f in report["findings"] if f["severity"] == "error"} <= {"lost"}
    return report


def check_incomplete(work, reason):
    run = work.report()["run"]
    assert not run["complete"]
    assert any(reason in gap for gap in run["gaps"]), run["gaps"]


@pytest.mark.parametrize(
    "way",
    ["vfork", "vfork_from_new_thread", "spawn", "system", "popen_unawaited", "raw_fork", "daemon"],
)
def test_child_is_followed(work, built, way):
    check_leaks(work, built("kinds/processes.c"), f"by_{way}")
    assert work.sql("SELECT count(*) FROM processes WHERE parent IS NULL") == [(1,)]


def test_a_child_keeps_a_parent_that_ends_while_it_is_loaded(work, built):
    work.run(built("kinds/processes.c"), "gone_after_popen")
    assert work.sql("SELECT parent FROM processes ORDER BY id") == [(None,), (1,)]
    assert work.sql("SELECT count(DISTINCT pid) > 1 FROM processes") == [(1,)]


def test_thousands_of_children_of_busy_threads(work, built):
    check_leaks(work, built("kinds/processes.c"), "fork_storm", 2000, leaks=2000)
    assert work.sql("SELECT count(*) FROM processes WHERE ending = '_exit'") == [(2000,)]


def test_shell_script(work, built):
    script = work.path / "start"
    script.write_text('#!/bin/sh\n"$1" leak | cat\n("$1" leak &)\nexec env -i "$1" leak\n')
    script.chmod(0o755)
    check_leaks(work, script, built("kinds/processes.c"), leaks=3)


def test_program_sees_no_child_thread_or_descriptor(work, built):
    check_leaks(work, built("kinds/processes.c"), "alone")


@pytest.mark.parametrize(
    "way, status, words",
    [
        ("immediate_exit", 3, "status 3, skipping its exit handlers"),
        ("system_call", 4, "status 4, skipping its exit handlers"),
        ("abort", 134, "signal 6"),
        ("fault", 139, "signal 11"),
        ("kill", 137, "signal 9"),
    ],
)
def test_sudden_death_loses_no_event_and_blames_nothing_alive(work, built, way, status, words):
    work.run(built("kinds/processes.c"), f"end_by_{way}", status=status)
    assert work.live("leak") == (1, LEAK_BYTES)
    assert work.sql("SELECT key, reference_count FROM objects") == [("grass.png", 1)]
    is_scanned = way not in ("system_call", "kill")
    assert [f["kind"] for f in work.findings()] == ["lost"] * is_scanned
    assert work.report()["run"]["complete"] == is_scanned
    assert words in work.track("report", work.record).stdout


@pytest.mark.parametrize("fate, signal", [("killed", 9), ("forgotten", 6)])
def test_death_of_a_child_is_learned(work, built, fate, signal):
    work.run(built("kinds/processes.c"), f"child_is_{fate}")
    assert work.live("leak") == (1, LEAK_BYTES)
    assert work.report()["run"]["complete"] == (signal != 9)
    assert work.sql("SELECT ending, status FROM processes") == [("exit", 0), ("signal", signal)]


def test_child_that_is_killed_while_it_loads_is_no_gap(work, built):
    check_leaks(work, built("kinds/processes.c"), "children_are_killed_young", leaks=0)


def test_exit_on_a_fiber_that_ends_in_rubbish(work, built):
    check_leaks(work, built("kinds/fibers.c"), "exit_on_fiber")


@pytest.mark.parametrize(
    "scenario, leaks",
    [
        ("crowd", 200),
        ("turns", 1),
        ("key_destructors", 4),
        ("cancellation_pending", 1),
        ("smallest_stack", 1),
        ("main_thread_exits", 1),
        ("exit_while_busy", 1),
        ("no_descriptors_left", 1),
        ("handler_inside_hook", 1),
        ("deep_recursion", 1),
    ],
)
def test_threads(work, built, scenario, leaks):
    flags = ("--ring-size", "16KiB")
    check_leaks(work, built("kinds/threads.c"), scenario, leaks=leaks, flags=flags)


ALLOCATORS = ["", "libjemalloc.so.2", "libmimalloc.so.2", "libtcmalloc_minimal.so.4"]


@pytest.mark.parametrize("allocator", ALLOCATORS)
def test_every_new_and_delete(work, built, allocator):
    program = built("kinds/language.cpp")
    check_leaks(work, "env", f"LD_PRELOAD={allocator}", program, "operators", leaks=0)
    assert work.live("keep_each_new") == (8, 255)
    assert work.live("use_each_delete") == (0, 0)
    assert sum(site["total_count"] for site in work.sites("use_each_delete")) == 12


@pytest.mark.parametrize("allocator", ALLOCATORS[1:])
def test_other_allocators_under_threads(work, built, allocator):
    program = built("kinds/threads.c")
    check_leaks(work, "env", f"LD_PRELOAD={allocator}", program, "crowd", leaks=200)
    assert work.sql("SELECT count(*) FROM sites WHERE space = 'mapping'") == [(0,)]


@pytest.mark.parametrize(
    "scenario, leaks", [("out_of_memory", 2), ("destructors", 2), ("code_without_tables", 1)]
)
def test_cxx_and_generated_code(work, built, scenario, leaks):
    check_leaks(work, built("kinds/language.cpp"), scenario, leaks=leaks)


PLUGIN_HOST = ("kinds/plugin.c", "-Wl,--enable-new-dtags,-rpath,$ORIGIN/plugins")


@pytest.mark.parametrize(
    "scenario, source",
    [
        ("runpath", "plugin.c"),
        ("deep_binding", "plugin.c"),
        ("deleted_after_use", "plugin.c"),
        ("runpath", "own_new.cpp"),
    ],
)
def test_plugin(work, built, scenario, source):
    (work.path / "plugins").mkdir()
    work.build(f"kinds/{source}", "-DPLUGIN", "-fPIC", "-shared", output="plugins/libplugin.so")
    check_leaks(work, shutil.copy(built(*PLUGIN_HOST), work.path), scenario, leaks=3)


def test_block_that_is_allocated_during_a_fork_holds_the_childs(work):
    library = work.build("kinds/early.c", "-fPIC", "-shared", output="libearly.so")
    work.execute("cc", library, "-o", "host")
    work.run("./host", "child_fills_node")
    assert work.findings() == []


def test_library_in_a_namespace_of_its_own(work, built):
    work.run(built(*PLUGIN_HOST), "own_namespace")
    check_incomplete(work, "dlmopen")


def test_mappings(work, built):
    work.run(built("kinds/blocks.c"), "mappings")
    pages = (2 + 5 + 64) * os.sysconf("SC_PAGESIZE")
    query = "SELECT sum(live_count), sum(live_bytes) FROM sites WHERE space = 'mapping'"
    assert work.sql(query) == [(2, pages)]


def test_double_free_names_both_frees(work, built):
    work.run(built("kinds/blocks.c"), "double_free", status=134)
    (finding,) = work.findings()
    assert finding["kind"] == "over-release"
    assert finding["site"]["line"] == line_of("kinds/blocks.c", "SECOND FREE")
    assert finding["release_site"]["line"] == line_of("kinds/blocks.c", "FIRST FREE")


def test_double_free_of_an_inherited_block(work, built):
    work.run(built("kinds/blocks.c"), "double_free_in_child")
    (finding,) = work.findings()
    assert finding["kind"] == "over-release"
    assert finding["site"]["line"] == line_of("kinds/blocks.c", "SECOND IN CHILD")
    assert finding["release_site"]["line"] == line_of("kinds/blocks.c", "FIRST IN CHILD")


def test_failed_realloc_of_an_inherited_block(work, built):
    work.run(built("kinds/blocks.c"), "failed_realloc_in_child")
    work.gate(status=0)


def test_invalid_free_that_kills(work, built):
    work.run(built("kinds/blocks.c"), "invalid_free", status=134)
    (finding,) = work.findings()
    assert finding["site"]["line"] == line_of("kinds/blocks.c", "INVALID FREE")


@pytest.mark.parametrize(
    "compiler, sanitizer", [("gcc", "address"), ("clang", "address"), ("gcc", "leak")]
)
def test_sanitized_program_keeps_its_annotations(work, compiler, sanitizer):
    flags = (f"-fsanitize={sanitizer}", *LINK_STATIC)
    program = work.build("kinds/processes.c", *flags, compiler=compiler)
    work.run(program, "end_by_immediate_exit", status=3, env={"LSAN_OPTIONS": "detect_leaks=0"})
    assert work.sql("SELECT key FROM objects") == [("grass.png",)]
    check_incomplete(work, "sanitizer")


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="needs a 32-bit sibling")
def test_32_bit_program(work):
    (work.path / "exit.s").write_text(".globl _start\n_start: mov $1,%eax; mov $7,%ebx; int $128\n")
    work.execute("cc", "-m32", "-nostdlib", "-static", "exit.s", "-o", "old")
    if subprocess.run([work.path / "old"]).returncode != 7:
        pytest.skip("this kernel runs no 32-bit programs")
    work.run("sh", "-c", "./old", status=7)
    check_incomplete(work, "32-bit")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_setuid_program(work, built):
    program = shutil.copy(built("kinds/blocks.c"), work.path / "privileged")
    os.chown(program, 65534, 65534)
    os.chmod(program, 0o4755)
    assert work.run(program, "leak").stdout == "done\n"
    check_incomplete(work, "setuid")


def test_started_through_the_dynamic_loader(work, built):
    program = built("kinds/blocks.c")
    loader = work.execute("ldd", program).stdout.split()[-2]
    check_leaks(work, loader, program, "leak")


def test_under_gdb(work, built):
    gdb = ("gdb", "-nx", "-batch", "-ex", "break leak", "-ex", "run", "-ex", "continue", "--args")
    result = work.run(*gdb, built("kinds/blocks.c"), "leak", env={"DEBUGINFOD_URLS": ""})
    assert "Breakpoint 1" in result.stdout and "exited normally" in result.stdout
    assert work.live("leak") == (1, LEAK_BYTES)


def test_run_inside_a_run(work, built):
    work.run("true")
    inner = (TRACK, "run", "-o", work.record, "--", built("kinds/blocks.c"), "leak")
    work.track("run", "-o", "outer.db", "--", *inner, env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert work.live("leak") == (1, LEAK_BYTES)
