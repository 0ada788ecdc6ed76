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
from kernsmith._engine import version as _version
from kernsmith._interpreter import Interpreter, litert_delegate
from kernsmith._lowbit import LowbitMatMul
from kernsmith._model import Model, Signature, TensorInfo
from kernsmith._native import Error

__version__: str = _version

__all__ = [
    "Error",
    "Interpreter",
    "LowbitMatMul",
    "Model",
    "Signature",
    "TensorInfo",
    "add",
    "ceil",
    "copysign",
    "divide",
    "fixed_point_log",
    "floor",
    "litert_delegate",
    "matmul",
    "maximum",
    "minimum",
    "multiply",
    "rint",
    "squared_difference",
    "subtract",
    "trunc",
]
