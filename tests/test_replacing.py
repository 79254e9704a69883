"""What becomes of an older record when a new run names its file."""

import os
import shutil
import signal
import stat
import struct
import subprocess
from pathlib import Path

import pytest

from harness import LINK_SHARED, TIMEOUT, TRACK, wait_until

OUTPUT = {"TRACK_OUTPUT": "run.db"}
ACCESS_LIST = "system.posix_acl_access"


def access(path):
    status = path.stat()
    return stat.S_IMODE(status.st_mode), status.st_gid


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666])
def test_a_replaced_record_keeps_its_mode_and_group(work, mode):
    work.run("true", umask=0o027)
    assert access(work.record)[0] == 0o640
    group = 12345 if os.geteuid() == 0 else os.getgroups()[-1] if os.getgroups() else os.getgid()
    os.chown(work.record, -1, group)
    work.record.chmod(mode)
    run = work.start("sh", "-c", "echo ready; read line", prompt="ready")
    for name in ("run.db", "run.db-wal", "run.db-shm"):
        assert access(work.path / name) == (mode, group)
    run.communicate("\n", timeout=TIMEOUT)
    assert access(work.record) == (mode, group)


def test_a_replaced_record_or_report_keeps_its_access_list(work):
    owner, user, group, mask, others = 1, 2, 4, 16, 32
    rules = [(owner, 6, -1), (user, 4, os.getuid()), (group, 0, -1), (mask, 4, -1), (others, 0, -1)]
    one_reader = struct.pack("<i", 2) + b"".join(struct.pack("<hhi", *rule) for rule in rules)
    files = [work.record, work.path / "report.txt"]
    for path in files:
        path.touch()
        try:
            os.setxattr(path, ACCESS_LIST, one_reader)
        except OSError:
            pytest.skip("no access lists here")
    work.run("true")
    work.track("report", work.record, "-o", "report.txt")
    assert [os.getxattr(path, ACCESS_LIST) for path in files] == [one_reader] * 2


def test_the_program_finds_the_new_record_in_place(work):
    work.run("true")
    for _ in range(5):
        older = work.record.stat().st_ino
        assert int(work.run("stat", "-c%i", work.record).stdout) != older


def test_track_is_killed_before_the_record_is_in_place(work):
    """gdb stops `track` when the program's process exists and the collector has yet to hear so."""
    work.run("true")
    old = work.record.read_bytes()
    script = ["break daemon_announce", "run", "kill"]
    said = work.execute("gdb", "-nx", "-batch", *(w for line in script for w in ("-ex", line)),
                        "--args", TRACK, "run", "-o", work.record, "--", "touch", "ran").stdout
    assert "Breakpoint 1" in said
    wait_until(lambda: list(work.path.iterdir()) == [work.record])
    assert work.record.read_bytes() == old


def test_a_failed_start_restores_a_record_together_with_its_log(work):
    run = work.start("sh", "-c", "echo ready; read line", prompt="ready")
    for pid in Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split():
        os.kill(int(pid), signal.SIGSTOP)
        if Path(f"/proc/{pid}/comm").read_text() == "track-collector\n":
            collector = int(pid)
    os.killpg(run.pid, signal.SIGKILL)
    os.kill(collector, signal.SIGKILL)
    run.communicate(timeout=TIMEOUT)
    (work.path / "script").write_text("#!/no/such/interpreter\n")
    (work.path / "script").chmod(0o755)
    before = {path.name: path.read_bytes() for path in work.path.iterdir()}
    assert "run.db-wal" in before
    work.run("./script", status=127)
    assert {path.name: path.read_bytes() for path in work.path.iterdir()} == before


def test_a_failed_start_leaves_no_record_where_there_was_none(work):
    work.run("./missing", status=127)
    assert list(work.path.iterdir()) == []


@pytest.fixture
def script(work):
    """Runs a script with the programs a and b. Gives each record's name and what it leaked."""
    shutil.copy(work.build("library/leak_as_told.c", *LINK_SHARED, output="a"), work.path / "b")

    def run(text, **options):
        work.execute("sh", "-c", text, env=OUTPUT, **options)
        wait_until(lambda: not list(work.path.glob("*-wal")))
        leaked = {}
        for path in sorted(work.path.glob("run*.db")):
            if path.read_bytes().startswith(b"SQLite"):
                work.record = path
                (leaked[path.name],) = [finding["bytes"] for finding in work.findings()]
        assert not list(work.path.glob(".*"))
        return leaked

    return run


def test_each_program_of_a_script_keeps_its_record(script):
    text = "./a 1; ./b 1; ./a 2; SIZE=3 ./a; SIZE=4 ./a"
    expected = {"run.2.db": 1, "run.3.db": 1, "run.4.db": 2, "run.5.db": 3, "run.db": 4}
    assert script(text) == expected
    for is_new_job in (False, True):
        again = script(f"export JOB={is_new_job}; {text}" if is_new_job else text,
                       start_new_session=is_new_job)
        assert again["run.db"] == 4 and sorted(again.values()) == sorted(expected.values())


def test_reruns_do_not_pile_up(work, script):
    assert script("./a 1; ./a 1; ./a 1") == {"run.db": 1}
    assert script("cp b new; mv new a; OTHER=terminal ./a 1", start_new_session=True) == {
        "run.db": 1
    }


def test_a_rerun_after_a_reboot_does_not_pile_up(work, script):
    script("./a 1")
    work.execute("sqlite3", "run.db", "UPDATE provenance SET boot = 'other', arguments = 'other'")
    assert script("./a 1") == {"run.db": 1}


def test_other_files_and_saved_copies_stay(work, script):
    script("./a 1")
    (work.path / "run.db").chmod(0o600)
    shutil.copy(work.path / "run.db", work.path / "run.2.db")
    (work.path / "run.3.db").write_text("my thesis")
    (work.path / "run.4.db").touch()
    assert script("./b 2; ./a 1") == {"run.2.db": 1, "run.5.db": 2, "run.db": 1}
    assert [(work.path / f"run.{n}.db").read_text() for n in (3, 4)] == ["my thesis", ""]
    assert {access(work.path / name)[0] for name in ("run.db", "run.5.db")} == {0o600}


def test_programs_that_overlap_are_all_recorded(work, script):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["./a", "9", "wait"], cwd=work.path, env=OUTPUT, **pipes) as first:
        first.stdout.readline()
        work.execute("sh", "-c", "./b 1; ./b 1", env=OUTPUT)
    assert script("") == {"run.2.db": 1, "run.db": 9}
    for _ in range(2):
        leaked = script("for size in 1 2 3 4 5 6; do ./b $size & done; wait")
        assert sorted(leaked.values()) == [1, 2, 3, 4, 5, 6, 9]
