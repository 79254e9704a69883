"""Builds test programs, records them and reads the results as a user would."""

import json
import os
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / os.environ.get("BUILD", "build")
TRACK = BUILD / "bin" / "track"
PROGRAMS = ROOT / "tests" / "programs"
HEADERS = [f"-I{ROOT}/libtrack/include"]
LINK_SHARED = [*HEADERS, f"-L{BUILD}/lib", "-ltrack", f"-Wl,-rpath,{BUILD}/lib"]
LINK_STATIC = [*HEADERS, f"{BUILD}/lib/libtrack.a"]
TIMEOUT = 120


def line_of(source, marker):
    """The number of the one line of a test program that contains `marker`."""
    lines = (PROGRAMS / source).read_text().splitlines()
    (number,) = [n for n, line in enumerate(lines, 1) if marker in line]
    return number


def functions(stack):
    """The function names of a JSON stack, without C++ parameter lists."""
    return [(frame["function"] or "?").split("(")[0] for frame in stack]


def without_repeats(members):
    """A JSON object in which no key stands twice."""
    assert len(dict(members)) == len(members), [key for key, _ in members]
    return dict(members)


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Workspace:
    def __init__(self, path):
        self.path = path
        self.record = path / "run.db"

    def execute(self, *command, env=None, status=0, **options):
        """Runs a command here and checks its exit status, unless `status` is None."""
        result = subprocess.run(
            [str(word) for word in command],
            cwd=self.path,
            env={**os.environ, **(env or {})},
            capture_output=True,
            errors="replace",
            timeout=TIMEOUT,
            **options,
        )
        assert status in (None, result.returncode), f"{result.returncode}: {result.stderr}"
        return result

    def build(self, source, *flags, output=None, compiler=None):
        """Compiles a file of tests/programs, optimized and without frame pointers."""
        source = PROGRAMS / source
        output = self.path / (output or source.stem)
        compiler = compiler or ("c++" if source.suffix == ".cpp" else "cc")
        self.execute(
            compiler, "-O2", "-g", "-D_GNU_SOURCE", "-pthread", source, "-o", output, *flags
        )
        return output

    def track(self, *arguments, **options):
        return self.execute(TRACK, *arguments, **options)

    def run(self, *command, flags=(), **options):
        """Records a command into self.record."""
        return self.track("run", "-o", self.record, *flags, "--", *command, **options)

    def start(self, *command, flags=(), prompt=None):
        """Records in the background, as a job of its own, and waits for a line of output."""
        words = [TRACK, "run", "-o", self.record, *flags, "--", *command]
        pipes = {stream: subprocess.PIPE for stream in ("stdin", "stdout", "stderr")}
        run = subprocess.Popen(
            [str(word) for word in words], cwd=self.path, text=True, start_new_session=True, **pipes
        )
        if prompt:
            assert run.stdout.readline() == f"{prompt}\n"
            wait_until(lambda: self.track("sites", self.record, status=None).returncode == 0)
        return run

    def json(self, command, *arguments):
        text = self.track(command, self.record, "--format", "json", *arguments).stdout
        return json.loads(text, object_pairs_hook=without_repeats)

    def report(self, *arguments):
        return self.json("report", *arguments)

    def findings(self, *arguments, severity="error"):
        return [f for f in self.report(*arguments)["findings"] if f["severity"] == severity]

    def sites(self, function=None):
        """All sites, or those with `function` on their stack."""
        sites = self.json("sites", "--limit", "0")["sites"]
        return [s for s in sites if function is None or function in functions(s["stack"])]

    def live(self, function):
        """The blocks and bytes that were allocated under `function` and never freed."""
        sites = self.sites(function)
        return sum(s["live_count"] for s in sites), sum(s["live_bytes"] for s in sites)

    def sql(self, statement, *parameters):
        with closing(sqlite3.connect(f"file:{self.record}?mode=ro", uri=True)) as database:
            return database.execute(statement, parameters).fetchall()

    def gate(self, *arguments, status, policy=None):
        """The gate's JSON about self.record, under a policy that is given as a dictionary."""
        if policy is not None:
            (self.path / "policy.json").write_text(json.dumps(policy))
            arguments += ("--policy", "policy.json")
        result = self.track("gate", self.record, "--format", "json", *arguments, status=status)
        return json.loads(result.stdout)


class LiveRun(subprocess.Popen):
    """Records a program that answers each line of its input with one of its own."""

    def __init__(self, work, *command):
        super().__init__(
            [TRACK, "run", "-q", "-o", work.record, "--", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def order(self, *lines):
        for line in lines:
            print(line, file=self.stdin, flush=True)
            assert self.stdout.readline()

    def finish(self):
        self.stdin.close()
        assert self.wait(TIMEOUT) == 0
