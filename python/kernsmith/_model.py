"""Running .tflite models."""

import itertools
import os
import threading
import warnings
import weakref
from collections.abc import Callable, Sequence
from ctypes import byref, c_void_p
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from kernsmith import _native
from kernsmith._native import ArgumentError, Array, Requant, c_string, in_range, library


@dataclass(frozen=True)
class TensorInfo:
    """An 8-bit code q stands for scale * (q - zero_point). Other types have a scale of 0."""

    name: str
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    scale: float
    zero_point: int


def _listed(getter: Callable[[c_void_p, int], Any], handle: c_void_p) -> list[Any]:
    return list(itertools.takewhile(bool, (getter(handle, i) for i in itertools.count())))


def _describe(info: _native.TensorInfo) -> TensorInfo:
    return TensorInfo(
        info.name.decode(errors="replace"),
        info.shape.to_tuple(),
        _native.DTYPES[info.format.type],
        info.format.scale,
        info.format.zero_point,
    )


def buffers(arrays: Sequence[Array]) -> Any:
    items = [_native.Buffer(array.ctypes.data, array.nbytes) for array in arrays]
    return (_native.Buffer * len(items))(*items)


class Model:
    """A model, packed and planned. Threads that share one take turns; `clone` avoids that."""

    inputs: tuple[TensorInfo, ...]
    outputs: tuple[TensorInfo, ...]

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
    ) -> None:
        """`path` is a .tflite file, its contents as bytes, "mobilenet_v1" or "mobilenet_v2"."""
        options = _native.ModelOptions(
            _native.make_options(requant, threads, max_isa, kernel),
            0 if batch is None else in_range("batch", batch, 1, 2**31 - 1),
            c_string(tuning),
        )
        handle = c_void_p()
        if isinstance(path, bytes):
            library.kernsmith_model_from_bytes(path, len(path), options, byref(handle))
        else:
            library.kernsmith_model_load(c_string(path), options, byref(handle))
        self._adopt(handle)
        for warning in _listed(library.kernsmith_model_warning, handle):
            warnings.warn(warning.decode(errors="replace"), stacklevel=2)

    def _adopt(self, handle: c_void_p) -> None:
        self._handle = handle
        self._lock = threading.Lock()
        # At exit another thread may still be running it.
        weakref.finalize(self, library.kernsmith_model_destroy, handle).atexit = False
        self.inputs, self.outputs = (
            tuple(_describe(info.contents) for info in _listed(getter, handle))
            for getter in (library.kernsmith_model_input, library.kernsmith_model_output)
        )

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Model cannot be copied or pickled; use clone(), or load it again")

    def clone(self, *, threads: int = 1) -> "Model":
        """Another instance, which shares the packed weights and can run at the same time."""
        handle = c_void_p()
        threads = in_range("threads", threads, 1, 256)
        library.kernsmith_model_clone(self._handle, threads, byref(handle))
        twin = object.__new__(type(self))
        twin._adopt(handle)
        return twin

    def run(self, *inputs: ArrayLike) -> list[Array]:
        """Takes one array for each input; a batch axis of size 1 may be left out."""
        if len(inputs) != len(self.inputs):
            raise ArgumentError(f"the model has {len(self.inputs)} inputs, but got {len(inputs)}")
        arrays = [_native.dense(values) for values in inputs]
        for index, (array, wanted) in enumerate(zip(arrays, self.inputs, strict=True)):
            if array.dtype != wanted.dtype or wanted.shape not in (array.shape, (1, *array.shape)):
                raise ArgumentError(
                    f"input {index} must be {wanted.dtype} {wanted.shape},"
                    f" but is {array.dtype} {array.shape}"
                )
        results = [np.empty(output.shape, output.dtype) for output in self.outputs]
        with self._lock:
            library.kernsmith_model_run(
                self._handle, buffers(arrays), len(arrays), buffers(results), len(results)
            )
        return results
