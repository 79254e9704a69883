"""What each benchmark is given: the build, a scratch folder, and ways to compile and time."""

import json
import random
import statistics
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from .measure import Command, Measurement, measure

ROOT = Path(__file__).resolve().parent.parent
WORKLOADS = ROOT / "bench" / "workloads"

Key = TypeVar("Key")


def median(samples: list[Measurement]) -> Measurement:
    return Measurement(
        wall=statistics.median(sample.wall for sample in samples),
        cpu=statistics.median(sample.cpu for sample in samples),
        peak_bytes=statistics.median_low(sample.peak_bytes for sample in samples),
        output=samples[-1].output,
    )


@dataclass(frozen=True)
class Bench:
    build: Path
    scratch: Path
    rounds: int

    @property
    def track(self) -> Path:
        return self.build / "bin" / "track"

    @property
    def link_flags(self) -> list[str]:
        """For programs that use track.h."""
        folder = self.build / "lib"
        return [f"-I{ROOT}/libtrack/include", f"-L{folder}", "-ltrack", f"-Wl,-rpath,{folder}"]

    def run(
        self, command: Command, env: Mapping[str, str] | None = None, status: int | None = 0
    ) -> Measurement:
        return measure(command, self.scratch, env, status)

    def compile(self, source: Path, *flags: str, name: str | None = None) -> Path:
        program = self.scratch / (name or source.stem)
        compiler = "c++" if source.suffix == ".cpp" else "cc"
        self.run([compiler, "-O2", "-g", "-pthread", source, "-o", program, *flags])
        return program

    def json(self, command: str, record: Path, *arguments: str) -> Any:
        """The result of one of track's reading commands."""
        result = self.run([self.track, command, record, "--format", "json", *arguments])
        return json.loads(result.output)

    def interleave(self, trials: Mapping[Key, Callable[[], Measurement]]) -> dict[Key, Measurement]:
        """Each trial's medians. After one untimed round in the given order, each round is shuffled,
        so that neither a noisy spell nor what ran just before favours one trial."""
        for trial in trials.values():
            trial()
        samples: dict[Key, list[Measurement]] = {key: [] for key in trials}
        shuffler = random.Random(0)
        for _ in range(self.rounds):
            for key in shuffler.sample(list(trials), len(trials)):
                samples[key].append(trials[key]())
        return {key: median(taken) for key, taken in samples.items()}
