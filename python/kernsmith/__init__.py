"""Fast CPU kernels for inference, and a runtime for TensorFlow Lite models."""

from kernsmith._arrays import (
    add,
    ceil,
    copysign,
    divide,
    fixed_point_log,
    floor,
    matmul,
    maximum,
    minimum,
    multiply,
    rint,
    squared_difference,
    subtract,
    trunc,
)
from kernsmith._model import Model, TensorInfo
from kernsmith._native import Error
from kernsmith._native import library as _library

__version__: str = _library.kernsmith_version().decode()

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
