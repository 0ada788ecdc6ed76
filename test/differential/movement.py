"""Random operators that move or relabel elements."""

import math
from types import EllipsisType

import numpy as np

from tools.tflite_builder import Operator, Tensor, constant

from .agreement import Agreement
from .draw import Draw


def pad(draw: Draw, x: Tensor) -> None:
    amounts = [draw.choices((0, 0, 1, 1, 2, 5), k=2) for _ in x.shape]
    if len(x.shape) == 4 and draw.chance(0.5):  # The kind that folds into a convolution.
        amounts[0] = amounts[3] = [0, 0]
    pad_by(draw, x, amounts)


def pad_by(draw: Draw, x: Tensor, amounts: list[list[int]]) -> Tensor:
    y = x.like([size + sum(amount) for size, amount in zip(x.shape, amounts, strict=True)])
    return draw.add(Operator("PAD", [x, constant(amounts, draw.choice(("int32", "int64")))], [y]))


def concatenation(draw: Draw, x: Tensor) -> None:
    axis = draw.axis(x)
    requantize = x.dtype == "uint8" and draw.chance(0.5)  # LiteRT refuses this for int8.
    parts = [x] * draw.choice((1, 1, 2))
    shape = list(x.shape)
    for _ in range(draw.randint(0, 3)):
        shape[axis] = draw.randint(1, 2 * x.shape[axis])
        part = draw.tensor(x.dtype, shape, draw.scale_near(x.scale))
        parts.append(draw.feed_or_fill(part if requantize else x.like(shape)))
    draw.shuffle(parts)
    shape[axis] = sum(part.shape[axis] for part in parts)
    y = x.like(shape)
    operator = Operator("CONCATENATION", parts, [y], "ConcatenationOptions", {"axis": axis})
    draw.add(operator, Agreement.ONE_CODE if requantize else Agreement.EXACT)


def pack(draw: Draw, x: Tensor) -> None:
    parts = [x, *(draw.feed_or_fill(x.like(x.shape)) for _ in range(draw.randint(0, 2)))]
    draw.shuffle(parts)
    axis = draw.randint(-len(x.shape) - 1, len(x.shape))
    y = x.like(np.stack([np.empty(x.shape)] * len(parts), axis).shape)
    draw.add(Operator("PACK", parts, [y], "PackOptions", {"valuesCount": len(parts), "axis": axis}))


def split(draw: Draw, x: Tensor) -> None:
    axis = draw.axis(x)
    count = draw.choice([n for n in range(1, 8) if x.shape[axis] % n == 0])
    shape = list(x.shape)
    shape[axis] //= count
    parts = [x.like(shape) for _ in range(count)]
    draw.add(Operator("SPLIT", [constant(axis), x], parts, "SplitOptions", {"numSplits": count}))


def reshape(draw: Draw, x: Tensor) -> None:
    shape = draw.sample(x.shape, len(x.shape))
    merged = draw.randint(0, len(shape))
    shape = [math.prod(shape[:merged]), *shape[merged:]][: len(x.shape) + 1]
    y = x.like(shape)
    if draw.chance(0.5):
        shape[draw.randrange(len(shape))] = -1
    if draw.chance(0.5):
        draw.add(Operator("RESHAPE", [x, constant(shape)], [y]))
    else:
        draw.add(Operator("RESHAPE", [x], [y], "ReshapeOptions", {"newShape": shape}))


def flatten_by_shape(draw: Draw, x: Tensor) -> None:
    """SHAPE, STRIDED_SLICE, PACK and RESHAPE, as converters write a flatten with a free batch."""
    shape, batch, packed = (Tensor("int32", s) for s in ((len(x.shape),), (), (2,)))
    draw.add(Operator("SHAPE", [x], [shape], "ShapeOptions", {"outType": 2}))
    inputs = [shape, constant([0]), constant([1]), constant([1])]
    options: dict[str, object] = {"shrinkAxisMask": 1}
    draw.add(Operator("STRIDED_SLICE", inputs, [batch], "StridedSliceOptions", options))
    draw.add(Operator("PACK", [batch, constant(-1)], [packed], "PackOptions", {"valuesCount": 2}))
    draw.add(Operator("RESHAPE", [x, packed], [x.like((x.shape[0], math.prod(x.shape[1:])))]))


def squeeze(draw: Draw, x: Tensor) -> None:
    ones = [axis for axis, size in enumerate(x.shape) if size == 1]
    named = [axis for axis in ones if draw.chance(0.5)]
    y = x.like([size for axis, size in enumerate(x.shape) if axis not in (named or ones)])
    axes = [axis - draw.choice((0, len(x.shape))) for axis in named]
    draw.add(Operator("SQUEEZE", [x], [y], "SqueezeOptions", {"squeezeDims": axes}))


def transpose(draw: Draw, x: Tensor) -> None:
    order = draw.sample(range(len(x.shape)), len(x.shape))
    draw.add(Operator("TRANSPOSE", [x, constant(order)], [x.like([x.shape[i] for i in order])]))


def _slice_of(draw: Draw, size: int) -> slice:
    """A slice that keeps at least one of `size` elements."""
    while True:
        begin, end = (draw.randint(-size - 2, size + 2) if draw.chance(0.6) else None for _ in "be")
        result = slice(begin, end, draw.choice((1, 1, 1, 1, 2, 3, -1, -2)))
        if range(size)[result]:
            return result


def strided_slice(draw: Draw, x: Tensor) -> None:
    index: list[int | slice | EllipsisType | None] = [
        draw.randrange(-size, size) if draw.chance(0.15) else _slice_of(draw, size)
        for size in x.shape
    ]
    if draw.chance(0.2):
        first = draw.randrange(len(index))
        index[first : draw.randint(first + 1, len(index))] = [...]
    elif len(index) < 4 and draw.chance(0.2):
        index.insert(draw.randint(0, len(index)), None)

    masks = dict.fromkeys(("begin", "end", "ellipsis", "newAxis", "shrinkAxis"), 0)
    bounds = []
    for position, item in enumerate(index):
        if isinstance(item, slice):
            masks["begin"] |= (item.start is None) << position
            masks["end"] |= (item.stop is None) << position
            bounds.append((item.start or 0, item.stop or 0, item.step))
        elif isinstance(item, int):
            masks["shrinkAxis"] |= 1 << position
            bounds.append((item, item + 1, 1))
        else:
            masks["newAxis" if item is None else "ellipsis"] |= 1 << position
            bounds.append((0, 0, 1))
    inputs = [x, *map(constant, zip(*bounds, strict=True))]
    y = x.like(np.zeros(x.shape)[tuple(index)].shape)
    options: dict[str, object] = {f"{name}Mask": mask for name, mask in masks.items()}
    draw.add(Operator("STRIDED_SLICE", inputs, [y], "StridedSliceOptions", options))
