"""The low-bit product."""

import threading
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from kernsmith import _engine, _native
from kernsmith._native import ArgumentError, Array, dense, in_range

# The C++ DataType for each width.
_TYPES = {8: 2, 4: 11, 2: 12}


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
        addend = np.zeros(n, np.float32) if bias is None else _floats(bias)
        if addend.shape != (n,):
            raise ArgumentError(f"the bias has shape {addend.shape}, not {(n,)}")

        self._layer = _engine.LowbitLayer.quantize(
            _TYPES[bits],
            0 if block is None else in_range("block", block, 1, k),
            matrix,
            addend,
            _native.make_options("fp32", threads, max_isa, kernel),
        )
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
            self._layer.run(rows.size // self._depth, rows, product)
        return product
