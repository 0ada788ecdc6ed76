"""Whole networks beside LiteRT with its default delegate."""

import importlib
import importlib.metadata
import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType, load_delegate

from bench.peers.frame import Report, Row, Settings, Timing, alternate, geometric_mean
from tools.tflite_builder import Array

# The network that is also timed with other options.
_HEADLINE = "mobilenet_v2_1.0_224_int8"
_ROUNDS = 21

# Our result may be this much further from that of LiteRT's reference kernels than the peer's is,
# as a share of how far an output of zeros would be. Each side rounds in its own way in each layer.
_TOLERANCE = 0.25


@dataclass(frozen=True)
class _Side:
    """LiteRT is timed without its copies in and out. Our side includes making the outputs."""

    run: Callable[[], object]
    results: Callable[[], list[Array]]  # Runs too.


def _litert(
    model: bytes,
    inputs: list[Array],
    threads: int = 1,
    resolver: OpResolverType = OpResolverType.AUTO,
    delegate: str | None = None,
) -> _Side:
    interpreter = Interpreter(
        model_content=model,
        num_threads=threads,
        experimental_op_resolver_type=resolver,
        experimental_delegates=[load_delegate(delegate)] if delegate else None,
    )
    interpreter.allocate_tensors()
    for details, values in zip(interpreter.get_input_details(), inputs, strict=True):
        interpreter.set_tensor(details["index"], values)
    outputs = [details["index"] for details in interpreter.get_output_details()]

    def results() -> list[Array]:
        interpreter.invoke()
        return [interpreter.get_tensor(index) for index in outputs]

    return _Side(interpreter.invoke, results)


def _kernsmith(package: Any, model: bytes, inputs: list[Array], **options: object) -> _Side:
    run = partial(package.Model(model, **options).run, *inputs)
    return _Side(run, run)


def _distance(a: Array, b: Array) -> float:
    return float(np.linalg.norm(a.astype(float).ravel() - b.astype(float).ravel()))


def check_agreement(
    name: str, ours: list[Array], peers: list[Array], reference: list[Array], zero_points: list[int]
) -> None:
    """Exits unless each of our outputs is near the reference. One that is all zeros never is."""
    for mine, other, right, zero in zip(ours, peers, reference, zero_points, strict=True):
        size = min(_distance(right, np.array(fill)) for fill in (0, zero))
        allowed = min(_distance(other, right) + _TOLERANCE * size, 0.9 * size)
        if not (error := _distance(mine, right)) <= allowed:
            sys.exit(f"{name}: an output is {error:.4g} from the reference, past {allowed:.4g}")


def _random_inputs(package: Any, model: bytes) -> list[Array]:
    random = np.random.default_rng(1)

    def draw(shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
        if dtype.kind == "f":
            return random.uniform(-1, 1, shape).astype(dtype)
        # Wide integers are likely to be tokens, and must lie within the vocabulary.
        return random.integers(0, 256 if dtype.itemsize <= 2 else 10, shape).astype(dtype)

    return [draw(info.shape, info.dtype) for info in package.Model(model).inputs]


def _model_files(settings: Settings) -> Iterator[tuple[str, Path]]:
    for folder in settings.models:
        for path in sorted([*folder.glob("*.tflite"), *folder.glob("*/*.tflite")]):
            name = path.stem if path.parent == folder else path.parent.name
            if settings.only in name:
                yield name, path


class _Comparison:
    def __init__(self, settings: Settings) -> None:
        sys.path.insert(0, str(settings.built("//python:package", "site")))
        self.package = importlib.import_module("kernsmith")
        self.cli = settings.built("//:kernsmith")
        self.peak = settings.built("//bench/peak:peak")
        self.report = Report(versions={"LiteRT": importlib.metadata.version("ai-edge-litert")})
        self.rows_by_kind: dict[str, list[Row]] = {"int8": [], "uint8": [], "float": []}
        self.delegated_rows: list[Row] = []
        self.threads = settings.threads

    def add(self, name: str, path: Path) -> None:
        model = path.read_bytes()
        inputs = _random_inputs(self.package, model)
        try:
            peer = _litert(model, inputs, self.threads)
        except (RuntimeError, ValueError):
            self.report.notes.append(f"LiteRT refuses {name}")
            return
        ours = partial(_kernsmith, self.package, model, inputs)
        delegated = _litert(model, inputs, self.threads, delegate=self.package.litert_delegate())
        pairs = {
            name: (ours(threads=self.threads), peer),
            f"{name}, through our delegate": (delegated, peer),
        }
        is_headline = name == _HEADLINE and self.threads == 1
        if is_headline:
            pairs[f"{name}, two threads"] = (ours(threads=2), _litert(model, inputs, threads=2))
            pairs[f"{name}, tflite mode"] = (ours(requant="tflite"), peer)
        self._check(name, model, inputs, pairs)
        # A shared machine changes speed, so the peak is the better of two taken beside the model.
        peaks = [self._measure_peak()]
        own, through_delegate, *others = self._time(pairs, is_headline or self.threads > 1)
        peaks.append(self._measure_peak())

        self.rows_by_kind[self._kind(path)].append(own)
        self.delegated_rows.append(through_delegate)
        share = self._seconds_at_peak(path, peaks) / own.ours.median / self.threads
        self.report.rows += [
            replace(own, peak_share=share),
            replace(through_delegate, detail=not is_headline),
            *others,
        ]
        if is_headline:
            self.report.summary["two threads over one"] = own.ours.median / others[0].ours.median
            loads = alternate(
                [
                    partial(self.package.Model, path),
                    lambda: Interpreter(str(path), num_threads=1).allocate_tensors(),
                ]
            )
            mine, theirs = map(Timing.of, loads)
            self.report.rows.append(Row(f"{name}, loading", "LiteRT", mine, theirs))

    def _check(
        self, name: str, model: bytes, inputs: list[Array], pairs: dict[str, tuple[_Side, _Side]]
    ) -> None:
        """Before any other run, which would change the state of a model that has some."""
        peers = pairs[name][1].results()
        try:
            reference = _litert(model, inputs, resolver=OpResolverType.BUILTIN_REF).results()
        except RuntimeError:  # Only the default delegate has MediaPipe's operators.
            reference = peers
        zero_points = [output.zero_point for output in self.package.Model(model).outputs]
        for work, (ours, _) in pairs.items():
            check_agreement(work, ours.results(), peers, reference, zero_points)

    @staticmethod
    def _kind(path: Path) -> str:
        """By the type that most of the model's tensors have. int16 counts as int8."""
        types = [np.dtype(t["dtype"]).name for t in Interpreter(str(path)).get_tensor_details()]
        codes = sum(name in ("int8", "uint8", "int16") for name in types)
        if codes <= sum(name.startswith("float") for name in types):
            return "float"
        return "uint8" if 2 * types.count("uint8") > codes else "int8"

    def _time(self, pairs: dict[str, tuple[_Side, _Side]], has_threads: bool) -> list[Row]:
        sides = list(dict.fromkeys(side for pair in pairs.values() for side in pair))
        # Idle threads spin for a while, and would take a core from the next side.
        pause = 0.03 if has_threads else 0
        timed = alternate([side.run for side in sides], _ROUNDS, pause_seconds=pause)
        samples = dict(zip(sides, timed, strict=True))
        rows = []
        for work, pair in pairs.items():
            ours, theirs = map(Timing.of, (samples[side] for side in pair))
            rows.append(Row(work, "LiteRT", ours, theirs))
        return rows

    def _measure_peak(self) -> Any:
        return json.loads(subprocess.check_output([self.peak]))

    def _seconds_at_peak(self, path: Path, peaks: list[Any]) -> float:
        command = [str(self.cli), "bench", str(path), "--json", "--per-layer", "--seconds", "0"]
        seconds = 0.0
        for layer in json.loads(subprocess.check_output(command))["layers"]:
            is_float = (layer["kernel"] or "").startswith("f32")
            peak = max(each["f32_gflops" if is_float else "int8_gops"] for each in peaks)
            seconds += layer["gops"] * layer["median_ms"] * 1e-3 / peak
        return seconds


def compare(settings: Settings) -> Report:
    files = list(_model_files(settings))
    if not files:
        return Report(notes=["skipped: no .tflite files; name a folder of them with --models"])
    comparison = _Comparison(settings)
    for name, path in files:
        comparison.add(name, path)
    for kind, rows in comparison.rows_by_kind.items():
        if rows:
            group = f"{len(rows)} {kind} models"
            comparison.report.summary[f"{group}, geometric mean"] = geometric_mean(rows)
            comparison.report.groups[group] = [row.ratio for row in rows]
    if rows := comparison.delegated_rows:
        worst = min(rows, key=lambda row: row.ratio)
        comparison.report.summary["through our delegate, geometric mean"] = geometric_mean(rows)
        comparison.report.summary[f"{worst.work}, which is the worst"] = worst.ratio
    return comparison.report
