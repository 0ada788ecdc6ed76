from collections.abc import Sequence
from typing import Any

import numpy as np

from kernsmith._native import Array, Options

# The members of the C++ TensorInfo: name, shape, type, scale, zero point, open axes as bits,
# varies, id and tensor name.
Row = tuple[bytes, tuple[int, ...], np.dtype[Any], float, int, int, bool, int, bytes]
# The array, whether it is stored transposed, its stride and its zero point.
Matrix = tuple[Array, bool, int, int]
# The type, the scale and the zero point.
Format = tuple[int, float, int]

version: str

def matmul(kind: int, a: Matrix, b: Matrix, product: Array, options: Options, /) -> None: ...
def combine(
    op: int,
    a: Array,
    b: Array,
    formats: Sequence[Format],
    low: float,
    high: float,
    options: Options,
    /,
) -> Array: ...
def round(rounding: int, x: Array, result: Array, /) -> None: ...
def fixed_point_log(x: Array, input_shift: int, output_scale: int, result: Array, /) -> None: ...

class LowbitLayer:
    @staticmethod
    def quantize(
        kind: int, block: int, weights: Array, bias: Array, options: Options, /
    ) -> LowbitLayer: ...
    def run(self, rows: int, x: Array, product: Array, /) -> None: ...

class Engine:
    @staticmethod
    def load(
        source: bytes,
        is_path: bool,
        options: Options,
        tuning: bytes,
        batch: int,
        weight_limit: int,
        run_limit: int,
        /,
    ) -> Engine: ...
    def clone(self, threads: int, /) -> Engine: ...
    def describe(self, entry: int, outputs: bool, /) -> list[Row]: ...
    def reset(self) -> None: ...
    def resize(self, entry: int, shapes: Sequence[Sequence[int]], /) -> None: ...
    def run(
        self, entry: int, inputs: tuple[object, ...], out: tuple[Array | None, ...], /
    ) -> list[Array] | None: ...
    def signatures(self) -> list[bytes]: ...
    def warnings(self) -> list[bytes]: ...
