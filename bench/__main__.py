"""Runs the benchmarks and prints their results as Markdown. Fails if a target does not hold."""

import argparse
import importlib
import os
import pkgutil
import re
import sys
import tempfile
from pathlib import Path

from . import benchmarks
from .context import Bench
from .measure import BenchError
from .table import Table


def parse_arguments() -> argparse.Namespace:
    known = [module.name for module in pkgutil.iter_modules(benchmarks.__path__)]
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(known)}")
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder")
    parser.add_argument("--rounds", type=int, default=7, help="how often each command is timed")
    arguments = parser.parse_args()
    for name in arguments.names:
        if name not in known:
            parser.error(f"no benchmark is named {name}; choose from {', '.join(known)}")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    arguments.names = arguments.names or known
    return arguments


def describe_machine() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    system = os.uname()
    cores = len(os.sched_getaffinity(0))
    return f"{model[1] if model else system.machine}, {cores} cores, Linux {system.release}"


def run_benchmark(name: str, build: Path, rounds: int) -> bool:
    module = importlib.import_module(f"{benchmarks.__name__}.{name}")
    print(f"\n## {name}\n\n{module.__doc__}", flush=True)
    try:
        with tempfile.TemporaryDirectory(prefix="track-bench-") as scratch:
            tables: list[Table] = module.run(Bench(build.resolve(), Path(scratch), rounds))
    except BenchError as error:
        print(f"\nFailed: {error}", flush=True)
        return False
    for table in tables:
        print(f"\n{table.markdown()}", flush=True)
    return all(target.holds for table in tables for target in table.targets)


def main() -> int:
    arguments = parse_arguments()
    print(f"Machine: {describe_machine()}")
    results = [run_benchmark(name, arguments.build, arguments.rounds) for name in arguments.names]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
