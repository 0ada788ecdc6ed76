"""Spoils a graph but keeps its file well formed, so that the damage reaches the operators."""

import math

import numpy as np

from tools.tflite_builder import Operator, Tensor

from .draw import Draw

_INTEGERS = (0, 1, 2, 3, -1, -2, 5, 8, 9, 31, 32, 65536, 2**30, 2**31 - 1, -(2**31))
_REALS = (0.0, -1.0, 1e-45, 1e-30, 1e30, 3.4e38, math.inf, math.nan)
_TYPES = ("float32", "float16", "int8", "uint8", "int16", "int32", "int64")
_BYTE_OPTIONS = (
    "idxOutType",
    "mode",
    "padding",
    "fusedActivationFunction",
    "outputType",
    "outType",
)


def _operand(draw: Draw, operator: Operator) -> Tensor:
    return draw.choice([t for t in (*operator.inputs, *operator.outputs) if t is not None])


def _refit(tensor: Tensor) -> None:
    """Keeps a constant's buffer the right size, because the reader would refuse it."""
    if tensor.data is not None:
        with np.errstate(all="ignore"):
            dtype = "int8" if tensor.dtype in ("int4", "int2") else tensor.dtype
            tensor.data = np.resize(tensor.data, tensor.shape).astype(dtype)


def _change_option(draw: Draw, operator: Operator) -> None:
    for name in draw.sample(list(operator.options), min(len(operator.options), 1)):
        value = operator.options[name]
        if isinstance(value, bool):
            operator.options[name] = not value
        elif isinstance(value, float):
            operator.options[name] = draw.choice(_REALS)
        elif isinstance(value, list):
            operator.options[name] = draw.choices(_INTEGERS, k=draw.randint(0, 9))
        else:
            operator.options[name] = draw.choice(range(8) if name in _BYTE_OPTIONS else _INTEGERS)


def _change_index(draw: Draw, operator: Operator) -> None:
    for tensor in operator.inputs:
        if tensor and tensor.data is not None and tensor.data.size and tensor.data.itemsize >= 4:
            values = tensor.data.flatten()
            values[draw.randrange(values.size)] = draw.choice(_INTEGERS)
            tensor.data = values.reshape(tensor.shape)


def _change_shape(draw: Draw, operator: Operator) -> None:
    tensor = _operand(draw, operator)
    shape, axis = list(tensor.shape), draw.randint(0, len(tensor.shape))
    shape[axis : axis + draw.randint(0, 2)] = draw.choices((0, 1, 1, 2, 3), k=draw.randint(0, 4))
    tensor.shape = tuple(shape)
    _refit(tensor)


def _change_format(draw: Draw, operator: Operator) -> None:
    tensor = _operand(draw, operator)
    if draw.chance(0.5):
        tensor.scales = [draw.choice(_REALS)] * max(len(tensor.scales), 1)
    else:
        tensor.dtype = draw.choice(_TYPES)
        tensor.zero_point = draw.choice((0, 0, 127, -129, 256))
        _refit(tensor)


def _rewire(draw: Draw, operator: Operator) -> None:
    others = [None, *(_operand(draw, other) for other in draw.graph.operators)]
    inputs, position = list(operator.inputs), draw.randint(0, len(operator.inputs))
    inputs[position : position + 1] = draw.choices(others, k=draw.randint(0, 2))
    operator.inputs = inputs


def _rename(draw: Draw, operator: Operator) -> None:
    operator.name = draw.choice(draw.graph.operators).name


def damage(draw: Draw) -> None:
    changes = (_change_option, _change_index, _change_shape, _change_format, _rewire, _rename)
    for change in draw.choices(changes, (4, 4, 4, 4, 2, 1), k=draw.randint(1, 3)):
        change(draw, draw.choice(draw.graph.operators))
    if draw.chance(0.8):  # A result with no declared shape agrees with any that is computed.
        for tensor in draw.graph.results:
            tensor.shape = ()
