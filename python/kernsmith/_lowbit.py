"""The low-bit product."""

import ctypes
import threading
import weakref
from ctypes import POINTER, byref, c_int, c_size_t, c_void_p
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from kernsmith import _native
from kernsmith._native import ArgumentError, Array, _declare, dense, in_range, library

# The C constant for each width.
_TYPES = {8: 2, 4: 11, 2: 12}


class _Format(ctypes.Structure):
    _fields_ = (("type", c_int), ("n", c_size_t), ("k", c_size_t), ("block", c_size_t))


_declare("quantize_weights", c_int, POINTER(_Format), c_void_p, c_void_p, c_void_p)
_declare(
    "lowbit_matmul_create",
    c_int,
    POINTER(_Format),
    *[c_void_p] * 3,
    POINTER(_native.Options),
    POINTER(c_void_p),
)
_declare("lowbit_matmul_destroy", None, c_void_p)
_declare("lowbit_matmul_run", c_int, c_void_p, c_size_t, c_void_p, c_void_p)


def _floats(values: ArrayLike) -> Array:
    array = dense(values)
    if array.dtype != np.float32:
        raise ArgumentError(f"the low-bit product takes float32, not {array.dtype}")
    return array


class LowbitMatMul:
    """`x @ weights.T + bias`, with weights [n, k] that are quantized and packed once.

    Each row of the weights has one scale, or with 4 bits one for each `block` weights, a multiple
    of 32 that divides k. Each row of x is quantized to 8 bits as it comes.
    """

    def __init__(
        self,
        weights: ArrayLike,
        bias: ArrayLike | None = None,
        *,
        bits: Literal[8, 4, 2] = 8,
        block: int | None = None,
        threads: int = 1,
        max_isa: str | None = None,
        kernel: str | None = None,
    ) -> None:
        matrix = _floats(weights)
        if matrix.ndim != 2:
            raise ArgumentError(f"the weights have shape {matrix.shape}, not (n, k)")
        n, k = matrix.shape
        if bits not in _TYPES:
            raise ArgumentError(f"bits is {bits!r}; it must be 8, 4 or 2")
        addend = None if bias is None else _floats(bias)
        if addend is not None and addend.shape != (n,):
            raise ArgumentError(f"the bias has shape {addend.shape}, not {(n,)}")

        layout = _Format(_TYPES[bits], n, k, 0 if block is None else in_range("block", block, 1, k))
        codes = np.empty((matrix.size * bits + 7) // 8, np.uint8)
        scales = np.empty((n, 1 if block is None else k // block), np.float32)
        library.kernsmith_quantize_weights(
            layout, matrix.ctypes.data, codes.ctypes.data, scales.ctypes.data
        )
        self._handle = c_void_p()
        library.kernsmith_lowbit_matmul_create(
            layout,
            codes.ctypes.data,
            scales.ctypes.data,
            None if addend is None else addend.ctypes.data,
            _native.make_options("fp32", threads, max_isa, kernel),
            byref(self._handle),
        )
        weakref.finalize(self, library.kernsmith_lowbit_matmul_destroy, self._handle).atexit = False
        self._lock = threading.Lock()
        self._columns, self._depth = n, k

    def __call__(self, x: ArrayLike) -> Array:
        """The float32 product [..., n] of rows [..., k]."""
        rows = _floats(x)
        if rows.shape[-1:] != (self._depth,):
            raise ArgumentError(
                f"cannot multiply shape {rows.shape} by weights of depth {self._depth}"
            )
        product = np.empty((*rows.shape[:-1], self._columns), np.float32)
        with self._lock:
            library.kernsmith_lowbit_matmul_run(
                self._handle, rows.size // self._depth, rows.ctypes.data, product.ctypes.data
            )
        return product
