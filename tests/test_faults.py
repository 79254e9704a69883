"""When the collector, the disk or the shared memory fails, the program is unharmed."""

import os
import resource
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest

from harness import BUILD, TIMEOUT, TRACK, wait_until

NOBODY = 65534


def collector_of(run):
    children = Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()
    names = {Path(f"/proc/{pid}/comm").read_text(): int(pid) for pid in children}
    return names["track-collector\n"]


def has_stopped_working(run):
    """Whether the program waits for room in its ring, or has ended. Nothing else makes it sleep."""
    for pid in Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split():
        with suppress(FileNotFoundError, ProcessLookupError):
            if Path(f"/proc/{pid}/comm").read_text() == "puppet\n":
                return "nanosleep" in Path(f"/proc/{pid}/wchan").read_text()
    return True


def go_on(run, status):
    output, errors = run.communicate("\n", timeout=TIMEOUT)
    assert (output, run.returncode) == ("done\n", status), errors
    return errors


def allocations(work, function):
    return sum(site["total_count"] for site in work.sites(function))


def test_collector_is_killed(work, built):
    run = work.start(built("kinds/puppet.c"), "two_phases", prompt="between")
    wait_until(lambda: work.live("leak") == (1, 1000))
    os.kill(collector_of(run), signal.SIGKILL)
    assert "collector died" in go_on(run, 125)
    assert work.live("leak") == (1, 1000)
    assert not work.report()["run"]["complete"]
    assert sorted(path.name for path in work.path.iterdir()) == ["run.db"]
    work.gate(status=3)


def test_track_itself_is_killed(work, built):
    run = work.start(built("kinds/puppet.c"), "two_phases", prompt="between")
    run.kill()
    go_on(run, -signal.SIGKILL)
    wait_until(lambda: work.report()["run"]["complete"])
    assert work.live("leak") == (2, 2000)


def test_exit_of_a_child_commits_no_half_of_its_parent(work, built):
    run = work.start(built("kinds/puppet.c"), "large_child", prompt="reaped")
    wait_until(lambda: work.sql("SELECT * FROM snapshot WHERE kind = 'mark'"))
    assert not work.sql("SELECT * FROM site_change WHERE site NOT IN (SELECT id FROM site)")
    go_on(run, 0)


@pytest.mark.parametrize("ring", ["16KiB", "2MiB"])
def test_collector_is_stopped_for_a_while(work, built, ring):
    flags = ("--ring-size", ring)
    run = work.start(built("kinds/puppet.c"), "two_phases", prompt="between", flags=flags)
    collector = collector_of(run)
    os.kill(collector, signal.SIGSTOP)
    run.stdin.write("\n")
    run.stdin.flush()
    wait_until(lambda: has_stopped_working(run))
    os.kill(collector, signal.SIGCONT)
    go_on(run, 0)
    assert allocations(work, "churn") == 200000
    assert work.report()["run"]["complete"]


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize("target", ["events", "ring", "header"])
def test_program_scribbles(work, built, target, seed):
    run = work.start(built("kinds/puppet.c"), f"scribble_on_{target}", seed, prompt="ready")
    collector = collector_of(run)
    os.kill(collector, signal.SIGSTOP)
    run.stdin.write("\n")
    run.stdin.flush()
    assert run.stdout.readline() == "scribbled\n"
    os.kill(collector, signal.SIGCONT)
    assert "shared memory" in go_on(run, 0)
    work.gate(status=3)


def limit_files(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_record_outgrows_its_room(work, built):
    program = built("kinds/puppet.c")
    result = work.run(program, "many_marks", status=125, preexec_fn=limit_files(1 << 20))
    assert result.stdout == "done\n"
    assert "run.db" in result.stderr
    assert not work.report()["run"]["complete"]


def with_small_mount(work, folder, size, *command, status):
    if work.execute("unshare", "-rm", "mount", "-t", "tmpfs", "none", ".", status=None).returncode:
        pytest.skip("cannot mount here")
    script = f'mount -t tmpfs -o size={size} none "$0" && "$@"'
    return work.execute("unshare", "-rm", "sh", "-c", script, folder, *command, status=status)


def test_disk_fills(work, built):
    (work.path / "disk").mkdir()
    command = (TRACK, "run", "-o", "disk/run.db", "--", built("kinds/puppet.c"), "many_marks")
    result = with_small_mount(work, "disk", "1m", *command, status=125)
    assert result.stdout == "done\n"
    assert "disk is full" in result.stderr


def test_dev_shm_is_tiny(work, built):
    command = (TRACK, "run", "-o", work.record, "--", built("kinds/threads.c"), "crowd")
    with_small_mount(work, "/dev/shm", "4k", *command, status=0)
    assert work.live("leak") == (200, 200000)


def test_output_cannot_be_written(work):
    result = work.track("run", "-o", "no/such/run.db", "--", "touch", "ran", status=125)
    assert "no/such/run.db: No such file or directory" in result.stderr
    assert list(work.path.iterdir()) == []


def test_two_runs_name_one_output(work, built):
    first = work.start(built("kinds/puppet.c"), "two_phases", prompt="between")
    assert "another run" in work.run("true", status=125).stderr
    go_on(first, 0)
    assert work.live("leak") == (2, 2000)


@pytest.mark.parametrize("command, status", [("no-such-command", 127), ("/etc/passwd", 126)])
def test_failed_start_leaves_the_old_record(work, command, status):
    work.run("true")
    old = work.record.read_bytes()
    assert command in work.run(command, status=status).stderr
    assert work.record.read_bytes() == old
    assert list(work.path.iterdir()) == [work.record]


def test_other_files_are_never_overwritten(work):
    work.record.write_text("my thesis")
    assert "not a libtrack record" in work.run("true", status=125).stderr
    assert work.record.read_text() == "my thesis"


@pytest.mark.skipif(os.geteuid() != 0, reason="the other tests already run without root")
def test_user_who_is_not_root(work, built, public_folder):
    prefix = public_folder / "with a space"
    for part in ("bin", "lib"):
        shutil.copytree(BUILD / part, prefix / part)
    program = shutil.copy(built("kinds/processes.c"), public_folder)
    work.record = public_folder / "run.db"
    command = [prefix / "bin/track", "run", "-o", work.record, "--", program, "by_spawn"]
    subprocess.run(command, user=NOBODY, group=NOBODY, cwd=public_folder, check=True)
    assert work.report()["run"]["gaps"] == []
    assert [(f["kind"], f["bytes"]) for f in work.findings()] == [("lost", 1000)]
