import os
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from kernsmith._arrays import BinaryFunction
from kernsmith._native import Requant

__all__ = [
    "Error",
    "Model",
    "TensorInfo",
    "add",
    "ceil",
    "copysign",
    "divide",
    "fixed_point_log",
    "floor",
    "matmul",
    "maximum",
    "minimum",
    "multiply",
    "rint",
    "squared_difference",
    "subtract",
    "trunc",
]
__version__: str

class Error(Exception): ...

@dataclass(frozen=True)
class TensorInfo:
    name: str
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    scale: float
    zero_point: int

class Model:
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
    ) -> None: ...
    def clone(self, *, threads: int = 1) -> Model: ...
    def run(self, *inputs: ArrayLike) -> list[NDArray[Any]]: ...

def matmul(
    a: ArrayLike,
    b: ArrayLike,
    *,
    dtype: DTypeLike | None = None,
    zero_points: tuple[int, int] = (0, 0),
    threads: int = 1,
    max_isa: str | None = None,
    kernel: str | None = None,
) -> NDArray[Any]: ...

add: BinaryFunction
subtract: BinaryFunction
multiply: BinaryFunction
divide: BinaryFunction
minimum: BinaryFunction
maximum: BinaryFunction
squared_difference: BinaryFunction
copysign: BinaryFunction

def rint(x: ArrayLike) -> NDArray[np.float32]: ...
def floor(x: ArrayLike) -> NDArray[np.float32]: ...
def ceil(x: ArrayLike) -> NDArray[np.float32]: ...
def trunc(x: ArrayLike) -> NDArray[np.float32]: ...
def fixed_point_log(x: ArrayLike, input_shift: int, output_scale: int) -> NDArray[np.uint16]: ...
