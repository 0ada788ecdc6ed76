"""Running .tflite models."""

import os
import threading
import warnings
import weakref
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from kernsmith import _native
from kernsmith._engine import Engine
from kernsmith._native import ArgumentError, Array, Requant, c_string, in_range

Shape = tuple[int, ...]

_BUILT_IN_NETWORKS = ("mobilenet_v1", "mobilenet_v2")
_MAIN = 0  # The engine numbers the main graph 0, and the signatures from 1.


@dataclass(frozen=True)
class TensorInfo:
    """A code q stands for scale * (q - zero_point). Types without codes have a scale of 0."""

    name: str
    shape: Shape
    dtype: np.dtype[Any]
    scale: float
    zero_point: int
    # The axes that the model leaves open. Along them, an input may have any size.
    open_axes: Shape = field(default=(), compare=False)
    # Whether only a run can tell an output's shape.
    varies: bool = field(default=False, compare=False)
    # The tensor's number and its own name in its graph. A signature may call it something else.
    index: int = field(default=0, compare=False)
    tensor_name: str = field(default="", compare=False)


@dataclass(frozen=True)
class Signature:
    """A graph of the model that is called by name."""

    inputs: dict[str, TensorInfo]
    outputs: dict[str, TensorInfo]


def _text(raw: bytes) -> str:
    return raw.decode(errors="replace")


def _fit(array: Array, wanted: TensorInfo, label: object) -> Array:
    """The array with the input's rank, if it has its type and its fixed sizes."""
    whole = array[np.newaxis] if array.ndim + 1 == len(wanted.shape) else array
    pattern = tuple(-1 if axis in wanted.open_axes else n for axis, n in enumerate(wanted.shape))
    if (
        whole.dtype == wanted.dtype
        and whole.ndim == len(pattern)
        and all(n in (-1, size) for n, size in zip(pattern, whole.shape, strict=True))
    ):
        return whole
    raise ArgumentError(
        f"input {label!r} must be {wanted.dtype} {pattern}, but is {array.dtype} {array.shape}"
    )


def _check_names(what: str, given: Iterable[str], known: Iterable[str]) -> None:
    if unknown := set(given).difference(known):
        raise ArgumentError(
            f"there is no {what} {min(unknown, key=str)!r}; there are {list(known)}"
        )


def _find_file(path: str | os.PathLike[str]) -> bytes:
    """Only a plain string can name a built-in network: Path("./x") has forgotten its "./"."""
    encoded = c_string(path)
    if isinstance(path, str) and path in _BUILT_IN_NETWORKS:
        return encoded
    _native.check_readable(path)
    return b"./" + encoded if os.fsdecode(encoded) in _BUILT_IN_NETWORKS else encoded


class Model:
    """A model, packed and planned. Threads that share one take turns; `clone` avoids that."""

    def __init__(
        self,
        path: str | os.PathLike[str] | bytes,
        *,
        requant: Requant = "fp32",
        threads: int = 1,
        batch: int | None = None,
        max_isa: str | None = None,
        kernel: str | None = None,
        tuning: str | os.PathLike[str] | None = None,
        weight_limit: int | None = None,
        run_limit: int | None = None,
    ) -> None:
        """`path` is a model file, its contents as bytes, "mobilenet_v1" or "mobilenet_v2"."""
        options = _native.make_options(requant, threads, max_isa, kernel)
        tuning_file = c_string(tuning)
        if tuning:
            _native.check_readable(tuning)
        engine = Engine.load(
            path if isinstance(path, bytes) else _find_file(path),
            not isinstance(path, bytes),
            options,
            tuning_file,
            0 if batch is None else in_range("batch", batch, 1, 2**31 - 1),
            0 if weight_limit is None else in_range("weight_limit", weight_limit, 1, 2**63 - 1),
            0 if run_limit is None else in_range("run_limit", run_limit, 1, 2**63 - 1),
        )
        self._adopt(engine)
        for warning in engine.warnings():
            warnings.warn(_text(warning), stacklevel=2)

    def _adopt(self, engine: Engine) -> None:
        self._engine = engine
        self._lock = threading.Lock()
        self._entries = {_text(name): 1 + i for i, name in enumerate(engine.signatures())}
        self._names = {
            entry: tuple(
                [_text(row[0]) for row in engine.describe(entry, side)] for side in (False, True)
            )
            for entry in self._entries.values()
        }
        _MODELS.add(self)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Model cannot be copied or pickled; use clone(), or load it again")

    def _describe(self, entry: int, *, outputs: bool) -> tuple[TensorInfo, ...]:
        rows = self._engine.describe(entry, outputs)
        return tuple(
            TensorInfo(
                _text(name),
                shape,
                dtype,
                scale,
                zero,
                tuple(axis for axis in range(len(shape)) if bits >> axis & 1),
                varies,
                index,
                _text(own_name),
            )
            for name, shape, dtype, scale, zero, bits, varies, index, own_name in rows
        )

    @property
    def inputs(self) -> tuple[TensorInfo, ...]:
        """The main graph's inputs, at their present shapes."""
        return self._describe(_MAIN, outputs=False)

    @property
    def outputs(self) -> tuple[TensorInfo, ...]:
        with self._lock:  # A run may be changing a shape.
            return self._describe(_MAIN, outputs=True)

    @property
    def signatures(self) -> dict[str, Signature]:
        with self._lock:
            return {
                name: Signature(
                    *(
                        {info.name: info for info in self._describe(entry, outputs=side)}
                        for side in (False, True)
                    )
                )
                for name, entry in self._entries.items()
            }

    def clone(self, *, threads: int = 1) -> "Model":
        """Another instance, which shares the packed weights and can run at the same time."""
        twin = object.__new__(type(self))
        twin._adopt(self._engine.clone(in_range("threads", threads, 1, 256)))
        return twin

    def resize(self, *shapes: Sequence[int], signature: str | None = None) -> None:
        """Gives the inputs these shapes, whether or not the model leaves their axes open."""
        sizes = [[in_range("a size", n, 0, 2**31 - 1) for n in shape] for shape in shapes]
        with self._lock:
            self._engine.resize(_MAIN if signature is None else self._entry(signature), sizes)

    def reset(self) -> None:
        """Clears the state, such as variables and LSTM cells, that lasts from run to run."""
        with self._lock:
            self._engine.reset()

    def run(self, *inputs: ArrayLike) -> list[Array]:
        """Takes one array for each input; a batch axis of size 1 may be left out."""
        with self._lock:
            return self._engine.run(_MAIN, inputs, ()) or self._fit_and_run(_MAIN, inputs, ())

    def call(
        self,
        signature: str,
        inputs: Mapping[str, ArrayLike],
        out: Mapping[str, Array] | None = None,
    ) -> dict[str, Array]:
        """Runs a signature. Results go into the arrays of `out`, which may also be inputs."""
        entry = self._entry(signature)
        input_names, output_names = self._names[entry]
        _check_names("input", inputs, input_names)
        _check_names("output", out or (), output_names)
        if len(inputs) < len(input_names):
            raise ArgumentError(
                f"inputs are missing: {[n for n in input_names if n not in inputs]}"
            )
        arrays = tuple(map(inputs.__getitem__, input_names))
        given = tuple(map(out.get, output_names)) if out else ()
        with self._lock:
            results = self._engine.run(entry, arrays, given) or self._fit_and_run(
                entry, arrays, given
            )
        return dict(zip(output_names, results, strict=True))

    def _entry(self, signature: str) -> int:
        _check_names("signature", [signature], self._entries)
        return self._entries[signature]

    def _fit_and_run(
        self, entry: int, inputs: tuple[ArrayLike, ...], out: tuple[Array | None, ...]
    ) -> list[Array]:
        wanted = self._describe(entry, outputs=False)
        if len(inputs) != len(wanted):
            raise ArgumentError(f"the model has {len(wanted)} inputs, but got {len(inputs)}")
        arrays = tuple(
            _fit(_native.dense(values), info, index if entry == _MAIN else info.name)
            for index, (values, info) in enumerate(zip(inputs, wanted, strict=True))
        )
        self._engine.resize(entry, [array.shape for array in arrays])
        results = self._engine.run(entry, arrays, out)
        if results is None:
            raise ArgumentError("an input is not aligned to the size of its elements")
        return results


_MODELS: weakref.WeakSet[Model] = weakref.WeakSet()


def _replace_busy_models() -> None:
    """A run that a fork interrupts has no thread to finish it, so the child starts afresh."""
    for model in list(_MODELS):
        if model._lock.locked():
            model._adopt(model._engine.clone(1))


os.register_at_fork(after_in_child=_replace_busy_models)
