"""Seeded random sizes, scales and values, and the graph that they go into."""

import collections
import math
import random
from collections.abc import Sequence

import numpy as np

from tools.tflite_builder import Array, Graph, Operator, Shape, Tensor

from .agreement import Agreement

SAME, VALID = 0, 1

# Sizes on and next to the vector widths, where kernels switch from their bodies to their tails.
_EDGE_SIZES = (7, 8, 9, 15, 16, 17, 24, 31, 32, 33, 48, 63, 64, 65, 96, 127, 128, 129, 257)


class Draw(random.Random):
    """One test case, and the source of every choice in it."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.graph = Graph()
        self.input_values: dict[Tensor, Array] = {}
        self.agreement: dict[Tensor, Agreement] = collections.defaultdict(lambda: Agreement.EXACT)
        # Whether LiteRT may be further than one code from the real result.
        self.reference_strays = False
        # What LiteRT runs in place of an operator that it lacks, by that one's first result.
        self.equivalents: dict[Tensor, Operator] = {}
        self.extreme = self.chance(0.25)
        # The runtime shares a layer among threads only if it is large.
        self._max_input_elements = 300_000 if self.chance(0.15) else 20_000
        self._arrays = np.random.default_rng(seed)

    def graph_for_litert(self) -> Graph:
        operators = [self.equivalents.get(op.outputs[0], op) for op in self.graph.operators]
        return Graph(self.graph.inputs, operators, self.graph.inner_outputs)

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def size(self) -> int:
        return self.choice(_EDGE_SIZES) if self.chance(0.4) else self.randint(1, 12)

    def shape(self, rank: int) -> Shape:
        """A shape of moderate size; in rank 4 the first axis is a small batch."""
        while True:
            shape = [self.size() for _ in range(rank)]
            for axis in range(rank - 3):
                shape[axis] = self.choice((1, 1, 2, 3))
            if math.prod(shape) <= self._max_input_elements:
                return tuple(shape)

    def axis(self, x: Tensor) -> int:
        """An axis of x, counted from either end."""
        return self.randrange(-len(x.shape), len(x.shape))

    def activation(self) -> int:
        """NONE, RELU, RELU_N1_TO_1 or RELU6."""
        return self.choice((0, 0, 0, 1, 2, 3))

    def scale_near(self, scale: float, extreme_octaves: float = 8) -> float:
        octaves = extreme_octaves if self.extreme else 1
        exponent = math.log2(scale) + self.uniform(-octaves, octaves)
        # Powers of two make ties, which tell the rounding rules apart.
        return float(np.float32(2 ** (round(exponent) if self.chance(0.2) else exponent)))

    def tensor(self, dtype: str, shape: Sequence[int], scale: float) -> Tensor:
        """A tensor that, if it is 8-bit, has this scale and any zero point."""
        if dtype == "float32":
            return Tensor(dtype, tuple(shape))
        low, high = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
        anywhere = self.randint(low, high)
        zero_point = self.choice((low, low + 128, anywhere, high if self.extreme else anywhere))
        return Tensor(dtype, tuple(shape), (scale,), zero_point)

    def values(self, dtype: str, shape: Shape, magnitude: float = 4) -> Array:
        """Floats within the magnitude, or codes over the whole range."""
        if dtype.startswith("float"):
            reals = self._arrays.uniform(-magnitude, magnitude, shape)
            return np.asarray(np.round(reals * 2) / 2 if self.chance(0.1) else reals, dtype)
        if dtype == "bool":
            return np.asarray(self._arrays.integers(0, 2, shape), dtype)
        if dtype == "complex64":
            return self.values("float32", (*shape, 2), magnitude).view(dtype).reshape(shape)
        limits = np.iinfo(dtype)
        if self.chance(0.1):
            return np.asarray(self._arrays.choice([limits.min, limits.max], shape), dtype)
        return np.asarray(self._arrays.integers(limits.min, limits.max + 1, shape), dtype)

    def feed(self, tensor: Tensor, magnitude: float = 4) -> Tensor:
        """Makes the tensor a model input."""
        self.graph.inputs.append(tensor)
        self.input_values[tensor] = self.values(tensor.dtype, tensor.shape, magnitude)
        return tensor

    def fill(self, tensor: Tensor, magnitude: float = 4) -> Tensor:
        """Makes the tensor a constant."""
        tensor.data = self.values(tensor.dtype, tensor.shape, magnitude)
        return tensor

    def feed_or_fill(self, tensor: Tensor, magnitude: float = 4) -> Tensor:
        return self.feed(tensor, magnitude) if self.chance(0.5) else self.fill(tensor, magnitude)

    def add(self, operator: Operator, agreement: Agreement = Agreement.EXACT) -> Tensor:
        """Appends an operator, whose results agree no better than its inputs; returns the first."""
        inherited = (self.agreement[tensor] for tensor in operator.inputs if tensor is not None)
        self.agreement.update(dict.fromkeys(operator.outputs, max(agreement, *inherited)))
        self.graph.operators.append(operator)
        return operator.outputs[0]
