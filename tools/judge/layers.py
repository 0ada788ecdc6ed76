"""A model of unconnected layers, from descriptions such as conv:int8:56x56x64:3x3s2:128."""

import re

import numpy as np

from tools.judge.builds import HOST, RefusedError
from tools.tflite_builder import Graph, Operator, Tensor

_SIZE = r"([1-9]\d{0,5})"
_IMAGE = rf"{_SIZE}x{_SIZE}x{_SIZE}:{_SIZE}x{_SIZE}(?:s{_SIZE})?"
_FORMS = {
    "conv": rf"(f32|int8|dynamic8):{_IMAGE}:{_SIZE}",
    "depthwise": rf"(f32|int8):{_IMAGE}",
    "product": rf"(f32|int8|dynamic8|dynamic4):{_SIZE}x{_SIZE}:{_SIZE}",
}
_MOST_WEIGHTS = 2**28
# The sign that this CPU's kernels read, so that no layer is timed with a conversion.
_CODES = ("uint8", 128) if HOST == "x86_64" else ("int8", 0)


def _activations(kind: str, *shape: int) -> Tensor:
    return (
        Tensor(_CODES[0], shape, [0.1], _CODES[1]) if kind == "int8" else Tensor("float32", shape)
    )


def _constants(kind: str, channels: int, *shape: int) -> list[Tensor]:
    if np.prod(shape, dtype=float) > _MOST_WEIGHTS:
        raise RefusedError(f"a layer has more than {_MOST_WEIGHTS} weights")
    values = np.random.default_rng(1).integers(-7, 8, shape, np.int8)
    if kind == "int8":
        dtype, zero = _CODES
        weights = Tensor(
            dtype, shape, [0.01], zero, data=(values.astype("i2") + zero).astype(dtype)
        )
        return [weights, Tensor("int32", (channels,), [0.001], data=np.zeros(channels, "i4"))]
    bias = Tensor("float32", (channels,), data=np.zeros(channels, "f4"))
    if kind == "f32":  # Thirds, which no narrower type holds.
        return [Tensor("float32", shape, data=(values / 3).astype("f4")), bias]
    return [Tensor(f"int{kind[-1]}", shape, [0.01], data=values), bias]


def _operator(text: str) -> Operator:
    form, _, rest = text.partition(":")
    match = re.fullmatch(_FORMS[form], rest) if form in _FORMS else None
    if match is None:
        raise RefusedError(f"cannot read the layer {text!r}; see scripts/judge table --help")
    kind, sizes = match[1], [int(size or 1) for size in match.groups()[1:]]
    if form == "product":
        rows, depth, columns = sizes
        inputs = [_activations(kind, rows, depth), *_constants(kind, columns, columns, depth)]
        outputs = [_activations(kind, rows, columns)]
        return Operator("FULLY_CONNECTED", inputs, outputs, "FullyConnectedOptions")
    height, width, channels, window_height, window_width, stride, *columns_given = sizes
    (columns,) = columns_given or [channels]
    shape = (columns if form == "conv" else 1, window_height, window_width, channels)
    inputs = [_activations(kind, 1, height, width, channels), *_constants(kind, columns, *shape)]
    outputs = [_activations(kind, 1, -(-height // stride), -(-width // stride), columns)]
    options: dict[str, object] = {"strideH": stride, "strideW": stride}
    if form == "conv":
        return Operator("CONV_2D", inputs, outputs, "Conv2DOptions", options)
    options["depthMultiplier"] = 1
    return Operator("DEPTHWISE_CONV_2D", inputs, outputs, "DepthwiseConv2DOptions", options)


def model_of(layers: list[str]) -> bytes:
    operators = [_operator(text) for text in layers]
    inputs = [tensor for operator in operators if (tensor := operator.inputs[0]) is not None]
    return Graph(inputs, operators).serialize()
