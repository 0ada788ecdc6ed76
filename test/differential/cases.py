"""Turns a seed into a model: one operator, a small graph, or blocks of a mobile network."""

import dataclasses
import math
from collections.abc import Callable
from functools import partial

from tools.tflite_builder import Tensor

from . import blocks, movement, pointwise, windowed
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

RECIPES = (
    _on_images(windowed.conv_2d, weight=6),
    _on_images(windowed.depthwise_conv_2d, weight=6),
    Recipe(windowed.fully_connected, weight=2),
    Recipe(windowed.batch_matmul, range(2, 5), ("int8", "float32")),
    _on_images(partial(windowed.pool_2d, "AVERAGE_POOL_2D"), weight=2),
    _on_images(partial(windowed.pool_2d, "MAX_POOL_2D")),
    _on_images(windowed.resize_bilinear),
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
    Recipe(pointwise.hard_swish),
    Recipe(pointwise.logistic),
    Recipe(pointwise.tanh),
    Recipe(pointwise.softmax),
    Recipe(pointwise.mean, range(1, 6), weight=2),
    _stepping(pointwise.arg_max),
    _stepping(pointwise.quantize),
    _stepping(pointwise.dequantize, dtypes=("int8", "uint8")),
    _moving(movement.pad, weight=3),
    Recipe(movement.concatenation),
    Recipe(movement.pack),
    _moving(movement.split),
    _moving(movement.reshape),
    _moving(movement.flatten_by_shape),
    _moving(movement.squeeze),
    _moving(movement.transpose),
    _moving(movement.strided_slice),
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


_TURNS = [
    *(partial(_start_with, r, t) for r in RECIPES for t in r.dtypes for _ in range(r.weight)),
    *(partial(blocks.network, dtype) for dtype in _ALL_TYPES for _ in range(12)),
]


def random_case(seed: int) -> Draw:
    """Consecutive seeds start with each recipe and type in turn."""
    draw = Draw(seed)
    _TURNS[seed % len(_TURNS)](draw)
    if draw.chance(0.2):  # The runtime must not fuse away a tensor that the caller wants.
        draw.graph.inner_outputs.append(draw.choice(draw.graph.results))
    return draw
