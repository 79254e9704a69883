"""Runs a command and measures it together with every process that it starts."""

import ctypes
import os
import shlex
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

PR_SET_CHILD_SUBREAPER = 36


class BenchError(Exception):
    """Something went wrong that makes a benchmark's figures meaningless."""


@dataclass(frozen=True)
class Measurement:
    wall: float  # seconds until the last process ended
    cpu: float  # user and system seconds of all processes
    peak_bytes: int  # resident memory of the largest process; never less than this one's own
    output: str


def adopt_orphans() -> None:
    """Makes detached descendants our children, so that they are waited for and counted."""
    if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0))) != 0:
        raise BenchError("cannot become a subreaper, so some CPU time would be missed")


def measure(
    command: Command, folder: Path, env: Mapping[str, str] | None = None, status: int | None = 0
) -> Measurement:
    """Checks the exit status unless `status` is None. No other child may be running meanwhile."""
    adopt_orphans()
    words = [str(word) for word in command]
    environment = {**os.environ, **(env or {})}
    cpu, peak_kib = 0.0, 0
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        try:
            process = subprocess.Popen(
                words, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=output,
                stderr=errors,
            )
        except OSError as error:
            raise BenchError(f"cannot run {words[0]}: {error.strerror}") from error
        while True:
            try:
                pid, ending, usage = os.wait4(-1, 0)
            except ChildProcessError:
                break
            cpu += usage.ru_utime + usage.ru_stime
            peak_kib = max(peak_kib, usage.ru_maxrss)
            if pid == process.pid:
                process.returncode = os.waitstatus_to_exitcode(ending)
        wall = time.perf_counter() - started

        if status not in (None, process.returncode):
            errors.seek(0)
            said = errors.read().decode(errors="replace")
            raise BenchError(f"{shlex.join(words)} ended with status {process.returncode}\n{said}")
        output.seek(0)
        return Measurement(wall, cpu, peak_kib * 1024, output.read().decode(errors="replace"))
