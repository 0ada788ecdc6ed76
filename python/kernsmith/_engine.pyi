from collections.abc import Sequence
from typing import Any

import numpy as np

from kernsmith._native import Array

# The members of the C++ TensorInfo: name, shape, type, scale, zero point, open axes as bits,
# varies, id and tensor name.
Row = tuple[bytes, tuple[int, ...], np.dtype[Any], float, int, int, bool, int, bytes]

class Engine:
    @staticmethod
    def load(
        source: bytes,
        is_path: bool,
        requant: int,
        max_isa: bytes,
        kernel: bytes,
        tuning: bytes,
        threads: int,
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
