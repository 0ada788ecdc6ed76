"""Random operators that read or write at indices, or make a tensor from a few numbers."""

import math

import numpy as np

from tools.tflite_builder import Operator, Shape, Tensor, type_code

from .agreement import exact_if_quantized
from .draw import Draw
from .movement import index_type, operand, scalar_like


def _small_shape(draw: Draw, most_axes: int) -> Shape:
    return tuple(draw.choice((1, 1, 2, 3, 5, 9)) for _ in range(draw.randint(0, most_axes)))


def _tuples(draw: Draw, shape: Shape, sizes: Shape) -> Tensor:
    """Indices of shape [*shape, len(sizes)], each inside its size."""
    values = [[draw.randrange(size) for size in sizes] for _ in range(math.prod(shape))]
    return operand(draw, np.reshape(values, (*shape, len(sizes))), "int32")


def gather(draw: Draw, x: Tensor) -> None:
    rank = len(x.shape)
    axis = draw.randrange(rank)
    batch_dims = draw.choice((0, draw.randint(0, axis)))
    own = _small_shape(draw, 2 if rank < 5 else 1)
    shape = (*x.shape[:batch_dims], *own)
    values = np.reshape([draw.randrange(x.shape[axis]) for _ in range(math.prod(shape))], shape)
    indices = operand(draw, values, draw.choice(("int16", "int32", "int32", "int64")))
    y = x.like((*x.shape[:axis], *own, *x.shape[axis + 1 :]))
    options: dict[str, object] = {
        "axis": axis - draw.choice((0, rank)),
        "batchDims": batch_dims - draw.choice((0, len(shape) if own else 0)),
    }
    draw.add(Operator("GATHER", [x, indices], [y], "GatherOptions", options))


def gather_nd(draw: Draw, x: Tensor) -> None:
    depth, shape = draw.randint(1, len(x.shape)), _small_shape(draw, 2)
    y = x.like((*shape, *x.shape[depth:]))
    draw.add(Operator("GATHER_ND", [x, _tuples(draw, shape, x.shape[:depth])], [y]))


def scatter_nd(draw: Draw, x: Tensor) -> None:
    """The updates are x."""
    draw.reference_strays |= x.quantized  # It adds the raw codes.
    outer = draw.randint(1, min(2, len(x.shape)))
    sizes = tuple(draw.randint(1, 6) for _ in range(draw.randint(1, 2)))
    indices = _tuples(draw, x.shape[:outer], sizes)
    y = x.like((*sizes, *x.shape[outer:]))
    inputs = [indices, x, operand(draw, y.shape)]
    draw.add(Operator("SCATTER_ND", inputs, [y]), exact_if_quantized(x))


def sparse_to_dense(draw: Draw, x: Tensor) -> None:
    """The values are x, a vector, or else one for all."""
    shape = tuple(draw.randint(1, 9) for _ in range(draw.randint(1, 4)))
    places = np.array([[draw.randrange(size) for size in shape] for _ in range(x.shape[0])])
    dtype = index_type(draw)
    indices = operand(draw, places[:, 0] if len(shape) == 1 else places, dtype)
    values = x if draw.chance(0.7) else scalar_like(draw, x)
    inputs = [indices, operand(draw, shape, dtype), values, scalar_like(draw, x)]
    draw.add(Operator("SPARSE_TO_DENSE", inputs, [x.like(shape)], "SparseToDenseOptions"))


def one_hot(draw: Draw, x: Tensor) -> None:
    shape, depth = _small_shape(draw, 3), draw.size()
    values = np.reshape([draw.randint(-1, depth) for _ in range(math.prod(shape))], shape)
    axis = draw.randint(-1, len(shape))
    place = len(shape) if axis == -1 else axis
    y = x.like((*shape[:place], depth, *shape[place:]))
    indices = operand(draw, values, index_type(draw))
    inputs = [indices, operand(draw, depth), scalar_like(draw, x), scalar_like(draw, x)]
    draw.add(Operator("ONE_HOT", inputs, [y], "OneHotOptions", {"axis": axis}))


def reverse_sequence(draw: Draw, x: Tensor) -> None:
    batch, sequence = draw.sample(range(len(x.shape)), 2)
    lengths = [draw.randint(0, x.shape[sequence]) for _ in range(x.shape[batch])]
    inputs = [x, operand(draw, lengths, index_type(draw))]
    options: dict[str, object] = {"batchDim": batch, "seqDim": sequence}
    y = x.like(x.shape)
    draw.add(Operator("REVERSE_SEQUENCE", inputs, [y], "ReverseSequenceOptions", options))


def dynamic_update_slice(draw: Draw, x: Tensor) -> None:
    update = x.like([draw.choice((size, 1, draw.randint(1, size))) for size in x.shape])
    starts = operand(draw, [draw.randint(-2, size + 2) for size in x.shape], index_type(draw))
    inputs = [x, draw.feed_or_fill(update), starts]
    draw.add(Operator("DYNAMIC_UPDATE_SLICE", inputs, [x.like(x.shape)]))


def matrix_diag(draw: Draw, x: Tensor) -> None:
    draw.reference_strays |= x.quantized  # It fills with code 0.
    draw.add(Operator("MATRIX_DIAG", [x], [x.like((*x.shape, x.shape[-1]))]))


def matrix_set_diag(draw: Draw, x: Tensor) -> None:
    diagonal = draw.feed_or_fill(x.like((*x.shape[:-2], min(x.shape[-2:]))))
    draw.add(Operator("MATRIX_SET_DIAG", [x, diagonal], [x.like(x.shape)]))


def fill(draw: Draw, x: Tensor) -> None:
    inputs = [operand(draw, x.shape, index_type(draw)), scalar_like(draw, x)]
    draw.add(Operator("FILL", inputs, [x.like(x.shape)]))


def zeros_like(draw: Draw, x: Tensor) -> None:
    draw.add(Operator("ZEROS_LIKE", [x], [x.like(x.shape)]))


def rank(draw: Draw, x: Tensor) -> None:
    draw.add(Operator("RANK", [x], [Tensor("int32", ())]))


def range_of(draw: Draw, x: Tensor) -> None:
    unit = 0.25 if x.dtype == "float32" else 1
    start, delta = draw.randint(-40, 40), draw.choice((1, 1, 2, 7, -1, -3))
    limit = start + draw.randint(1, 50) * (1 if delta > 0 else -1)
    inputs = [operand(draw, value * unit, x.dtype) for value in (start, limit, delta)]
    draw.add(Operator("RANGE", inputs, [Tensor(x.dtype, (len(range(start, limit, delta)),))]))


def broadcast_args(draw: Draw, x: Tensor) -> None:
    dtype = index_type(draw)
    shapes = [[draw.choice((1, size)) for size in x.shape] for _ in range(2)]
    del shapes[draw.randrange(2)][: draw.randrange(len(x.shape))]
    inputs = [operand(draw, shape, dtype) for shape in shapes]
    draw.add(Operator("BROADCAST_ARGS", inputs, [Tensor(dtype, (len(x.shape),))]))


def where(draw: Draw, x: Tensor) -> None:
    values = np.reshape([draw.choice((0, 0, 1, 3)) for _ in range(math.prod(x.shape))], x.shape)
    y = Tensor("int64", (np.count_nonzero(values), len(x.shape)))
    draw.add(Operator("WHERE", [operand(draw, values, x.dtype)], [y]))


def unique(draw: Draw, x: Tensor) -> None:
    values = [draw.randint(0, 20) for _ in range(x.shape[0])]
    dtype = index_type(draw)
    outputs = [Tensor(x.dtype, (len(set(values)),)), Tensor(dtype, x.shape[:1])]
    options: dict[str, object] = {"idxOutType": type_code(dtype)}
    draw.add(
        Operator("UNIQUE", [operand(draw, values, x.dtype)], outputs, "UniqueOptions", options)
    )
