"""Turns a seed into a model: one operator, a small graph, or blocks of a mobile network."""

import dataclasses
import math
from collections.abc import Callable
from functools import partial

from tools.tflite_builder import Tensor

from . import (
    blocks,
    convolutions,
    detection,
    elementwise,
    indexing,
    lowbit,
    movement,
    pointwise,
    products,
    recurrent,
    reductions,
    resizing,
    windowed,
)
from .agreement import Agreement
from .draw import Draw

_ALL_TYPES = ("int8", "uint8", "float32")
_MAX_ELEMENTS = 60_000


@dataclasses.dataclass(frozen=True)
class Recipe:
    """Appends one kind of operator to a graph, and says which tensors LiteRT lets it read."""

    append: Callable[[Draw, Tensor], object]
    ranks: range = range(1, 5)
    dtypes: tuple[str, ...] = _ALL_TYPES
    # The loosest input that it can take: a step function turns a last bit into a whole step.
    tolerates: Agreement = Agreement.FLOAT_ROUNDING
    weight: int = 1

    def accepts(self, draw: Draw, x: Tensor) -> bool:
        return (
            x.dtype in self.dtypes
            and (x.quantized or x.dtype not in ("int8", "uint8"))  # Not plain integers.
            and len(x.shape) in self.ranks
            and draw.agreement[x] <= self.tolerates
            and math.prod(x.shape) <= _MAX_ELEMENTS
            # LiteRT's float arithmetic on scales, and its softmax sum, overflow further out.
            and 2**-24 <= x.scale <= 2**12
            and max(x.shape) < 512
        )


_on_images = partial(Recipe, ranks=range(4, 5))
_moving = partial(Recipe, ranks=range(1, 6), tolerates=Agreement.ONE_CODE)
_stepping = partial(Recipe, tolerates=Agreement.EXACT)
_on_floats = partial(Recipe, dtypes=("float32",))

_EVERY_OTHER_TYPE = "int16 float16 int32 int64 bool"


def _also_in(dtypes: str, recipe: Recipe) -> tuple[Recipe, Recipe]:
    retyped = movement.in_other_type(recipe.append, dtypes)
    return recipe, dataclasses.replace(recipe, append=retyped, dtypes=("float32",))


RECIPES = (
    _on_images(windowed.conv_2d, weight=6),
    _on_images(windowed.depthwise_conv_2d, weight=6),
    _on_images(convolutions.transpose_conv, weight=2),
    _on_images(convolutions.transpose_bias, dtypes=("float32",)),
    _on_images(convolutions.wide_3x3, weight=2),
    _on_images(convolutions.int16_layer, dtypes=("float32",), weight=4),
    _on_images(convolutions.fed_weights),
    _on_images(convolutions.dilated_by_batches),
    _on_images(convolutions.dilated_along_one_axis),
    Recipe(windowed.fully_connected, weight=2),
    Recipe(windowed.batch_matmul, range(2, 5), ("int8", "float32")),
    Recipe(products.batch_matmul_among_transposes, range(2, 5), ("int8", "float32")),
    Recipe(products.fully_connected_of_activations),
    _stepping(lowbit.fully_connected, dtypes=("float32",), weight=3),
    _stepping(lowbit.batch_matmul, range(2, 5), ("float32",), weight=2),
    _stepping(lowbit.look_up_largest, range(2, 3), ("float32",), weight=3),
    _moving(lowbit.look_up_in, ranks=range(2, 5)),
    _on_images(partial(windowed.pool_2d, "AVERAGE_POOL_2D"), weight=2),
    _on_images(partial(windowed.pool_2d, "MAX_POOL_2D")),
    _on_images(partial(windowed.pool_2d, "L2_POOL_2D"), dtypes=("float32",)),
    _on_images(resizing.bilinear),
    Recipe(partial(pointwise.add_or_sub, "ADD"), weight=4),
    Recipe(partial(pointwise.add_or_sub, "SUB")),
    Recipe(pointwise.mul),
    Recipe(pointwise.div),
    Recipe(partial(pointwise.minimum_or_maximum, "MINIMUM")),
    Recipe(partial(pointwise.minimum_or_maximum, "MAXIMUM")),
    Recipe(pointwise.squared_difference, dtypes=("int8", "float32")),
    Recipe(pointwise.prelu),
    _stepping(partial(pointwise.rounding, "FLOOR"), dtypes=("float32",)),
    _stepping(partial(pointwise.rounding, "CEIL"), dtypes=("float32",)),
    _stepping(partial(pointwise.rounding, "ROUND"), dtypes=("float32",)),
    Recipe(partial(pointwise.rectifier, "RELU")),
    Recipe(partial(pointwise.rectifier, "RELU6")),
    Recipe(partial(pointwise.rectifier, "RELU_N1_TO_1")),
    Recipe(partial(pointwise.rectifier, "RELU_0_TO_1")),
    Recipe(pointwise.hard_swish),
    Recipe(partial(elementwise.plain, "SQUARE"), dtypes=("float32",)),
    *(
        _stepping(partial(elementwise.plain, name), dtypes=("float32",))
        for name in ("SIGN", "SIN", "COS")
    ),
    *(
        Recipe(partial(elementwise.absolute_or_negative, name), dtypes=("int8", "float32"))
        for name in ("ABS", "NEG")
    ),
    *(
        Recipe(partial(elementwise.of_positive, name), dtypes=("int8", "float32"))
        for name in ("LOG", "SQRT", "RSQRT")
    ),
    Recipe(elementwise.exp, dtypes=("int8", "float32")),
    Recipe(elementwise.elu, dtypes=("int8", "float32")),
    Recipe(elementwise.gelu),
    Recipe(elementwise.leaky_relu),
    Recipe(elementwise.spelt_activation, dtypes=("float32",), weight=3),
    Recipe(elementwise.quantized_swish, dtypes=("int8", "uint8")),
    Recipe(elementwise.short_activation, dtypes=("int8",), weight=2),
    Recipe(elementwise.short_arithmetic, dtypes=("int8",), weight=2),
    _stepping(elementwise.short_conversion),
    Recipe(elementwise.halves, dtypes=("float32",)),
    Recipe(elementwise.power, dtypes=("float32",)),
    _stepping(elementwise.atan2, dtypes=("float32",)),
    *(
        _stepping(partial(elementwise.floor_division, name), dtypes=("float32",))
        for name in ("FLOOR_DIV", "FLOOR_MOD")
    ),
    Recipe(elementwise.integer_arithmetic, dtypes=("float32",), weight=2),
    *(
        Recipe(partial(elementwise.bitwise, name), dtypes=("float32",))
        for name in ("BITWISE_XOR", "RIGHT_SHIFT")
    ),
    Recipe(elementwise.add_n, dtypes=("float32",)),
    *(_stepping(partial(elementwise.comparison, name)) for name in elementwise.COMPARISONS),
    *(
        _stepping(partial(elementwise.logical, f"LOGICAL_{name}"), dtypes=("float32",))
        for name in ("AND", "OR", "NOT")
    ),
    *(Recipe(partial(elementwise.select, name)) for name in ("SELECT", "SELECT_V2")),
    Recipe(elementwise.cast),
    _stepping(elementwise.fake_quant, dtypes=("float32",)),
    *(
        Recipe(partial(elementwise.complex_part, name), dtypes=("float32",))
        for name in ("COMPLEX_ABS", "REAL", "IMAG")
    ),
    Recipe(pointwise.logistic),
    Recipe(pointwise.tanh),
    Recipe(reductions.softmax),
    Recipe(reductions.int16_softmax, dtypes=("int8", "uint8")),
    Recipe(reductions.log_softmax),
    Recipe(reductions.mean, range(1, 6), weight=2),
    Recipe(reductions.total, range(1, 6)),
    Recipe(reductions.product, dtypes=("int8", "float32")),
    *(Recipe(partial(reductions.extreme, name)) for name in ("REDUCE_MAX", "REDUCE_MIN")),
    *(_on_floats(partial(reductions.logical, name)) for name in ("REDUCE_ANY", "REDUCE_ALL")),
    *(_stepping(partial(reductions.arg_extreme, name)) for name in ("ARG_MAX", "ARG_MIN")),
    Recipe(reductions.l2_normalization),
    _on_floats(reductions.local_response_normalization, range(4, 5)),
    _on_floats(reductions.cumsum),
    _on_floats(reductions.segment_sum),
    *(
        _on_floats(partial(reductions.unsorted_segments, f"UNSORTED_SEGMENT_{kind}"))
        for kind in ("SUM", "PROD", "MAX", "MIN")
    ),
    _stepping(pointwise.quantize),
    _stepping(pointwise.dequantize, dtypes=("int8", "uint8")),
    _stepping(recurrent.lstm, range(2, 3), ("int8", "float32")),
    _stepping(recurrent.sequence_lstm, range(3, 4), ("int8", "float32"), weight=2),
    _stepping(recurrent.bidirectional_lstm, range(3, 4), ("float32",)),
    _stepping(recurrent.rnn, range(2, 3), ("float32",)),
    _stepping(recurrent.sequence_rnn, range(3, 4), ("float32",)),
    _stepping(recurrent.bidirectional_rnn, range(3, 4), ("float32",)),
    _stepping(recurrent.svdf, range(2, 3), ("int8", "float32")),
    _stepping(detection.top_k),
    Recipe(partial(detection.non_max_suppression, 4), dtypes=("float32",)),
    Recipe(partial(detection.non_max_suppression, 5), dtypes=("float32",)),
    Recipe(detection.detection_post_process, dtypes=("uint8", "float32")),
    _stepping(detection.real_fft, range(2, 5), ("float32",)),
    _moving(movement.pad, weight=3),
    Recipe(movement.concatenation),
    Recipe(movement.pack),
    _moving(movement.split),
    _moving(movement.reshape),
    _moving(movement.flatten_by_shape),
    _moving(movement.squeeze),
    _moving(movement.transpose),
    _moving(movement.strided_slice),
    *_also_in(_EVERY_OTHER_TYPE, _moving(movement.pad_v2)),
    *_also_in(_EVERY_OTHER_TYPE, _moving(movement.mirror_pad)),
    *_also_in(_EVERY_OTHER_TYPE, _moving(movement.slice_box)),
    *_also_in(_EVERY_OTHER_TYPE, _moving(movement.tile)),
    *_also_in(_EVERY_OTHER_TYPE, _moving(movement.reverse)),
    *_also_in(_EVERY_OTHER_TYPE, _moving(movement.space_to_batch, ranks=range(3, 5))),
    *_also_in(_EVERY_OTHER_TYPE, _stepping(movement.bitcast)),
    *_also_in("int16 int32 int64 bool", _moving(movement.broadcast_to)),
    *_also_in("int16 float16 int32 bool", _moving(movement.unpack, ranks=range(2, 6))),
    *_also_in("int16 int32 int64", _moving(movement.split_v)),
    *_also_in("int32 int64", _moving(movement.depth_to_space, ranks=range(4, 5))),
    *_also_in("int32 int64", _moving(movement.space_to_depth, ranks=range(4, 5))),
    _moving(movement.expand_dims),
    *_also_in(_EVERY_OTHER_TYPE, _moving(indexing.gather)),
    *_also_in(_EVERY_OTHER_TYPE, _moving(indexing.gather_nd)),
    *_also_in(_EVERY_OTHER_TYPE, _moving(indexing.dynamic_update_slice)),
    *_also_in(_EVERY_OTHER_TYPE, _moving(indexing.fill)),
    *_also_in("int32 int64 bool", _stepping(indexing.scatter_nd)),
    *_also_in("int32 int64", _moving(indexing.sparse_to_dense, ranks=range(1, 2))),
    *_also_in("int32 int64 bool", _moving(indexing.one_hot)),
    *_also_in(
        "int16 int32 int64",
        _moving(indexing.reverse_sequence, ranks=range(2, 6), dtypes=("uint8", "float32")),
    ),
    *_also_in("int16 int32 int64", _moving(indexing.matrix_diag, ranks=range(1, 3))),
    *_also_in("int16 int32 int64", _moving(indexing.matrix_set_diag, ranks=range(2, 6))),
    *_also_in("int32 int64", _moving(indexing.zeros_like, dtypes=("float32",))),
    *_also_in("int32 int64", _moving(indexing.range_of, dtypes=("float32",))),
    *_also_in("int32 int64 bool", _moving(indexing.where)),
    *_also_in("int16 int32 int64", _moving(indexing.unique)),
    _moving(indexing.rank, dtypes=("float32",)),
    _moving(indexing.broadcast_args, dtypes=("float32",)),
    *_also_in("int16 float16 int32 bool", _on_images(resizing.nearest)),
    *(
        _on_images(movement.in_other_type(append, "int16"), dtypes=("int8",))
        for append in (
            resizing.bilinear,
            partial(windowed.pool_2d, "AVERAGE_POOL_2D"),
            partial(windowed.pool_2d, "MAX_POOL_2D"),
        )
    ),
)


def _grow(draw: Draw) -> None:
    """Appends an operator that reads the newest tensor, or now and then an older one."""
    known = [*draw.graph.inputs, *draw.graph.results]
    x = known[-1] if draw.chance(0.8) else draw.choice(known)
    recipes = [recipe for recipe in RECIPES if recipe.accepts(draw, x)]
    if recipes:
        draw.choices(recipes, [recipe.weight for recipe in recipes])[0].append(draw, x)


def _start_with(recipe: Recipe, dtype: str, draw: Draw) -> None:
    x = draw.tensor(dtype, draw.shape(draw.choice(recipe.ranks)), draw.scale_near(0.03, 12))
    recipe.append(draw, draw.feed(x))
    if draw.chance(1 / 3):
        for _ in range(draw.randint(1, 6)):
            _grow(draw)


TURNS = [
    *(partial(_start_with, r, t) for r in RECIPES for t in r.dtypes for _ in range(r.weight)),
    *(partial(blocks.network, dtype) for dtype in _ALL_TYPES for _ in range(12)),
]


def random_case(seed: int) -> Draw:
    """Consecutive seeds start with each recipe and type in turn."""
    draw = Draw(seed)
    TURNS[seed % len(TURNS)](draw)
    if draw.chance(0.2):  # The runtime must not fuse away a tensor that the caller wants.
        draw.graph.inner_outputs.append(draw.choice(draw.graph.results))
    return draw
