"""The unmodified programs on which tools are timed."""

import sys
from dataclasses import dataclass, field

from .context import WORKLOADS, Bench
from .measure import Command

SUBSYSTEMS = 32


@dataclass
class Workload:
    name: str
    command: Command
    env: dict[str, str] = field(default_factory=dict)
    output: str = ""
    changed_outputs: int = 0
    gaps: list[str] = field(default_factory=list)
    sites: int = 0


def storm(bench: Bench, threads: int) -> Workload:
    name = f"storm, {threads} thread{'s' * (threads > 1)}"
    operations = 4_000_000 * threads
    return Workload(name, [bench.compile(WORKLOADS / "storm.c"), f"{threads}", f"{operations}"])


def lua() -> Workload:
    return Workload("lua", ["lua5.4", WORKLOADS / "trees.lua", "15"])


def python() -> Workload:
    command: Command = [sys.executable, WORKLOADS / "records.py"]
    return Workload("python", command, {"PYTHONMALLOC": "malloc"})


def sqlite3() -> Workload:
    return Workload("sqlite3", ["sqlite3", "-init", WORKLOADS / "index.sql", ":memory:", ".quit"])


def scene_graph(bench: Bench) -> Workload:
    return Workload("C++ scene graph", [bench.compile(WORKLOADS / "scene_graph.cpp"), "6000"])


def small_programs(bench: Bench) -> list[Workload]:
    """Each takes over a second alone, so that no tool's start-up decides the result."""
    return [storm(bench, 1), storm(bench, 2), lua(), python(), sqlite3(), scene_graph(bench)]


def compiler(bench: Bench) -> Workload:
    """The compiler proper, since heaptrack does not follow g++ into its children. With a file
    twice as large, heaptrack 1.4 runs out of memory."""
    bench.run(["g++", "-E", WORKLOADS / "templates.cpp", "-o", "templates.ii"])
    program = bench.run(["g++", "-print-prog-name=cc1plus"]).output.strip()
    flags = ["-fpreprocessed", "-quiet", "-O2"]
    return Workload("compiler", [program, *flags, "templates.ii", "-o", "-"])


def large_program(bench: Bench) -> Workload:
    """Renaming the namespace in the object file gives what compiling each copy would, at once."""
    original = bench.compile(WORKLOADS / "subsystem.cpp", "-c", "-DKINDS=4", name="subsystem.o")
    copies = [bench.scratch / f"subsystem_{number:03}.o" for number in range(SUBSYSTEMS)]
    for copy in copies:
        copy.write_bytes(original.read_bytes().replace(b"subsystem_000", copy.stem.encode()))
    program = bench.compile(WORKLOADS / "subsystems.cpp", *map(str, copies))
    return Workload("large C++ program", [program, "50"])
