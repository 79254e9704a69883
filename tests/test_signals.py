"""Signals, standard streams and job control work as they do without track."""

import os
import pty
import select
import signal
import time

import pytest

from harness import TIMEOUT, TRACK


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_signal_arrives_once(work, built, send, number):
    run = work.start(built("kinds/puppet.c"), "count_signals", prompt="ready")
    send(run.pid, number)
    assert run.communicate(timeout=TIMEOUT)[0] == "received 1\ndone\n"
    assert run.returncode == 0
    assert work.report()["run"]["complete"]


def test_death_by_signal_finishes_the_record(work, built):
    run = work.start(built("kinds/puppet.c"), "wait_for_input", prompt="ready")
    run.terminate()
    assert run.wait(TIMEOUT) == 128 + signal.SIGTERM
    assert work.live("leak") == (1, 1000)
    assert work.report()["run"]["complete"]


def test_waiting_for_a_daemon_can_be_interrupted(work, built):
    run = work.start(built("kinds/processes.c"), "linger")
    (daemon,) = {run.stdout.readline(), run.stdout.readline()} - {"done\n"}
    try:
        assert "waiting for 1 more process" in run.stderr.readline()
        run.send_signal(signal.SIGINT)
        assert run.wait(TIMEOUT) == 0
    finally:
        os.kill(int(daemon), signal.SIGKILL)
    assert work.live("leak") == (1, 1000)
    assert not work.report()["run"]["complete"]


def test_inherited_dispositions_and_mask_are_kept(work):
    def prepare():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])

    command = ("grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status")
    native = work.execute(*command, preexec_fn=prepare)
    assert work.run(*command, preexec_fn=prepare).stdout == native.stdout


def test_pipe_closes_when_the_program_closes_it(work, built):
    run = work.start(built("kinds/puppet.c"), "close_output")
    assert run.stdout.read() == ""
    run.stdin.write("\n")
    run.stdin.close()
    assert run.wait(TIMEOUT) == 0


def test_closed_standard_streams_stay_closed(work):
    script = '"$0" run -- sh -c "! test -e /proc/self/fd/0 -o -e /proc/self/fd/1" <&- >&- 2>&-'
    work.execute("sh", "-c", script, TRACK)
    assert "exited with status 0" in work.track("report", "track.db").stdout


class Terminal:
    def __init__(self, folder):
        self.pid, self.file = pty.fork()
        if self.pid == 0:
            os.chdir(folder)
            os.execvp("bash", ["bash", "--norc", "--noediting", "+o", "history", "-i"])

    def type(self, keys, expect):
        os.write(self.file, keys.encode())
        seen, deadline = "", time.monotonic() + TIMEOUT
        while expect not in seen:
            assert select.select([self.file], [], [], deadline - time.monotonic())[0], seen
            seen += os.read(self.file, 4096).decode()


def test_job_control_in_a_terminal(work, built):
    terminal = Terminal(work.path)
    start = f"{TRACK} run -o run.db -- {built('kinds/puppet.c')}"
    try:
        terminal.type(f"{start} wait_for_input\n", "in the foreground")
        terminal.type("\x1a", "Stopped")
        terminal.type("fg\n", "wait_for_input")
        terminal.type("go\n", "for the findings")
        terminal.type(f"{start} count_signals; echo status=$?\n", "ready")
        terminal.type("\x03", "status=0")
    finally:
        os.close(terminal.file)
        os.waitpid(terminal.pid, 0)
    assert work.report()["run"]["complete"]
