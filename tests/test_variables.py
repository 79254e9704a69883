"""Stacks are unwound from outside, to name the variables of threads and the place of a crash."""

import re
import signal
import subprocess
from pathlib import Path

import pytest

from harness import LINK_STATIC, TRACK, Workspace, functions, line_of, wait_until

BUILDS = [(compiler, level) for compiler in ("gcc", "clang") for level in ("-O0", "-O2")]
CRASHES = "variables/crashes.c"


def roots(work, moment="mark"):
    """At the last such moment: the type and retained bytes of each (variable, function)."""
    rows = work.sql(
        """SELECT f.name, f.function, g.type, f.retained_bytes
           FROM heap_field f JOIN heap_group g ON g.snapshot = f.snapshot AND g.field = f.id
           WHERE f.holder IS NULL AND f.root IN ('local', 'global')
             AND f.snapshot = (SELECT max(id) FROM heap_snapshot WHERE moment = ?)""",
        moment,
    )
    return {(name, function): (type_name, size) for name, function, type_name, size in rows}


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("libraries"))
    return [
        work.build("variables/library.c", "-shared", "-fPIC", f"-DCACHE={name}_cache", output=name)
        for name in ("linked", "plugin")
    ]


@pytest.fixture(scope="module", params=BUILDS, ids="".join)
def program(request, tmp_path_factory, libraries):
    compiler, level = request.param
    work = Workspace(tmp_path_factory.mktemp("locals"))
    return work.build("variables/locals.c", level, libraries[0], compiler=compiler,
                      output=compiler + level)


def at_checkpoint(work, *command):
    work.run(*command, flags=["--cycle-on", "checkpoint"])
    return roots(work)


def test_locals_of_every_frame_are_roots(work, program):
    found = at_checkpoint(work, program, "frames")
    assert found["game", "main"] == ("game", 224)
    assert found["given", "nested"][1] == found["inner", "inlined"][1] == 112
    assert found["split", "nested"] == ("pair", 224)
    assert work.sql(
        """SELECT sum(count) FROM heap_group WHERE type = 'level'
           AND snapshot = (SELECT id FROM heap_snapshot WHERE moment = 'mark')"""
    ) == [(6,)]


def test_locals_at_an_annotated_mark_and_at_exit(work, libraries):
    program = work.build("variables/locals.c", "-DANNOTATED", libraries[0], *LINK_STATIC)
    work.run(program, "frames")
    assert {("game", "main"), ("inner", "inlined")} <= set(roots(work))
    assert roots(work, "exit") == {("game", "main"): ("game", 224)}


def test_a_local_that_is_not_set_yet_is_no_root(work, program):
    assert set(at_checkpoint(work, program, "garbage")) == {("game", "main")}


def test_a_local_of_a_fiber_whose_stack_is_a_block(work, program):
    assert at_checkpoint(work, program, "fiber")["parked", "on_fiber"][0] == "game"


def is_asleep(pid):
    tasks = Path(f"/proc/{pid}/task").iterdir()
    return all(") S " in (task / "stat").read_text() for task in tasks)


@pytest.mark.parametrize("scan", ["exit", "marks"])
def test_variables_of_other_threads(work, program, libraries, scan):
    command = [TRACK, "run", "-o", work.record, "--cycle-on", "checkpoint", "--scan", scan, "--",
               program, "threads", libraries[1]]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        pid = int(run.stdout.readline())
        wait_until(lambda: is_asleep(pid))
        run.communicate()
    found = roots(work)
    assert found["own_cache", None][1] == 224
    assert found["linked_cache", None][1] == 50 and ("plugin_cache", None) in found
    # A thread that is not stopped does not show its frame pointer, which code at -O0 needs.
    if scan == "marks" or program.name.endswith("-O2"):
        assert found["job", "work"] == ("game", 224)


@pytest.mark.parametrize("compiler, level", BUILDS)
def test_objects_in_main(work, compiler, level):
    compiler = {"gcc": "g++", "clang": "clang++"}[compiler]
    found = at_checkpoint(work, work.build("variables/engine.cpp", level, compiler=compiler))
    assert "unique_ptr<Engine" in found["engine", "main"][0]
    names = {name for name, function in found if function}
    assert names == {"title", "engine", "shared", "engines"}


def ending(work, program, way, number):
    work.run(program, way, status=number and 128 + number)
    (only,) = work.report()["run"]["endings"]
    return only


@pytest.mark.parametrize("way, marker, number", [
    ("by_write", "the write", signal.SIGSEGV),
    ("by_null_call", "the call", signal.SIGSEGV),
    ("by_abort", "the abort", signal.SIGABRT),
    ("by_smashed_stack", "after the damage", signal.SIGSEGV),
])
def test_the_place_of_a_crash(work, built, way, marker, number):
    end = ending(work, built(CRASHES, "-O1"), way, number)
    line = line_of(CRASHES, marker)
    assert (end["site"]["function"], end["site"]["line"]) == (way, line)
    assert ("main" in functions(end["stack"])) == (way != "by_smashed_stack")
    assert re.search(rf"killed by signal {number:d} .* in {way} \(\S*crashes.c:{line}\)",
                     " ".join(work.track("report", work.record).stdout.split()))


def test_the_stack_of_a_crash_goes_on_through_the_programs_handler(work, built):
    stack = ending(work, built(CRASHES, "-O1"), "by_handler", signal.SIGSEGV)["stack"]
    lines = {frame["function"]: frame["line"] for frame in stack}
    assert "raise_again" in lines and lines["by_write"] == line_of(CRASHES, "the write")


def test_a_crash_without_debug_information(work, built):
    end = ending(work, built(CRASHES, "-O1", "-g0", "-no-pie"), "by_write", signal.SIGSEGV)
    assert functions(end["stack"])[:2] == ["by_write", "main"]


def test_an_exit_has_no_stack(work, built):
    end = ending(work, built(CRASHES, "-O1"), "by_exit", 0)
    assert end["site"] is None and end["stack"] is None


def test_libunwind_stands_in_for_nothing(work):
    """It exports backtrace and _Unwind_*, and the loader takes the first that it finds."""
    loaded = work.execute("ldd", TRACK).stdout
    assert max(loaded.index("libc.so"), loaded.index("libgcc_s.so")) < loaded.index("libunwind.so")
