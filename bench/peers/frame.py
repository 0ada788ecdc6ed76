"""What the comparisons share: building, timing two sides in turn, and results."""

import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Timing:
    """Seconds for one call."""

    median: float
    spread: float  # The interquartile range over the median.

    @staticmethod
    def of(samples: Sequence[float], overhead: float = 0) -> "Timing":
        lower, median, upper = statistics.quantiles(samples, n=4)
        return Timing(median - overhead, (upper - lower) / median)


@dataclass(frozen=True)
class Row:
    """One piece of work, timed on both sides in the same run."""

    work: str
    peer: str
    ours: Timing
    theirs: Timing
    peak_share: float | None = None  # Of the instruction peak, on our side.
    detail: bool = False  # One of many: in the JSON, and printed only with --verbose.

    @property
    def ratio(self) -> float:
        return self.theirs.median / self.ours.median


@dataclass
class Report:
    rows: list[Row] = field(default_factory=list)
    # Figures over several rows, such as a geometric mean.
    summary: dict[str, float] = field(default_factory=dict)
    # For the chart: ratios to LiteRT, by kind of work.
    groups: dict[str, list[float]] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Settings:
    build: bool = True
    only: str = ""  # Measure just the work whose name holds this.
    models: Sequence[Path] = ()
    transformers: Path | None = None
    threads: int = 1  # For models and transformers.

    def built(self, label: str, file: str | None = None) -> Path:
        """Builds //package:name, and returns its output."""
        if self.build:
            subprocess.run([ROOT / "scripts/bazel", "build", label], check=True, cwd=ROOT)
        package, name = label.removeprefix("//").split(":")
        return ROOT / "bazel-bin" / package / (file or name)

    def run_native(
        self, label: str, arguments: Sequence[str] = (), env: Mapping[str, str] | None = None
    ) -> list[Any]:
        """Runs a binary that links oneDNN or OpenBLAS, on one thread. It prints JSON lines."""
        libraries = subprocess.check_output([ROOT / "scripts/lib/install_peers.sh"], text=True)
        # These two would make OpenBLAS use the kernels of an older CPU.
        pinned = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
        environment = {name: value for name, value in os.environ.items() if name not in pinned}
        environment.update(
            LD_LIBRARY_PATH=libraries.strip(), OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1"
        )
        environment.update(env or {})
        output = subprocess.check_output([self.built(label), *arguments], env=environment)
        return [json.loads(line) for line in output.splitlines()]


def alternate(
    sides: Sequence[Callable[[], object]],
    rounds: int = 15,
    burst_seconds: float = 0.01,
    pause_seconds: float = 0,
) -> list[list[float]]:
    """Each side's seconds a call: the median of a burst of calls, in each of `rounds` turns."""
    samples: list[list[float]] = [[] for _ in sides]
    for _ in range(rounds):
        for side, own in zip(sides, samples, strict=True):
            time.sleep(pause_seconds)
            side()  # Takes the caches back from the other side.
            times: list[float] = []
            end = time.perf_counter() + burst_seconds
            while (start := time.perf_counter()) < end or len(times) < 3:
                side()
                times.append(time.perf_counter() - start)
            own.append(statistics.median(times))
    return samples


def geometric_mean(rows: Iterable[Row]) -> float:
    return statistics.geometric_mean(row.ratio for row in rows)
