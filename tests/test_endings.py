"""However a process ends, its lost blocks are found or the verdict says that it was missed."""

import json
import os
import re
import resource
import shutil
import signal

import pytest

from harness import TRACK, line_of

SOURCE = "scan/endings.c"
LOSS = [("lost", line_of(SOURCE, "the loss"), 1024)]


@pytest.fixture
def endings(built):
    return built(SOURCE, "-Wl,-z,now")


def found(verdict):
    findings = [f for f in verdict["findings"] if f["severity"] != "note"]
    return [(f["kind"], f["site"]["line"], f["bytes"]) for f in findings]


def gate(work, *words, status, **options):
    work.track("gate", "-o", "verdict.json", *words, status=status, **options)
    return json.loads((work.path / "verdict.json").read_text())


@pytest.mark.parametrize(
    "scenario",
    """by_exit by_c_exit by_quick_exit by_exec by_exec_of_array by_abort by_assert by_handled_abort
    by_crash by_crash_in_thread by_crash_in_malloc by_reported_crash by_crash_handled_once
    by_overflow by_closed_pipe by_daemon""".split(),
)
def test_the_loss_is_found_and_the_ending_stays(work, endings, scenario):
    alone = work.execute(endings, scenario, status=None)
    status = alone.returncode if alone.returncode >= 0 else 128 - alone.returncode
    assert work.run(endings, scenario, status=status).stdout == alone.stdout
    verdict = work.gate("--ignore-status", status=1)
    assert found(verdict) == LOSS and verdict["run"]["complete"]

    work.run(endings, scenario, status=status, env={"CLEAN": "1"})
    assert not found(work.gate("--ignore-status", "--require", "lost", status=0))


@pytest.mark.parametrize(
    "scenario, number",
    [
        ("waiting", signal.SIGTERM),
        ("waiting", signal.SIGINT),
        ("waiting", signal.SIGHUP),
        ("waiting", signal.SIGRTMIN),
        ("waiting_with_mask", signal.SIGTERM),
        ("in_realloc", signal.SIGTERM),
    ],
)
def test_a_signal_from_outside(work, endings, scenario, number):
    run = work.start("env", "--default-signal", endings, scenario, prompt="ready")
    run.send_signal(number)
    run.communicate()
    assert run.returncode == 128 + number
    verdict = work.gate("--ignore-status", status=1)
    assert found(verdict) == LOSS and verdict["run"]["complete"]


def test_the_program_sees_only_its_own_actions(work, endings):
    alone = work.execute(endings, "print_actions").stdout
    assert work.run(endings, "print_actions").stdout == alone


def test_a_core_file_shows_the_crash_itself(work, endings):
    def allow_core():
        resource.setrlimit(resource.RLIMIT_CORE, (resource.getrlimit(resource.RLIMIT_CORE)[1],) * 2)

    work.run(endings, "by_crash", status=128 + signal.SIGSEGV, preexec_fn=allow_core)
    cores = list(work.path.glob("core*"))
    if not cores:
        pytest.skip("this system keeps core files elsewhere, or not at all")
    questions = ("-ex", "bt 1", "-ex", "p $_siginfo.si_code")
    answers = work.execute("gdb", "-batch", "-nx", *questions, endings, cores[0]).stdout
    assert re.search(r"#0 .*crash_here", answers) and "$1 = 1\n" in answers  # SEGV_MAPERR


@pytest.mark.parametrize(
    "scenario",
    ["by_raw_exit", "by_kill", "by_kill_after_failed_exec", "by_kill_after_abort_signal"],
)
def test_a_process_that_was_missed_is_named(work, endings, scenario):
    command = ("--", "sh", "-c", f"{endings} {scenario} | cat")
    verdict = gate(work, "--require", "lost", *command, status=3, env={"CLEAN": "1"})
    (gap,) = verdict["run"]["gaps"]
    assert gap.startswith(f"{endings} was not scanned")
    assert {check["kind"] for check in verdict["checks"]} == {"record", "lost"}
    gate(work, "--scan", "off", *command, status=0)


def test_a_program_that_was_started_behind_our_back_is_a_gap(work, endings):
    verdict = gate(work, "--", endings, "with_raw_exec", status=3, env={"CLEAN": "1"})
    (gap,) = verdict["run"]["gaps"]
    assert gap.startswith(f"a process of {endings} made a raw system call")


def test_children_that_only_exec_are_not_scanned(work, endings):
    work.run(endings, "with_commands")
    assert work.sql("SELECT count(*) FROM process WHERE forked") == [(3,)]
    assert not work.sql("SELECT 1 FROM scan JOIN process ON process.id = process WHERE forked")
    assert work.report()["run"]["complete"]


@pytest.mark.parametrize("env, status", [({}, 1), ({"CLEAN": "1"}, 0)])
def test_wait_judges_a_daemon_as_it_is_and_leaves_it_running(work, endings, env, status):
    script = f"{endings} left_running | cat"
    result = work.run("sh", "-c", script, flags=["--wait", "10ms"], env=env)
    daemon = int(result.stdout)
    os.kill(daemon, signal.SIGTERM)
    verdict = work.gate(status=status)
    assert found(verdict) == LOSS * status and verdict["run"]["complete"]
    assert "still running" in " ".join(work.report()["run"]["notes"])


def test_a_session_bus_that_a_library_started_is_not_waited_for(work, endings):
    shutil.copy(endings, work.path / "dbus-launch")
    script = f"./dbus-launch left_running --autolaunch=1 | cat; (sleep 1; {endings} by_exit) &"
    os.kill(int(work.run("sh", "-c", script).stdout.split()[0]), signal.SIGTERM)
    verdict = work.gate(status=1)
    assert found(verdict) == LOSS and verdict["run"]["complete"]
    assert "left to the desktop" in " ".join(verdict["run"]["notes"])


def test_a_gate_inside_the_run_answers_for_its_own_program(work, endings):
    inner = (TRACK, "gate", "--", endings, "by_exit")
    assert not found(gate(work, "--", *inner, status=0, env={"CLEAN": "1"}))
    verdict = gate(work, "--", *inner, status=1)
    assert [c["kind"] for c in verdict["checks"] if c["outcome"] == "fail"] == ["command"]

    verdict = gate(work, "--", TRACK, "run", "--", endings, "by_exit", status=3)
    assert verdict["run"]["gaps"][0].startswith(f"{endings} was not recorded")
