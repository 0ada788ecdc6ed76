"""Products of two activations, and the transposes that fold into them."""

import math

from tools.tflite_builder import Operator, Tensor, constant

from .agreement import approximate
from .draw import Draw


def _some_axes(draw: Draw, rank: int) -> list[int]:
    """A permutation, which mostly leaves the last axis near the end, where it can fold."""
    axes = draw.sample(range(rank - 1), rank - 1)
    axes.insert(draw.choice((rank - 1, rank - 1, rank - 2, 0)), rank - 1)
    return axes


def _transpose(draw: Draw, x: Tensor, axes: list[int]) -> Tensor:
    y = x.like(tuple(x.shape[axis] for axis in axes))
    return draw.add(Operator("TRANSPOSE", [x, constant(axes)], [y], "TransposeOptions"))


def _product_of(draw: Draw, x: Tensor, other: Tensor, shape: tuple[int, ...], depth: int) -> Tensor:
    return draw.tensor(x.dtype, shape, draw.scale_near(x.scale * other.scale * 150 * depth**0.5))


def batch_matmul_among_transposes(draw: Draw, x: Tensor) -> None:
    rank = len(x.shape)
    if draw.chance(0.7):
        x = _transpose(draw, x, _some_axes(draw, rank))
    transpose_x, transpose_other = draw.chance(0.3), draw.chance(0.5)
    rows, depth = x.shape[:-3:-1] if transpose_x else x.shape[-2:]
    columns = draw.randint(1, 20)
    seen = (*x.shape[:-2], *((columns, depth) if transpose_other else (depth, columns)))
    axes = _some_axes(draw, rank)
    stored = [seen[axes.index(axis)] for axis in range(rank)]
    other = draw.feed(draw.tensor(x.dtype, stored, draw.scale_near(0.01)), depth**-0.5)
    other = _transpose(draw, other, axes)
    y = _product_of(draw, x, other, (*x.shape[:-2], rows, columns), depth)
    options: dict[str, object] = {"adjX": transpose_x, "adjY": transpose_other}
    operator = Operator("BATCH_MATMUL", [x, other], [y], "BatchMatMulOptions", options)
    draw.add(operator, approximate(x))
    if draw.chance(0.7):
        _transpose(draw, y, _some_axes(draw, rank))


def fully_connected_of_activations(draw: Draw, x: Tensor) -> None:
    keep_dims = draw.chance(0.3)
    first = len(x.shape) - 1 if keep_dims else draw.randrange(len(x.shape))
    rows = x.shape[:first] if keep_dims else (math.prod(x.shape[:first]),)
    columns, depth = draw.randint(1, 20), math.prod(x.shape[first:])
    weights = draw.tensor(x.dtype, (columns, depth), draw.scale_near(0.01))
    if x.dtype == "int8":
        weights.zero_point = 0
    draw.feed(weights, depth**-0.5)
    if x.quantized:
        bias = Tensor("int32", (columns,), (x.scale * weights.scale,))
        bias.data = draw.values("int16", bias.shape).astype("int32")
    else:
        bias = draw.feed_or_fill(Tensor("float32", (columns,)))
    y = _product_of(draw, x, weights, (*rows, columns), depth)
    inputs = [x, weights, bias if draw.chance(0.7) else None]
    options: dict[str, object] = {
        "fusedActivationFunction": draw.activation(),
        "keepNumDims": keep_dims,
    }
    operator = Operator("FULLY_CONNECTED", inputs, [y], "FullyConnectedOptions", options)
    draw.add(operator, approximate(x))
