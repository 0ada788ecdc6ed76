"""Operators that combine the elements along axes: reductions, softmax and normalizations."""

import math

import numpy as np

from tools.tflite_builder import Operator, Shape, Tensor, constant, type_code

from .agreement import Agreement, approximate, exact_if_quantized
from .draw import Draw


def _exact_unless_float(x: Tensor) -> Agreement:
    return Agreement.FLOAT_ROUNDING if x.dtype.startswith("float") else Agreement.EXACT


def _codes(x: Tensor, shape: Shape, scale: float, uint8_zero_point: int) -> Tensor:
    """A result like x, whose quantization, if it has any, the operator dictates."""
    if not x.quantized:
        return Tensor(x.dtype, shape)
    return Tensor(x.dtype, shape, (scale,), uint8_zero_point + int(np.iinfo(x.dtype).min))


def _in_another_type(draw: Draw, x: Tensor, *dtypes: str) -> Tensor:
    """Now and then a new input of one of these types, and otherwise x."""
    if draw.chance(0.7):
        return x
    dtype = draw.choice(dtypes)
    if dtype == "int16":
        return draw.feed(Tensor(dtype, x.shape, (draw.scale_near(2e-4, 2),)))
    other = Tensor(dtype, x.shape)
    draw.graph.inputs.append(other)
    draw.input_values[other] = draw.values("int8", x.shape).astype(dtype)
    return other


def _reduce(name: str, draw: Draw, x: Tensor, axes: list[int], scale: float | None) -> None:
    """With no `scale`, the result is quantized as x is."""
    keep_dims = draw.chance(0.5)
    shape = np.zeros(x.shape).sum(tuple({a % len(x.shape) for a in axes}), keepdims=keep_dims).shape
    y = x.like(shape)
    if scale is not None and x.dtype == "int16":
        y.scales = (draw.scale_near(scale, 2),)
    elif scale is not None and x.quantized:
        y = draw.tensor(x.dtype, shape, draw.scale_near(scale))
    operator = Operator(name, [x, constant(axes)], [y], "ReducerOptions", {"keepDims": keep_dims})
    draw.add(operator, _exact_unless_float(x))


def _axes(draw: Draw, x: Tensor) -> list[int]:
    if len(x.shape) == 4 and draw.chance(0.4):
        return [1, 2]
    return [draw.axis(x) for _ in range(draw.randint(1, len(x.shape)))]


def mean(draw: Draw, x: Tensor) -> None:
    x = _in_another_type(draw, x, "int16", "int32", "int64")
    _reduce("MEAN", draw, x, _axes(draw, x), None if draw.chance(0.3) else x.scale)


def total(draw: Draw, x: Tensor) -> None:
    x = _in_another_type(draw, x, "int16", "int32", "int64")
    # LiteRT's own long sums of floats are not accurate enough to compare with.
    axes = [draw.axis(x)] if x.dtype == "float32" else _axes(draw, x)
    _reduce("SUM", draw, x, axes, x.scale * math.sqrt(math.prod(x.shape[a] for a in axes)))


def product(draw: Draw, x: Tensor) -> None:
    draw.reference_strays = True  # It rounds after every factor.
    shape = (*x.shape[:-1], draw.randint(1, 4))
    x = _in_another_type(draw, draw.feed(x.like(shape)), "int32", "int64")
    _reduce("REDUCE_PROD", draw, x, [-1], (100 * x.scale) ** shape[-1] / 100)


def extreme(name: str, draw: Draw, x: Tensor) -> None:
    x = _in_another_type(draw, x, "int16", "int32", "int64")
    _reduce(name, draw, x, _axes(draw, x), None)


def logical(name: str, draw: Draw, x: Tensor) -> None:
    axes, flags = _axes(draw, x), Tensor("bool", x.shape)
    is_rare = draw.values("uint8", x.shape) < draw.choice((1, 8, 64))
    draw.graph.inputs.append(flags)
    draw.input_values[flags] = is_rare if name == "REDUCE_ANY" else ~is_rare
    _reduce(name, draw, flags, axes, None)


def arg_extreme(name: str, draw: Draw, x: Tensor) -> None:
    x = _in_another_type(draw, x, "int32")
    axis, dtype = draw.axis(x), draw.choice(("int32", "int64"))
    y = Tensor(dtype, np.zeros(x.shape).sum(axis).shape)
    inputs = [x, constant([axis], draw.choice(("int32", "int64")))]
    table = "ArgMaxOptions" if name == "ARG_MAX" else "ArgMinOptions"
    draw.add(Operator(name, inputs, [y], table, {"outputType": type_code(dtype)}))


def softmax(draw: Draw, x: Tensor) -> None:
    # LiteRT aborts unless beta * scale * 2^26 exceeds 1.
    beta = max(draw.choice((1.0, 1.0, 0.3, 2.5)), 2**-25 / x.scale)
    y = _codes(x, x.shape, 1 / 256, 0)
    draw.add(Operator("SOFTMAX", [x], [y], "SoftmaxOptions", {"beta": beta}), exact_if_quantized(x))


def int16_softmax(draw: Draw, x: Tensor) -> None:
    draw.reference_strays = True
    if x.dtype == "int8":
        y = Tensor("int16", x.shape, (2**-16,), -(2**15))
    else:
        x = draw.feed(Tensor("int16", x.shape, (draw.scale_near(2e-4, 4),)))
        y = Tensor("int16", x.shape, (2**-15,))
    draw.add(Operator("SOFTMAX", [x], [y], "SoftmaxOptions", {"beta": 1.0}))


def log_softmax(draw: Draw, x: Tensor) -> None:
    if x.quantized and 255 * x.scale + np.log(x.shape[-1]) > 15:
        # LiteRT cuts results that are a few codes from the lowest down to it.
        x = draw.add(Operator("QUANTIZE", [x], [Tensor(x.dtype, x.shape, [1 / 32], x.zero_point)]))
    draw.add(Operator("LOG_SOFTMAX", [x], [_codes(x, x.shape, 1 / 16, 255)]), approximate(x))


def l2_normalization(draw: Draw, x: Tensor) -> None:
    y = _codes(x, x.shape, 1 / 128, 128)
    draw.add(Operator("L2_NORMALIZATION", [x], [y], "L2NormOptions"), exact_if_quantized(x))


def local_response_normalization(draw: Draw, x: Tensor) -> None:
    options: dict[str, object] = {
        "radius": draw.choice((0, 2, 5, 20)),
        "bias": draw.uniform(0.5, 2),
        "alpha": draw.choice((1e-4, 0.1, 1.0)),
        "beta": draw.choice((0.5, 0.75, 1.3)),
    }
    table = "LocalResponseNormalizationOptions"
    operator = Operator("LOCAL_RESPONSE_NORMALIZATION", [x], [x.like(x.shape)], table, options)
    draw.add(operator, Agreement.FLOAT_ROUNDING)


def cumsum(draw: Draw, x: Tensor) -> None:
    x = _in_another_type(draw, x, "int32", "int64")
    options: dict[str, object] = {"exclusive": draw.chance(0.5), "reverse": draw.chance(0.5)}
    inputs = [x, constant(draw.axis(x))]
    operator = Operator("CUMSUM", inputs, [x.like(x.shape)], "CumsumOptions", options)
    draw.add(operator, _exact_unless_float(x))


def segment_sum(draw: Draw, x: Tensor) -> None:
    x = _in_another_type(draw, x, "int32")
    segments = np.cumsum([0, *draw.choices((0, 1), k=x.shape[0] - 1)])
    y = x.like((int(segments[-1]) + 1, *x.shape[1:]))
    draw.add(Operator("SEGMENT_SUM", [x, constant(segments)], [y]), _exact_unless_float(x))


def unsorted_segments(name: str, draw: Draw, x: Tensor) -> None:
    if name != "UNSORTED_SEGMENT_PROD":
        x = _in_another_type(draw, x, "int32")
    count = x.shape[0] // 2 + 1
    # An empty segment's maximum is so large that the operators after it would overflow.
    numbers = [*range(count), *draw.choices(range(-1, count), k=x.shape[0] - count)]
    segments = constant(draw.sample(numbers, len(numbers)))
    y = x.like((count, *x.shape[1:]))
    draw.add(Operator(name, [x, segments, constant([count])], [y]), _exact_unless_float(x))
