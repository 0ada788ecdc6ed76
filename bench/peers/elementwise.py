"""Binary operations and rounding beside LiteRT, and the logarithm beside its scalar variants."""

import ctypes
import importlib.metadata
import json
import statistics
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from bench.peers.frame import Report, Row, Settings, Timing, alternate
from tools.tflite_builder import Graph, Operator, Tensor

_ELEMENTS = 65536
_LOG_BATCH = 1000
# Nothing is subtracted on our side: this many runs share each call from Python.
_CALLS = 32

# The values of the enumerators in include/kernsmith.
_BINARY_OPS = {
    "ADD": 0,
    "SUB": 1,
    "MUL": 2,
    "DIV": 3,
    "MINIMUM": 4,
    "MAXIMUM": 5,
    "SQUARED_DIFFERENCE": 6,
}
_ROUNDINGS = {"ROUND": 0, "FLOOR": 1, "CEIL": 2}
_TYPES = {"float32": 0, "int8": 2, "uint8": 3}
_MODES = {"fp32": 0, "rndnu": 1, "tflite": 2}

# The scale and int8 zero point of the two inputs and the output.
_QUANTIZATION = ((0.021337, -9), (0.034721, 14), (0.060913, 5))


class _Format(ctypes.Structure):
    _fields_ = (("type", ctypes.c_int), ("scale", ctypes.c_float), ("zero", ctypes.c_int32))


@dataclass(frozen=True)
class _Work:
    op: str
    dtype: str = "float32"
    mode: str = "fp32"

    def __str__(self) -> str:
        mode = "" if self.dtype == "float32" else f", {self.mode}"
        return f"{self.dtype} {self.op.lower()}{mode}"

    def tensors(self, count: int) -> list[Tensor]:
        """The inputs, then the output."""
        if self.dtype == "float32":
            return [Tensor(self.dtype, (count,)) for _ in range(2 if self.op in _ROUNDINGS else 3)]
        offset = 128 if self.dtype == "uint8" else 0
        return [Tensor(self.dtype, (count,), [s], zero + offset) for s, zero in _QUANTIZATION]


_WORK = [
    *(_Work(op, "int8", mode) for op in ("ADD", "MUL") for mode in _MODES),
    *(_Work(op, "uint8") for op in ("ADD", "MUL")),
    *(_Work(op) for op in (*_BINARY_OPS, *_ROUNDINGS)),
]


def _interpreter(work: _Work, count: int) -> Any:
    """A model of the one operator, with its inputs set. Tensor i is work.tensors()[i]."""
    *inputs, output = work.tensors(count)
    options = f"{work.op.title()}Options" if work.op in ("ADD", "SUB", "MUL", "DIV") else ""
    model = Graph(inputs, [Operator(work.op, inputs, [output], options)]).serialize()
    interpreter = Interpreter(model_content=model, num_threads=1)
    interpreter.allocate_tensors()
    random = np.random.default_rng(0)
    for index in range(len(inputs)):
        if work.dtype == "float32":
            values = random.uniform(-8, 8, count).astype(work.dtype)
        else:
            values = np.frombuffer(random.bytes(count), work.dtype)
        interpreter.set_tensor(index, values)
    return interpreter


@contextmanager
def _our_call(
    library: ctypes.CDLL, work: _Work, addresses: list[ctypes.c_void_p]
) -> Iterator[Callable[[], object]]:
    calls, count = ctypes.c_size_t(_CALLS), ctypes.c_size_t(_ELEMENTS)
    if work.op in _ROUNDINGS:
        yield partial(library.RunRound, calls, _ROUNDINGS[work.op], count, *addresses)
        return
    formats = (_Format * 3)(
        *(_Format(_TYPES[t.dtype], t.scale, t.zero_point) for t in work.tensors(_ELEMENTS))
    )
    library.CreateBinary.restype = ctypes.c_void_p
    binary = ctypes.c_void_p(
        library.CreateBinary(_BINARY_OPS[work.op], formats, _MODES[work.mode], count)
    )
    if not binary:
        raise SystemExit(f"{work}: kernsmith refused it")
    try:
        yield partial(library.RunBinary, calls, binary, *addresses)
    finally:
        library.DestroyBinary(binary)


def _beside_litert(library: ctypes.CDLL, work: _Work) -> Row:
    peer, tiny_peer = _interpreter(work, _ELEMENTS), _interpreter(work, 1)
    output = len(work.tensors(1)) - 1
    peer.invoke()
    expected = peer.get_tensor(output).astype(np.float64)
    peer.tensor(output)().fill(0)

    # At this size speed depends on where the arrays lie in the L2 cache, so we use the peer's.
    addresses = [ctypes.c_void_p(peer.tensor(i)().ctypes.data) for i in range(output + 1)]
    with _our_call(library, work, addresses) as call:
        call()
        difference = np.abs(peer.get_tensor(output) - expected).max()
        if not difference <= (0 if work.dtype == "float32" else 1):
            raise SystemExit(f"{work}: LiteRT's output differs by {difference}")
        ours, theirs, overhead = alternate([call, peer.invoke, tiny_peer.invoke], 15, 0.005)
    return Row(
        str(work),
        "LiteRT",
        Timing.of([seconds / _CALLS for seconds in ours]),
        Timing.of(theirs, statistics.median(overhead)),
    )


def _logarithm(settings: Settings, work: str) -> Row | None:
    """The best vector variant beside the best scalar one, if this CPU runs any."""
    command = [
        str(settings.built("//bench/generated:u32_vlog")),
        f"--benchmark_filter=/{_LOG_BATCH}$",
        "--benchmark_repetitions=9",
        "--benchmark_min_time=0.005",
        "--benchmark_enable_random_interleaving",
        "--benchmark_format=json",
    ]
    samples: defaultdict[str, list[float]] = defaultdict(list)
    for run in json.loads(subprocess.check_output(command))["benchmarks"]:
        if run["run_type"] == "iteration":
            samples[run["name"].partition("/")[0]].append(run["real_time"] * 1e-9)
    fastest_first = sorted(samples, key=lambda name: statistics.median(samples[name]))
    scalar = next(name for name in fastest_first if "_scalar_" in name)
    vector = next((name for name in fastest_first if "_scalar_" not in name), None)
    if vector is None:
        return None
    return Row(work, scalar, Timing.of(samples[vector]), Timing.of(samples[scalar]))


def compare(settings: Settings) -> Report:
    report = Report(versions={"LiteRT": importlib.metadata.version("ai-edge-litert")})
    report.notes.append(f"{_ELEMENTS} elements, one thread; LiteRT less its time on one element.")
    path = settings.built("//bench/peers/elementwise_native:libelementwise.so")
    library = ctypes.CDLL(str(path))
    report.rows += [_beside_litert(library, work) for work in _WORK if settings.only in str(work)]
    if settings.only in (work := f"u32_vlog, batch {_LOG_BATCH}"):
        if row := _logarithm(settings, work):
            report.rows.append(row)
        else:
            report.notes.append(f"{work}: skipped, as this CPU runs no vector variant.")
    return report
