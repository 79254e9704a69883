"""Starts programs without track, and attaches to them later."""

import os
import random
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from harness import TIMEOUT, TRACK, wait_until

YAMA = Path("/proc/sys/kernel/yama/ptrace_scope")
IS_ROOT = os.geteuid() == 0

can_attach = pytest.mark.skipif(
    os.uname().machine != "x86_64"
    or (YAMA.exists() and int(YAMA.read_text()) >= (3 if IS_ROOT else 1)),
    reason="attaching needs x86-64, and Yama's leave",
)
needs_root = pytest.mark.skipif(not IS_ROOT, reason="it takes two users")


class Running(subprocess.Popen):
    """A program on pipes. It is killed if a test fails."""

    def __init__(self, work, *command, prompt=None, env=None, **options):
        super().__init__([str(word) for word in command], cwd=work.path, text=True,
                         env={**os.environ, **(env or {})},
                         stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)
        assert not prompt or self.stdout.readline() == f"{prompt}\n"

    def __exit__(self, *failure):
        self.kill()
        super().__exit__(*failure)

    def order(self, *lines):
        """Gives its answer to the last line."""
        for line in lines:
            print(line, file=self.stdin, flush=True)
            answer = self.stdout.readline()
            assert answer
        return answer.strip()

    def finish(self):
        """Ends its input, and gives the rest of its output."""
        self.stdin.close()
        rest = self.stdout.read()
        assert self.wait(TIMEOUT) == 0
        return rest

    def proc(self, name):
        return Path(f"/proc/{self.pid}/{name}").read_text()

    def await_sleep(self):
        wait_until(lambda: "State:\tS" in self.proc("status"))


def start_attaching(work, program, *flags):
    words = [TRACK, "attach", program.pid, "-o", work.record, *flags]
    return subprocess.Popen([str(word) for word in words], cwd=work.path, text=True,
                            stderr=subprocess.PIPE)


@contextmanager
def attached(work, program, *flags, status=0):
    """Records the block, and then detaches as by Ctrl-C. Leaves track's words in `said`."""
    with start_attaching(work, program, *flags) as track:
        try:
            first = track.stderr.readline()
            assert f"attached to process {program.pid}" in first, first
            yield track
        finally:
            track.send_signal(signal.SIGINT)
        track.said = track.stderr.read()
        assert track.wait(TIMEOUT) == status, track.said


def attach_briefly(work, program, *flags, **options):
    return work.track("attach", program.pid, "-o", work.record, "--for", "1ms", *flags, **options)


def collectors_of(work):
    """The collector is in a session of its own, and is no child of track."""
    for folder in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if ((folder / "comm").read_text() == "track-collector\n"
                    and bytes(work.record) in (folder / "cmdline").read_bytes().split(b"\0")):
                yield int(folder.name)


def kill_collectors(work):
    for pid in collectors_of(work):
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def weather_storm(work, program, attaches, kills, seed):
    """Attaches to the storm again and again. A kill hits track, its collector, or both."""
    chance = random.Random(seed)
    turns = [None] * attaches + [("track", "collector", "both")[n % 3] for n in range(kills)]
    chance.shuffle(turns)
    with Running(work, program, prompt="ready") as alone:
        expected = alone.finish()
    with Running(work, program, prompt="ready") as storm:
        for victim in [None, *turns]:
            if not victim:
                began = time.monotonic()
                attach_briefly(work, storm)
                seconds = time.monotonic() - began
                continue
            with start_attaching(work, storm, "--for", "1ms") as track:
                time.sleep(chance.uniform(0, seconds))
                if victim != "track":
                    kill_collectors(work)
                if victim != "collector":
                    track.kill()
                track.stderr.read()
            wait_until(lambda: not any(collectors_of(work)))
            assert storm.poll() is None
        with attached(work, storm):
            wait_until(lambda: work.sites("play_round"))
        assert storm.finish() == expected
    assert not work.findings()
