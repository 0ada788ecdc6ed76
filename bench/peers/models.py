"""Whole networks beside LiteRT with its default delegate."""

import importlib
import importlib.metadata
import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from bench.peers.frame import Report, Row, Settings, Timing, alternate, geometric_mean
from tools.tflite_builder import Array, Graph, Operator, Tensor

# The network that is also timed with other options.
_HEADLINE = "mobilenet_v2_1.0_224_int8"
_ROUNDS = 21

# The sides round differently in every layer, which adds up over a deep network.
_CODE_TOLERANCE = 40
_FLOAT_TOLERANCE = 0.02


@dataclass(frozen=True)
class _Side:
    run: Callable[[], object]
    outputs: Callable[[], list[Array]]
    owner: object = None  # Keeps alive what `run` points to.


def _litert(model: bytes, inputs: list[Array], threads: int = 1) -> _Side:
    interpreter = Interpreter(model_content=model, num_threads=threads)
    interpreter.allocate_tensors()
    for details, values in zip(interpreter.get_input_details(), inputs, strict=True):
        interpreter.set_tensor(details["index"], values)
    indices = [details["index"] for details in interpreter.get_output_details()]
    return _Side(interpreter.invoke, lambda: [interpreter.get_tensor(i) for i in indices])


def _kernsmith(package: Any, model: bytes, inputs: list[Array], **options: object) -> _Side:
    """Runs on buffers that are already set, as LiteRT's invoke does."""
    loaded = package.Model(model, **options)
    outputs = loaded.run(*inputs)
    buffers = package._model.buffers
    call = partial(
        package._native.library.kernsmith_model_run,
        loaded._handle,
        buffers(inputs),
        len(inputs),
        buffers(outputs),
        len(outputs),
    )
    return _Side(call, lambda: outputs, loaded)


def _check_agreement(name: str, ours: _Side, theirs: _Side) -> None:
    for mine, other in zip(ours.outputs(), theirs.outputs(), strict=True):
        difference = np.abs(mine.astype(float) - other).max()
        is_float = mine.dtype.kind == "f"
        limit = _FLOAT_TOLERANCE * max(1, np.abs(other).max()) if is_float else _CODE_TOLERANCE
        if not difference <= limit:
            sys.exit(f"{name}: the outputs differ from LiteRT's by {difference}")


def _random_inputs(package: Any, model: bytes) -> list[Array]:
    random = np.random.default_rng(1)
    return [
        random.uniform(-1, 1, info.shape).astype(info.dtype)
        if info.dtype.kind == "f"
        else random.integers(0, 256, info.shape).astype(info.dtype)
        for info in package.Model(model).inputs
    ]


def _model_files(settings: Settings) -> Iterator[tuple[str, Path]]:
    if settings.models is None:
        return
    for path in sorted([*settings.models.glob("*.tflite"), *settings.models.glob("*/*.tflite")]):
        name = path.stem if path.parent == settings.models else path.parent.name
        if settings.only in name:
            yield name, path


class _Comparison:
    def __init__(self, settings: Settings) -> None:
        sys.path.insert(0, str(settings.built("//python:package", "site")))
        self.package = importlib.import_module("kernsmith")
        self.cli = settings.built("//:kernsmith")
        self.peak = settings.built("//bench/peak:peak")
        self.report = Report(versions={"LiteRT": importlib.metadata.version("ai-edge-litert")})
        self.rows_by_kind: dict[str, list[Row]] = {"integer": [], "float": []}

        # A call's overhead is the time of a model that has next to nothing to do.
        x = Tensor("float32", (1,))
        idle = Graph([x], [Operator("FLOOR", [x], [x.like((1,))])]).serialize()
        one = [np.ones(1, np.float32)]
        sides = [_kernsmith(self.package, idle, one), _litert(idle, one)]
        self.overheads = [min(samples) for samples in alternate([side.run for side in sides])]

    def add(self, name: str, path: Path) -> None:
        model = path.read_bytes()
        inputs = _random_inputs(self.package, model)
        try:
            peer = _litert(model, inputs)
        except (RuntimeError, ValueError):
            self.report.notes.append(f"LiteRT refuses {name}")
            return
        ours = partial(_kernsmith, self.package, model, inputs)
        pairs = {name: (ours(), peer)}
        if name == _HEADLINE:
            pairs[f"{name}, two threads"] = (ours(threads=2), _litert(model, inputs, threads=2))
            pairs[f"{name}, tflite mode"] = (ours(requant="tflite"), peer)
            pairs[f"{name}, only ours capped at AVX2"] = (ours(max_isa="avx2"), peer)
        # A shared machine changes speed, so the peak is the better of two taken beside the model.
        peaks = [self._measure_peak()]
        rows = self._time(pairs)
        peaks.append(self._measure_peak())

        kind = "float" if inputs[0].dtype.kind == "f" else "integer"
        self.rows_by_kind[kind].append(rows[0])
        share = self._seconds_at_peak(path, peaks) / rows[0].ours.median
        self.report.rows += [Row(name, "LiteRT", rows[0].ours, rows[0].theirs, share), *rows[1:]]
        if name == _HEADLINE:
            self.report.summary["two threads over one"] = rows[0].ours.median / rows[1].ours.median
            loads = alternate(
                [
                    partial(self.package.Model, path),
                    lambda: Interpreter(str(path), num_threads=1).allocate_tensors(),
                ]
            )
            mine, theirs = map(Timing.of, loads)
            self.report.rows.append(Row(f"{name}, loading", "LiteRT", mine, theirs))

    def _time(self, pairs: dict[str, tuple[_Side, _Side]]) -> list[Row]:
        sides = list(dict.fromkeys(side for pair in pairs.values() for side in pair))
        # Idle threads spin for a while, and would take a core from the next side.
        pause = 0.03 if len(pairs) > 1 else 0
        timed = alternate([side.run for side in sides], _ROUNDS, pause_seconds=pause)
        samples = dict(zip(sides, timed, strict=True))
        rows = []
        for work, pair in pairs.items():
            _check_agreement(work, *pair)
            ours, theirs = map(Timing.of, (samples[side] for side in pair), self.overheads)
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
            comparison.report.summary[f"{kind} models, geometric mean"] = geometric_mean(rows)
    return comparison.report
