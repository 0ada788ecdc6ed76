"""Random elementwise operators, conversions and reductions."""

import numpy as np

from tools.tflite_builder import Operator, Shape, Tensor

from .agreement import Agreement, approximate, exact_if_quantized
from .draw import Draw


def _broadcast_partner(draw: Draw, x: Tensor) -> Shape:
    if draw.chance(0.4):
        return x.shape
    shape = [draw.choice((1, size if size > 1 else 3)) for size in x.shape]
    return tuple(shape[draw.randint(0, len(shape)) :])


def _operands(draw: Draw, x: Tensor, scale: float) -> tuple[Tensor, Tensor, Shape]:
    """x and a partner, in either order, and their common shape."""
    # An earlier tensor as the partner makes the residual connections that the runtime fuses.
    known = [*draw.graph.inputs, *draw.graph.results]
    twins = [
        tensor
        for tensor in known
        if (tensor.dtype, tensor.shape) == (x.dtype, x.shape)
        and draw.agreement[tensor] <= Agreement.FLOAT_ROUNDING
        and 1 / 256 <= tensor.scale / x.scale <= 256
    ]
    if draw.chance(0.7 if len(twins) > 1 else 0.05):
        other = draw.choice(twins)
    else:
        other = draw.feed_or_fill(draw.tensor(x.dtype, _broadcast_partner(draw, x), scale))
    a, b = draw.sample((x, other), 2)
    return a, b, np.broadcast_shapes(a.shape, b.shape)


def add_or_sub(name: str, draw: Draw, x: Tensor) -> None:
    a, b, _ = _operands(draw, x, draw.scale_near(x.scale))
    combine(name, draw, a, b)


def combine(name: str, draw: Draw, a: Tensor, b: Tensor) -> Tensor:
    """ADD or SUB."""
    shape = np.broadcast_shapes(a.shape, b.shape)
    y = draw.tensor(a.dtype, shape, draw.scale_near(a.scale + b.scale))
    options: dict[str, object] = {"fusedActivationFunction": draw.activation()}
    return draw.add(Operator(name, [a, b], [y], f"{name.title()}Options", options))


def mul(draw: Draw, x: Tensor) -> None:
    a, b, shape = _operands(draw, x, draw.scale_near(0.02))
    y = draw.tensor(x.dtype, shape, draw.scale_near(a.scale * b.scale * 100))
    options: dict[str, object] = {"fusedActivationFunction": draw.activation()}
    draw.add(Operator("MUL", [a, b], [y], "MulOptions", options))


def _keep_from_zero(draw: Draw, x: Tensor, distance: float) -> None:
    """Moves the values of a model input that are nearer than this to its zero point."""
    values = draw.input_values[x]
    near = abs(values.astype(np.float32) - x.zero_point) < distance
    moved = values ^ np.array(0x80).astype(x.dtype) if x.quantized else values + 2 * distance
    draw.input_values[x] = np.asarray(np.where(near, moved, values), x.dtype)


def div(draw: Draw, x: Tensor) -> None:
    if x.quantized:
        # For a small dividend LiteRT shifts by more than 31 bits, and its result is nonsense.
        x = x if x in draw.input_values else draw.feed(x.like(x.shape))
        _keep_from_zero(draw, x, 32)
    divisor = draw.feed(draw.tensor(x.dtype, _broadcast_partner(draw, x), draw.scale_near(0.02)))
    _keep_from_zero(draw, divisor, 0.5)
    shape = np.broadcast_shapes(x.shape, divisor.shape)
    y = draw.tensor(x.dtype, shape, draw.scale_near(x.scale / divisor.scale / 20, 3))
    options: dict[str, object] = {"fusedActivationFunction": draw.activation()}
    draw.add(Operator("DIV", [x, divisor], [y], "DivOptions", options), approximate(x))


def minimum_or_maximum(name: str, draw: Draw, x: Tensor) -> None:
    other = draw.feed_or_fill(x.like(_broadcast_partner(draw, x)))
    y = x.like(np.broadcast_shapes(x.shape, other.shape))
    draw.add(Operator(name, draw.sample((x, other), 2), [y]))


def squared_difference(draw: Draw, x: Tensor) -> None:
    a, b, shape = _operands(draw, x, draw.scale_near(x.scale))
    y = draw.tensor(x.dtype, shape, draw.scale_near(max(a.scale, b.scale) ** 2 * 200, 3))
    draw.reference_strays = True
    draw.add(Operator("SQUARED_DIFFERENCE", [a, b], [y]), exact_if_quantized(x))


def prelu(draw: Draw, x: Tensor) -> None:
    shape = [draw.choice((1, size)) for size in x.shape][draw.randrange(len(x.shape)) :]
    slopes = draw.fill(draw.tensor(x.dtype, shape, draw.scale_near(0.005, 3)), 1)
    y = draw.tensor(x.dtype, x.shape, draw.scale_near(x.scale))
    draw.add(Operator("PRELU", [x, slopes], [y]))


def rounding(name: str, draw: Draw, x: Tensor) -> None:
    draw.add(Operator(name, [x], [x.like(x.shape)]))


def rectifier(name: str, draw: Draw, x: Tensor) -> Tensor:
    y = draw.tensor(x.dtype, x.shape, draw.scale_near(x.scale))
    return draw.add(Operator(name, [x], [x.like(x.shape) if draw.chance(0.3) else y]))


def hard_swish(draw: Draw, x: Tensor) -> None:
    y = draw.tensor(x.dtype, x.shape, draw.scale_near(x.scale, 6))
    draw.reference_strays = True
    draw.add(Operator("HARD_SWISH", [x], [y]), exact_if_quantized(x))


def _fixed_range(x: Tensor, scale: float, codes_below_zero: int) -> Tensor:
    """A result with the quantization that TensorFlow Lite prescribes for it."""
    if not x.quantized:
        return x.like(x.shape)
    return Tensor(x.dtype, x.shape, (scale,), int(np.iinfo(x.dtype).min) + codes_below_zero)


def logistic(draw: Draw, x: Tensor) -> None:
    draw.add(Operator("LOGISTIC", [x], [_fixed_range(x, 1 / 256, 0)]), exact_if_quantized(x))


def tanh(draw: Draw, x: Tensor) -> None:
    draw.add(Operator("TANH", [x], [_fixed_range(x, 1 / 128, 128)]), exact_if_quantized(x))


def quantize(draw: Draw, x: Tensor) -> Tensor:
    dtype = draw.choice(("int8", "uint8"))
    y = draw.tensor(dtype, x.shape, draw.scale_near(x.scale if x.quantized else 0.03))
    if x.quantized and draw.chance(0.3):  # Only the sign changes, as at a model's edges.
        y.scales = x.scales
        y.zero_point = x.zero_point + int(np.iinfo(dtype).min) - int(np.iinfo(x.dtype).min)
    return draw.add(Operator("QUANTIZE", [x], [y]))


def dequantize(draw: Draw, x: Tensor) -> None:
    draw.add(Operator("DEQUANTIZE", [x], [Tensor("float32", x.shape)]))
