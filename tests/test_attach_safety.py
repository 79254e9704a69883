"""track attach harms no process, and leaves one that it refuses untouched."""

import os
import shutil
import signal

import pytest

from attaching import (Running, attach_briefly, attached, can_attach, kill_collectors, needs_root,
                       weather_storm)
from harness import BUILD, TIMEOUT, Workspace, wait_until

pytestmark = can_attach

NOBODY = {"user": 65534, "group": 65534, "extra_groups": []}


@pytest.fixture
def waits(built):
    return built("attach/waits.c", "-g")


@pytest.fixture
def sandbox(built):
    return built("attach/sandbox.c", "-g")


def test_a_storm_goes_on_unchanged(work):
    """STORM="1000 200" gives other numbers of attaches and kills."""
    attaches, kills = map(int, os.environ.get("STORM", "4 6").split())
    weather_storm(work, work.build("attach/storm.c"), attaches, kills, seed=attaches)


def test_a_borrowed_thread_gets_all_its_state_back(work):
    if " avx " not in open("/proc/cpuinfo").read():
        pytest.skip("the program needs AVX")
    (work.path / "stop").write_bytes(b"\0")
    with Running(work, work.build("attach/spin.c", "-lm"), prompt="ready") as program:
        attach_briefly(work, program)
        with open(work.path / "stop", "r+b") as stop:
            stop.write(b"\1")
        assert program.finish() == "nothing changed\n"


@pytest.mark.parametrize("call", ["read", "poll", "select", "epoll", "sigwait"])
def test_a_wait_goes_on_until_its_event(work, waits, call):
    with Running(work, waits, call, prompt="ready") as program:
        program.await_sleep()
        attach_briefly(work, program)
        if call == "sigwait":
            program.send_signal(signal.SIGUSR2)
        else:
            print(file=program.stdin, flush=True)
        assert program.stdout.readline() == "woken\n" and program.finish() == ""


@pytest.mark.parametrize("call", ["read", "nanosleep", "sigsuspend", "semaphore"])
def test_a_signal_still_ends_a_wait(work, waits, call):
    with Running(work, waits, call, prompt="ready") as program:
        program.await_sleep()
        attach_briefly(work, program)
        program.await_sleep()
        program.send_signal(signal.SIGUSR1)
        assert program.stdout.readline() == "EINTR\n" and program.finish() == ""


@pytest.mark.parametrize("call", ["write", "writev"])
def test_a_blocked_write_is_not_cut_short(work, waits, call):
    with Running(work, waits, call, prompt="ready") as program:
        program.await_sleep()
        attach_briefly(work, program)
        assert program.finish() == "\0" * (1 << 20) + "woken\n"


def test_the_code_is_as_before_once_track_has_left(work, sandbox):
    def code_of_c_library():
        (line,) = [line for line in program.proc("maps").splitlines()
                   if "r-xp" in line and "/libc.so" in line]
        start, end = (int(word, 16) for word in line.split()[0].split("-"))
        with open(f"/proc/{program.pid}/mem", "rb") as memory:
            memory.seek(start)
            return memory.read(end - start - 4096)  # the unused end of the last page may differ

    with Running(work, sandbox) as program:
        program.order("before")
        before, files = code_of_c_library(), os.listdir(f"/proc/{program.pid}/fd")
        with attached(work, program, status=125) as track:
            assert code_of_c_library() != before
            kill_collectors(work)
            track.wait(TIMEOUT)
        assert "the process runs on" in track.said and program.order("on") == "on"
        attach_briefly(work, program)
        assert code_of_c_library() == before and os.listdir(f"/proc/{program.pid}/fd") == files


def assert_refused(work, program, *words, track=None, **options):
    program.order("before")
    maps = program.proc("maps")
    command = ["attach", program.pid, "-o", work.path / "refused.db", "--for", "1ms"]
    said = (work.execute(*track, *command, status=125, **options) if track
            else work.track(*command, status=125)).stderr
    assert all(word in said for word in words), said
    assert not list(work.path.glob("refused*"))
    assert program.proc("maps") == maps and program.order("after") == "after"


@pytest.mark.parametrize("pid, words", [("4194305", "no such process"), ("nginx", "not a pid")])
def test_no_such_process(work, pid, words):
    assert words in work.track("attach", pid, status=125).stderr
    assert not list(work.path.iterdir())


def test_a_static_program_is_refused(work, built):
    with Running(work, built("attach/sandbox.c", "-static")) as program:
        assert_refused(work, program, "statically linked", "link it dynamically")


@pytest.mark.parametrize("condition", ["strict", "deadly"])
def test_a_filter_that_would_kill_is_refused(work, sandbox, condition):
    with Running(work, sandbox, condition) as program:
        assert_refused(work, program, "seccomp", "kill it", "without")


@needs_root
def test_a_harmless_filter_is_no_obstacle(work, sandbox):
    if "Seccomp:\t0" not in open("/proc/self/status").read():
        pytest.skip("filters cannot be read from inside one")
    with Running(work, sandbox, "harmless") as program:
        program.order("before")
        attach_briefly(work, program)
        assert program.order("after") == "after"


def test_a_traced_process_is_refused(work, sandbox):
    with Running(work, sandbox, "traced") as program:
        assert_refused(work, program, "already traced", f"pid {os.getpid()}")


def test_a_stopped_process_stays_stopped(work, sandbox):
    with Running(work, sandbox) as program:
        program.order("before")
        program.send_signal(signal.SIGSTOP)
        wait_until(lambda: "State:\tT" in program.proc("status"))
        assert "kill -CONT" in attach_briefly(work, program, status=125).stderr
        assert "State:\tT" in program.proc("status")


def test_a_second_track_is_refused(work, sandbox):
    with Running(work, sandbox) as program:
        program.order("before")
        with attached(work, program):
            assert_refused(work, program, "already being recorded")


def test_a_process_of_track_run_is_refused(work, sandbox):
    with work.start(sandbox) as run:
        print("ready", file=run.stdin, flush=True)
        run.stdout.readline()
        work.track("mark", work.record, "begun")
        ((pid,),) = work.sql("SELECT pid FROM processes")
        assert "track mark --scan" in work.track("attach", pid, status=125).stderr
        assert run.communicate("after\n")[0] == "after\n" and run.returncode == 0


def test_a_refusal_keeps_the_older_record(work, sandbox):
    work.run("true")
    before = work.record.read_bytes()
    with Running(work, sandbox, "strict") as program:
        program.order("before")
        attach_briefly(work, program, status=125)
    assert work.record.read_bytes() == before


@pytest.fixture
def public(public_folder, sandbox):
    """A folder in which any user can run track and the program."""
    shutil.copytree(BUILD / "bin", public_folder / "bin")
    shutil.copytree(BUILD / "lib" / "track", public_folder / "lib" / "track")
    shutil.copy(sandbox, public_folder)
    return Workspace(public_folder)


@needs_root
def test_another_users_process_is_refused(public):
    with Running(public, "./sandbox") as program:
        assert_refused(public, program, "another user", "sudo", track=["bin/track"], **NOBODY)


@needs_root
def test_yama_is_named(public):
    """A private mount stands in for Yama's setting, and the program itself forbids tracing."""
    script = ("mount -t tmpfs none /proc/sys/kernel && mkdir /proc/sys/kernel/yama && "
              "echo 1 > /proc/sys/kernel/yama/ptrace_scope && "
              'exec setpriv --reuid 65534 --regid 65534 --clear-groups "$@"')
    mocked = ["unshare", "-m", "sh", "-c", script, "sh"]
    if public.execute(*mocked, "true", status=None).returncode:
        pytest.skip("there are no mount namespaces")
    with Running(public, "./sandbox", "private", **NOBODY) as program:
        assert_refused(public, program, "Yama", "ptrace_scope=0", track=[*mocked, "bin/track"])
