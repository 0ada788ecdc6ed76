"""Encoders beside LiteRT, and language models beside LiteRT and llama.cpp.

It takes every .tflite file in the folder that --transformers names. One with the signature `decode`
is a language model. For NAME_*int4*.tflite and NAME_*int8*.tflite, llama.cpp runs too if the
package llama-cpp-python is installed and NAME*.gguf, in float16, lies beside them.
"""

import importlib
import importlib.metadata
import importlib.util
import sys
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from bench.peers import decoders
from bench.peers.frame import Report, Row, Settings, Timing, alternate, geometric_mean
from tools.tflite_builder import Array

_ROUNDS = 9
_LLAMA_WEIGHTS = {"int4": "Q4_0", "int8": "Q8_0"}
# Of the outputs' spread. Where activations are quantized, each side has noise of its own.
_FLOAT_TOLERANCE = 1e-3
_QUANTIZED_TOLERANCE = 0.3


def _pause(threads: int) -> float:
    """Idle threads spin for a while, and would take a core from the next side."""
    return 0.03 if threads > 1 else 0


def _time_in_turn(sides: Mapping[str, Callable[[], object]], threads: int) -> dict[str, Timing]:
    samples: dict[str, list[float]] = {name: [] for name in sides}
    for _ in range(1 + _ROUNDS):
        for name, side in sides.items():
            time.sleep(_pause(threads))
            start = time.perf_counter()
            side()
            samples[name].append(time.perf_counter() - start)
    return {name: Timing.of(own[1:]) for name, own in samples.items()}


def _check_agreement(path: Path, ours: Array, theirs: Array) -> None:
    is_quantized = any(width in path.stem for width in _LLAMA_WEIGHTS)
    error = (ours.ravel() - theirs.ravel()).std() / theirs.std()
    if not error <= (_QUANTIZED_TOLERANCE if is_quantized else _FLOAT_TOLERANCE):
        sys.exit(f"{path.stem}: the outputs differ from LiteRT's by {error:.2g} of their spread")


def _compare_encoder(path: Path, model: Any, threads: int) -> Row:
    random = np.random.default_rng(1)
    # Integers may be tokens or a mask, and 1 suits both.
    inputs = [
        (
            random.uniform(-1, 1, info.shape) if info.dtype.kind == "f" else np.ones(info.shape)
        ).astype(info.dtype)
        for info in model.inputs
    ]
    peer = Interpreter(str(path), num_threads=threads)
    peer.allocate_tensors()
    for details, values in zip(peer.get_input_details(), inputs, strict=True):
        peer.set_tensor(details["index"], values)
    sides = [partial(model.run, *inputs), peer.invoke]
    times = alternate(sides, _ROUNDS, pause_seconds=_pause(threads))
    for ours, details in zip(model.run(*inputs), peer.get_output_details(), strict=True):
        _check_agreement(path, ours, peer.get_tensor(details["index"]))
    return Row(path.stem, "LiteRT", Timing.of(times[0]), Timing.of(times[1]))


def _llama_cpp(
    path: Path, script: decoders.Script, threads: int, report: Report
) -> dict[str, decoders.Decoder]:
    weights = next((name for width, name in _LLAMA_WEIGHTS.items() if width in path.stem), None)
    file = next(path.parent.glob(f"{path.stem.split('_')[0]}*.gguf"), None)
    if weights is None or file is None or importlib.util.find_spec("llama_cpp") is None:
        report.notes.append(f"{path.stem}: not compared with llama.cpp")
        return {}
    report.versions["llama-cpp-python"] = importlib.metadata.version("llama-cpp-python")
    return {f"llama.cpp {weights}": decoders.LlamaCpp(script, file, weights, threads)}


def _compare_decoder(path: Path, model: Any, threads: int, report: Report) -> None:
    script = decoders.Script(model)
    ours, litert = decoders.Kernsmith(script, model), decoders.LiteRt(script, path, threads)
    peers = {"LiteRT": litert} | _llama_cpp(path, script, threads, report)
    sides = {"ours": ours} | peers
    for phase, tokens in (("prefill", script.prompt), ("decode", decoders.DECODED)):
        times = _time_in_turn({name: getattr(side, phase) for name, side in sides.items()}, threads)
        work = f"{path.stem}, {phase} of {tokens}"
        report.rows += [Row(work, peer, times["ours"], times[peer]) for peer in peers]
        report.groups[work] = [times["LiteRT"].median / times["ours"].median]
        report.summary[f"{work}, tokens a second"] = tokens / times["ours"].median
    _check_agreement(path, ours.logits, litert.logits)
    # A token reads every weight once, and they are nearly all of the file.
    size = path.stat().st_size
    report.summary[f"{path.stem}, decode, GB/s"] = (
        size * decoders.DECODED / times["ours"].median / 1e9
    )
    report.summary[f"{path.stem}, reading as many bytes, GB/s"] = _read_rate(size) / 1e9


def _read_rate(size: int) -> float:
    """Bytes a second, for one thread."""
    memory = np.ones(size // 8, np.uint64)
    return size / _time_in_turn({"read": memory.view(np.uint8).max}, 1)["read"].median


def compare(settings: Settings) -> Report:
    folder = settings.transformers
    files = (
        [path for path in sorted(folder.glob("*.tflite")) if settings.only in path.stem]
        if folder
        else []
    )
    if not files:
        return Report(notes=["skipped: name a folder of .tflite files with --transformers"])
    sys.path.insert(0, str(settings.built("//python:package", "site")))
    package = importlib.import_module("kernsmith")
    report = Report(versions={"LiteRT": importlib.metadata.version("ai-edge-litert")})
    encoders: dict[str, list[Row]] = {}
    for path in files:
        model = package.Model(path, threads=settings.threads)
        if "decode" in model.signatures:
            _compare_decoder(path, model, settings.threads, report)
        else:
            report.rows.append(_compare_encoder(path, model, settings.threads))
            encoders.setdefault(path.stem.split("_")[-1], []).append(report.rows[-1])
    for kind, rows in encoders.items():
        report.summary[f"{kind} encoders, geometric mean"] = geometric_mean(rows)
        report.groups[f"{len(rows)} {kind} encoders"] = [row.ratio for row in rows]
    return report
