"""Float activations with weights of 8, 4 or 2 bits."""

import math

import numpy as np

from tools.tflite_builder import Operator, Shape, Tensor, constant

from .agreement import Agreement
from .draw import Draw

_BITS = {"int8": 8, "int4": 4, "int2": 2}


def _weights(draw: Draw, dtype: str, shape: Shape, depth: int, per_channel: bool) -> Tensor:
    scale = depth**-0.5 / 2 ** _BITS[dtype]
    scales = [draw.scale_near(scale, 1) for _ in range(shape[0] if per_channel else 1)]
    # On x86, LiteRT's hybrid kernels give wrong sums for weights of -128.
    codes = np.maximum(draw.values("int8", shape), -127) >> (8 - _BITS[dtype])
    return Tensor(dtype, shape, scales, data=codes)


def fully_connected(draw: Draw, x: Tensor) -> None:
    dtype = draw.choice(("int8", "int4"))
    columns, depth = draw.size(), x.shape[-1]
    weights = _weights(draw, dtype, (columns, depth), depth, per_channel=draw.chance(0.6))
    bias = draw.feed_or_fill(Tensor("float32", (columns,)), 1) if draw.chance(0.7) else None
    options: dict[str, object] = {
        "fusedActivationFunction": draw.activation(),
        "keepNumDims": True,
        "asymmetricQuantizeInputs": draw.chance(0.5),
    }
    y = Tensor("float32", (*x.shape[:-1], columns))
    operator = Operator(
        "FULLY_CONNECTED", [x, weights, bias], [y], "FullyConnectedOptions", options
    )
    draw.add(operator, Agreement.HYBRID_ROUNDING)


def batch_matmul(draw: Draw, x: Tensor) -> None:
    if len(x.shape) > 3 and math.prod(x.shape[:-3]) > 1:  # LiteRT is wrong with two batch axes.
        flat = (math.prod(x.shape[:-2]), *x.shape[-2:])
        x = draw.add(Operator("RESHAPE", [x, constant(flat)], [x.like(flat)]))
    transpose_x, transpose_weights = draw.chance(0.3), draw.chance(0.5)
    rows, depth = x.shape[-2:][:: -1 if transpose_x else 1]
    columns = draw.size()
    # LiteRT mixes up the rows' scales when a batch of weights broadcasts or meets these options.
    asymmetric = draw.chance(0.5)
    batch = x.shape[:-2] if not (asymmetric or transpose_x) else ()
    shape = (*batch, *((columns, depth) if transpose_weights else (depth, columns)))
    weights = _weights(draw, "int8", shape, depth, per_channel=False)
    options: dict[str, object] = {
        "adjX": transpose_x,
        "adjY": transpose_weights,
        "asymmetricQuantizeInputs": asymmetric,
    }
    y = Tensor("float32", (*x.shape[:-2], rows, columns))
    operator = Operator("BATCH_MATMUL", [x, weights], [y], "BatchMatMulOptions", options)
    draw.add(operator, Agreement.HYBRID_ROUNDING)


def look_up_in(draw: Draw, table: Tensor) -> None:
    ids = constant([draw.randrange(table.shape[0]) for _ in range(draw.randint(1, 5))])
    draw.add(
        Operator("EMBEDDING_LOOKUP", [ids, table], [table.like((*ids.shape, *table.shape[1:]))])
    )


def look_up_largest(draw: Draw, x: Tensor) -> None:
    """The place of each row's largest element is an id into a quantized table."""
    ids = Tensor("int32", x.shape[:1])
    options: dict[str, object] = {"outputType": 2}
    draw.add(Operator("ARG_MAX", [x, constant([1])], [ids], "ArgMaxOptions", options))
    shape = (x.shape[1], *draw.choice([(draw.size(),), (draw.randint(1, 5), 4)]))
    dtype = draw.choice(tuple(_BITS))
    # LiteRT misreads rows that start inside a byte.
    shape = (*shape[:-1], {"int2": 4, "int4": 2}.get(dtype, 1) * shape[-1])
    if dtype == "int4" and len(shape) == 2 and draw.chance(0.5):
        shape = (shape[0], 32 * draw.randint(1, 4))
        table = _weights(draw, dtype, shape, 1, per_channel=False)
        scales = draw.values("float16", (shape[0], draw.choice((1, shape[1] // 32))), 0.25)
        table.scales, table.block_scales = (), constant(abs(scales), "float16")
    else:
        table = _weights(draw, dtype, shape, math.prod(shape[1:]), per_channel=draw.chance(0.6))
    y = Tensor("float32", (*ids.shape, *shape[1:]))
    draw.add(Operator("EMBEDDING_LOOKUP", [ids, table], [y]), Agreement.FLOAT_ROUNDING)
