"""Random operators that move or relabel elements."""

import math
from collections.abc import Callable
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


def in_other_type(
    append: Callable[[Draw, Tensor], object], dtypes: str
) -> Callable[[Draw, Tensor], None]:
    """Makes a recipe read a new input of x's shape instead, which has one of these types."""

    def retyped(draw: Draw, x: Tensor) -> None:
        dtype = draw.choice(dtypes.split())
        append(draw, draw.feed(Tensor(dtype, x.shape, (x.scale,) if dtype == "int16" else ())))

    return retyped


def index_type(draw: Draw) -> str:
    return draw.choice(("int32", "int64"))


def operand(draw: Draw, values: object, dtype: str = "int32") -> Tensor:
    """Bounds, sizes or indices: a constant, or else an input that is given these values."""
    known = constant(values, dtype)
    if draw.chance(0.6):
        return known
    tensor = draw.feed(Tensor(dtype, known.shape))
    draw.input_values[tensor] = np.asarray(values, dtype)
    return tensor


def scalar_like(draw: Draw, x: Tensor) -> Tensor:
    return draw.feed_or_fill(x.like(()))


def _padded(x: Tensor, amounts: list[list[int]]) -> Tensor:
    return x.like([size + sum(amount) for size, amount in zip(x.shape, amounts, strict=True)])


def pad_v2(draw: Draw, x: Tensor) -> None:
    amounts = [draw.choices((0, 0, 1, 1, 2, 5), k=2) for _ in x.shape]
    inputs = [x, operand(draw, amounts, index_type(draw)), scalar_like(draw, x)]
    draw.add(Operator("PADV2", inputs, [_padded(x, amounts)]))


def mirror_pad(draw: Draw, x: Tensor) -> None:
    symmetric = draw.randint(0, 1)
    amounts = [[draw.randint(0, min(size - 1 + symmetric, 3)) for _ in "ba"] for size in x.shape]
    inputs = [x, operand(draw, amounts, index_type(draw))]
    y = _padded(x, amounts)
    draw.add(Operator("MIRROR_PAD", inputs, [y], "MirrorPadOptions", {"mode": symmetric}))


def slice_box(draw: Draw, x: Tensor) -> None:
    begin = [draw.choice((0, draw.randrange(size))) for size in x.shape]
    rest = [size - first for size, first in zip(x.shape, begin, strict=True)]
    shape = [draw.choice((most, draw.randint(1, most))) for most in rest]
    size = [draw.choice((n, -1)) if n == most else n for n, most in zip(shape, rest, strict=True)]
    dtype = index_type(draw)
    inputs = [x, operand(draw, begin, dtype), operand(draw, size, dtype)]
    draw.add(Operator("SLICE", inputs, [x.like(shape)]))


def expand_dims(draw: Draw, x: Tensor) -> None:
    axis = draw.randint(-len(x.shape) - 1, len(x.shape))
    y = x.like(np.expand_dims(np.empty(x.shape), axis).shape)
    inputs = [x, operand(draw, draw.choice((axis, [axis])), index_type(draw))]
    draw.add(Operator("EXPAND_DIMS", inputs, [y]))


def unpack(draw: Draw, x: Tensor) -> None:
    axis = draw.axis(x)
    shape = list(x.shape)
    count = shape.pop(axis)
    parts = [x.like(shape) for _ in range(count)]
    draw.add(Operator("UNPACK", [x], parts, "UnpackOptions", {"num": count, "axis": axis}))


def split_v(draw: Draw, x: Tensor) -> None:
    axis = draw.axis(x)
    size = x.shape[axis]
    cuts = sorted(draw.sample(range(1, size), draw.randint(0, min(size - 1, 3))))
    sizes = np.diff([0, *cuts, size]).tolist()
    parts = [x.like((*x.shape[:axis], n, *x.shape[axis:][1:])) for n in sizes]
    if draw.chance(0.3):
        sizes[draw.randrange(len(sizes))] = -1
    inputs = [x, operand(draw, sizes, index_type(draw)), constant(axis)]
    draw.add(Operator("SPLIT_V", inputs, parts, "SplitVOptions", {"numSplits": len(parts)}))


def tile(draw: Draw, x: Tensor) -> None:
    multiples = [1] * len(x.shape)
    for most in (3, 40 if math.prod(x.shape) < 1000 else 2):
        multiples[draw.axis(x)] = draw.randint(1, most)
    y = x.like([size * n for size, n in zip(x.shape, multiples, strict=True)])
    draw.add(Operator("TILE", [x, operand(draw, multiples, index_type(draw))], [y]))


def broadcast_to(draw: Draw, x: Tensor) -> None:
    shape = [draw.choice((1, 2, 5)) if size == 1 else size for size in (1, *x.shape)]
    del shape[: draw.randint(0, 1)]
    inputs = [x, operand(draw, shape, index_type(draw))]
    draw.add(Operator("BROADCAST_TO", inputs, [x.like(shape)]))


def reverse(draw: Draw, x: Tensor) -> None:
    first = draw.randrange(len(x.shape))  # LiteRT takes only neighbouring axes.
    axes = list(range(first, draw.randint(first + 1, len(x.shape))))
    draw.add(Operator("REVERSE_V2", [x, operand(draw, axes)], [x.like(x.shape)]))


def depth_to_space(draw: Draw, x: Tensor) -> None:
    n, height, width, channels = x.shape
    block = max(b for b in (1, 2, draw.choice((3, 4))) if channels % b**2 == 0)
    y = x.like((n, height * block, width * block, channels // block**2))
    draw.add(Operator("DEPTH_TO_SPACE", [x], [y], "DepthToSpaceOptions", {"blockSize": block}))


def space_to_depth(draw: Draw, x: Tensor) -> None:
    block = draw.randint(1, 4)
    x = pad_by(draw, x, [[0, 0], [0, -x.shape[1] % block], [0, -x.shape[2] % block], [0, 0]])
    n, height, width, channels = x.shape
    y = x.like((n, height // block, width // block, channels * block**2))
    draw.add(Operator("SPACE_TO_DEPTH", [x], [y], "SpaceToDepthOptions", {"blockSize": block}))


def space_to_batch(draw: Draw, x: Tensor) -> None:
    """And often back, with other crops."""
    blocks = [draw.randint(1, 4) for _ in x.shape[1:-1]]
    amounts, sizes = [], []
    for size, block in zip(x.shape[1:-1], blocks, strict=True):
        before = draw.randint(0, 4)
        amounts.append([before, -(before + size) % block + block * draw.randint(0, 1)])
        sizes.append((size + sum(amounts[-1])) // block)
    y = x.like((x.shape[0] * math.prod(blocks), *sizes, x.shape[-1]))
    draw.add(Operator("SPACE_TO_BATCH_ND", [x, operand(draw, blocks), operand(draw, amounts)], [y]))
    if draw.chance(0.6):
        crops = [[draw.randint(0, amount) for amount in pair] for pair in amounts]
        sizes = [n * b - sum(crop) for n, b, crop in zip(sizes, blocks, crops, strict=True)]
        inputs = [y, operand(draw, blocks), operand(draw, crops)]
        draw.add(Operator("BATCH_TO_SPACE_ND", inputs, [x.like((x.shape[0], *sizes, x.shape[-1]))]))


def bitcast(draw: Draw, x: Tensor) -> None:
    """To integers, since the bits could be a NaN's."""
    size = np.dtype(x.dtype).itemsize
    sizes = [n for n in (1, 2, 4, 8) if n <= size or n == size * x.shape[-1]]
    new_size = draw.choice(sizes)
    shape = x.shape[:-1] if new_size > size else x.shape
    if new_size < size:
        shape = (*shape, size // new_size)
    draw.add(Operator("BITCAST", [x], [Tensor(f"int{8 * new_size}", shape)]))
