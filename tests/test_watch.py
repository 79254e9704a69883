"""track mark, and track watch without a terminal. tests/ui drives its panel."""

import os
import socket
import subprocess

import pytest

from harness import TRACK, LiveRun, line_of

MARKS = "SELECT kind, name FROM snapshot WHERE kind IN ('mark', 'cycle') ORDER BY id"


def test_a_mark_is_in_the_record_with_all_that_came_before_it(work, live_town):
    (work.path / "link.db").symlink_to(work.record)
    for rounds, name in enumerate(["warm", "'; DROP TABLE run; --", "né"], 1):
        live_town.order("g")
        work.track("mark", "link.db", name)
        assert work.sql(MARKS)[-1] == ("mark", name)
        assert work.live("remember_round") == (rounds, 4096 * rounds)


def test_cycles_from_outside_find_a_leak(work, live_town):
    for _ in range(12):
        live_town.order("g")
        work.track("mark", work.record, "idle", "--cycle")
    live_town.finish()
    assert work.sql(MARKS) == [("cycle", "idle")] * 12
    steps = [f["site"]["line"] for f in work.findings() if f["kind"] == "stair-step"]
    assert line_of("views/town.c", "malloc(HISTORY_BYTES)") in steps


def test_marks_that_are_set_together_all_arrive(work, live_town):
    marks = [subprocess.Popen([TRACK, "mark", work.record, str(n)]) for n in range(6)]
    assert [mark.wait() for mark in marks] == [0] * 6
    assert sorted(name for _, name in work.sql(MARKS)) == list("012345")


def test_each_process_gets_the_mark(work, town):
    with LiveRun(work, "sh", "-c", '"$0"; exit', town) as run:
        run.order("g")
        work.track("mark", work.record, "both")
        assert len(work.sql("SELECT DISTINCT process FROM snapshot WHERE name = 'both'")) == 2


def test_a_scan_shows_losses_and_holders_while_the_run_goes_on(work):
    with LiveRun(work, work.build("attach/server.c")) as run:
        run.order(*"lk" * 10)
        work.track("mark", work.record, "now", "--scan")
        (lost,) = work.findings()
        assert lost["site"]["line"] == line_of("attach/server.c", "/* lost */")
        assert lost["kind"] == "lost" and lost["count"] >= 9  # a dead frame may hold the last
        owner = work.json("why", "entry", "--at", "now")["owners"][0]
        assert (owner["path"][0]["field"], owner["bytes"]) == ("history", 10 * 128)


@pytest.mark.parametrize("option", ["--scan=off", "--sample-heap=4096"])
def test_a_run_that_cannot_be_scanned_says_so(work, town, option):
    with work.start(town, flags=[option]) as run:
        refusal = work.track("mark", work.record, "now", "--scan", status=2).stderr
        assert option.split("=")[0] in refusal and work.sql(MARKS) == []
        run.communicate()


def test_a_mark_that_cannot_be_set_says_why(work, live_town):
    def refusal(*arguments):
        return work.track("mark", *arguments, status=2).stderr

    work.track("mark", work.record, "first")
    assert "name must have" in refusal(work.record, "")
    assert "name must have" in refusal(work.record, "x" * 1001)
    assert "not a libtrack record" in refusal(TRACK, "x")
    live_town.finish()
    assert "the run has finished" in refusal(work.record, "late")
    assert work.sql(MARKS) == [("mark", "first")]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_another_user_cannot_set_a_mark(work, live_town):
    work.track("mark", work.record, "ours")
    status = work.record.stat()
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as stranger:
        os.seteuid(65534)
        try:
            stranger.connect(f"\0libtrack/{status.st_dev:x}/{status.st_ino:x}")
        finally:
            os.seteuid(0)
        stranger.settimeout(1.5)  # a silent client of the same user is given longer
        assert stranger.recv(100) == b""


def test_every_reading_command_works_on_a_run_in_progress(work, live_town):
    live_town.order("l", "g")
    work.track("mark", work.record, "now")
    for command in ["report", "sites", "lineage", "stairs", "churn", "frames"]:
        for kind in ["text", "json", "html"]:
            assert "in progress" in work.track(command, work.record, "--format", kind).stdout


def test_plain_lines_follow_the_run_to_its_end(work, live_town):
    command = [TRACK, "watch", work.record]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watch:
        seen = []

        def await_line(words):
            seen.append(watch.stdout.readline())
            assert seen[-1], f"no line has {words}"
            return words in seen[-1] or await_line(words)

        for order, words in [("l", "loaded: sound theme.ogg"), ("i", "idle: sound theme.ogg"),
                             ("g", "growing site: +4 KiB, +1: remember_round")]:
            live_town.order(order)
            await_line(words)
        live_town.finish()
        await_line("finished: heap")
        assert watch.wait() == 0
    assert "\\x1b[31m" in "".join(seen) and "\033" not in "".join(seen)


def test_a_resource_keeps_its_state_past_the_limit_on_history(work, live_town):
    live_town.order(*"lu" * 600, "l", "i")
    live_town.finish()
    assert "idle: sound theme.ogg, 600 reloads" in work.track("watch", work.record).stdout


def test_a_closed_pipe_ends_the_watch_with_its_own_status(work, play):
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([TRACK, "watch", play("")], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert result.returncode == 2 and b"cannot write" in result.stderr


def test_a_finished_run_is_printed_once_and_filtered(work, town):
    work.run(town, "3")
    lines = work.track("watch", work.record, "--filter", "HOUSE").stdout.splitlines()
    assert " s finished: heap 12 KiB" in lines[0]
    assert lines[1:] == ["  released: mesh house.mesh, 2 reloads"]
    assert "not a libtrack record" in work.track("watch", town, status=2).stderr
