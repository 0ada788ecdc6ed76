"""Random convolutions, matrix products, pools and resizes."""

import dataclasses
import math
from collections.abc import Sequence

import numpy as np

from tools.tflite_builder import Operator, Shape, Tensor, constant

from .agreement import Agreement, approximate, exact_if_quantized
from .draw import SAME, VALID, Draw

# LiteRT's reference kernels take a few nanoseconds for each.
_MAX_PRODUCTS = 10_000_000


@dataclasses.dataclass
class Window:
    """Each pair is for the height and the width."""

    size: Sequence[int] = (1, 1)
    stride: Sequence[int] = (1, 1)
    dilation: Sequence[int] = (1, 1)
    padding: int = SAME

    def output_shape(self, x: Tensor, channels: int) -> Shape:
        def along(axis: int) -> int:
            reach = (self.size[axis] - 1) * self.dilation[axis] if self.padding == VALID else 0
            return (x.shape[1 + axis] - 1 - reach) // self.stride[axis] + 1

        return (x.shape[0], along(0), along(1), channels)

    def options(self, draw: Draw) -> dict[str, object]:
        return {
            "padding": self.padding,
            "strideH": self.stride[0],
            "strideW": self.stride[1],
            "fusedActivationFunction": draw.activation(),
        }

    def convolution_options(self, draw: Draw) -> dict[str, object]:
        height, width = self.dilation
        return self.options(draw) | {"dilationHFactor": height, "dilationWFactor": width}


def any_window(
    draw: Draw,
    x: Tensor,
    sizes: Sequence[int] = (1, 1, 2, 3, 3, 3, 4, 5, 7),
    dilations: Sequence[int] = (1, 1, 1, 1, 2, 3),
) -> Window:
    def pair(choices: Sequence[int]) -> list[int]:
        return [draw.choice(choices)] * 2 if draw.chance(0.7) else draw.choices(choices, k=2)

    window = Window(pair(sizes), pair((1, 1, 1, 2, 2, 3)), pair(dilations), VALID)
    if min(window.output_shape(x, 1)) < 1 or draw.chance(0.5):
        window.padding = SAME
    return window


def _float_weights(draw: Draw, shape: Shape, magnitude: float) -> Tensor:
    """Floats; or halves or codes, behind a DEQUANTIZE."""
    if draw.chance(0.7):
        return draw.fill(Tensor("float32", shape), magnitude)
    if draw.chance(0.7):
        stored = draw.fill(Tensor("float16", shape), magnitude)
    else:
        axis = draw.randrange(len(shape))
        scales = [draw.scale_near(magnitude / 128, 1) for _ in range(shape[axis])]
        stored = _int8_weights(draw, shape, scales, axis)
    return draw.add(Operator("DEQUANTIZE", [stored], [Tensor("float32", shape)]))


def _int8_weights(draw: Draw, shape: Shape, scales: list[float], channel_axis: int = 0) -> Tensor:
    codes = draw.values("int8", shape)
    if draw.chance(0.7):  # Converters never write -128, and some kernels need it absent.
        codes = np.maximum(codes, -127)
    return Tensor("int8", shape, scales, channel_axis=channel_axis, data=codes)


def operands(
    draw: Draw, x: Tensor, shape: Shape, channel_axis: int, output_shape: Shape
) -> tuple[Tensor, Tensor, Tensor]:
    """Weights of this shape, a bias and a result, with scales that keep most codes unsaturated."""
    channels = shape[channel_axis]
    magnitude = (math.prod(shape) // channels) ** -0.5
    if not x.quantized:
        weights = _float_weights(draw, shape, magnitude)
        return weights, _float_weights(draw, (channels,), 1), x.like(output_shape)

    scale = draw.scale_near(magnitude / 150, 4)
    biases = [draw.randint(-20_000, 20_000) for _ in range(channels)]
    if x.dtype == "uint8":
        # The tflite mode rounds the input's scale times this one to float, as TensorFlow Lite 2.19
        # does, and LiteRT does not. A power of two leaves nothing to round.
        scale = 2.0 ** round(math.log2(scale))
        weights = draw.fill(draw.tensor("uint8", shape, scale))
    elif draw.chance(0.3):
        weights = _int8_weights(draw, shape, [scale], channel_axis)
    else:
        scales = [draw.scale_near(scale, 2) for _ in range(channels)]
        if draw.chance(0.3):  # A channel that died in training: nearly all of it is bias.
            dead = draw.randrange(channels)
            scales[dead] /= 2 ** draw.randint(16, 30)
            biases[dead] = draw.randint(-(2**30), 2**30)
        weights = _int8_weights(draw, shape, scales, channel_axis)
    bias = constant(biases)
    bias.scales = [x.scale * scale for scale in weights.scales]
    output_scale = draw.scale_near(x.scale * scale * 150 / magnitude)
    return weights, bias, draw.tensor(x.dtype, output_shape, output_scale)


def goes_hybrid(draw: Draw, x: Tensor) -> bool:
    """Only for a model input: a last bit can move its quantization by a whole code."""
    return not x.quantized and x in draw.input_values and draw.chance(0.3)


def hybrid_operands(
    draw: Draw, shape: Shape, channel_axis: int, output_shape: Shape, per_channel: bool
) -> tuple[Tensor, Tensor, Tensor]:
    channels = shape[channel_axis]
    scale = (math.prod(shape) // channels) ** -0.5 / 256
    scales = [draw.scale_near(scale, 1) for _ in range(channels if per_channel else 1)]
    # On x86, LiteRT's hybrid kernels give wrong sums for weights of -128.
    codes = np.maximum(draw.values("int8", shape), -127)
    weights = Tensor("int8", shape, scales, channel_axis=channel_axis, data=codes)
    return weights, draw.fill(Tensor("float32", (channels,)), 1), Tensor("float32", output_shape)


def convolve(
    draw: Draw, x: Tensor, window: Window, channels: int, groups: int = 1, hybrid: bool = False
) -> Tensor:
    shape = (channels, *window.size, x.shape[3] // groups)
    output_shape = window.output_shape(x, channels)
    agreement = exact_if_quantized(x)
    if hybrid:
        per_channel = draw.chance(0.4)
        weights, bias, y = hybrid_operands(draw, shape, 0, output_shape, per_channel)
        agreement = Agreement.HYBRID_ROUNDING
    else:
        weights, bias, y = operands(draw, x, shape, 0, output_shape)
    options = window.convolution_options(draw)
    operator = Operator("CONV_2D", [x, weights, bias], [y], "Conv2DOptions", options)
    return draw.add(operator, agreement)


def conv_2d(draw: Draw, x: Tensor) -> None:
    window = any_window(draw, x)
    divisors = [groups for groups in (2, 3, 4, x.shape[3]) if x.shape[3] % groups == 0]
    groups = draw.choice(divisors) if draw.chance(0.2) else 1
    products = math.prod((*window.output_shape(x, x.shape[3]), *window.size))
    channels = groups * (min(draw.size() - 1, _MAX_PRODUCTS // products) // groups + 1)
    convolve(draw, x, window, channels, groups, hybrid=groups == 1 and goes_hybrid(draw, x))


def convolve_depthwise(
    draw: Draw, x: Tensor, window: Window, multiplier: int = 1, hybrid: bool = False
) -> Tensor:
    channels = x.shape[3] * multiplier
    shape = (1, *window.size, channels)
    output_shape = window.output_shape(x, channels)
    if hybrid:
        weights, bias, y = hybrid_operands(draw, shape, 3, output_shape, per_channel=True)
    else:
        weights, bias, y = operands(draw, x, shape, 3, output_shape)
    inputs = [x, weights, bias]
    options = window.convolution_options(draw) | {"depthMultiplier": multiplier}
    operator = Operator("DEPTHWISE_CONV_2D", inputs, [y], "DepthwiseConv2DOptions", options)
    return draw.add(operator, Agreement.HYBRID_NOISE if hybrid else exact_if_quantized(x))


def depthwise_conv_2d(draw: Draw, x: Tensor) -> None:
    multiplier = draw.choice((1, 1, 1, 1, 2, 3, 8))
    convolve_depthwise(draw, x, any_window(draw, x), multiplier, goes_hybrid(draw, x))


def fully_connected(draw: Draw, x: Tensor) -> None:
    keep_dims = draw.chance(0.3)
    first = len(x.shape) - 1 if keep_dims else draw.randrange(len(x.shape))
    rows = x.shape[:first] if keep_dims else (math.prod(x.shape[:first]),)
    shape = (draw.size(), math.prod(x.shape[first:]))
    # LiteRT rounds this layer once, where TensorFlow Lite Micro and the tflite mode round twice.
    agreement = approximate(x)
    if goes_hybrid(draw, x):
        weights, bias, y = hybrid_operands(draw, shape, 0, (*rows, shape[0]), draw.chance(0.4))
        agreement = Agreement.HYBRID_ROUNDING
    else:
        weights, bias, y = operands(draw, x, shape, 0, (*rows, shape[0]))
    inputs = [x, weights, bias if draw.chance(0.8) else None]
    options: dict[str, object] = {
        "fusedActivationFunction": draw.activation(),
        "keepNumDims": keep_dims,
    }
    draw.add(Operator("FULLY_CONNECTED", inputs, [y], "FullyConnectedOptions", options), agreement)


def batch_matmul(draw: Draw, x: Tensor) -> None:
    transpose_x, transpose_other = draw.chance(0.3), draw.chance(0.3)
    rows, depth = x.shape[:-3:-1] if transpose_x else x.shape[-2:]
    columns = draw.size()
    batch = [draw.choice((1, size if size > 1 else 2)) for size in x.shape[:-2]]
    batch = batch[draw.randint(0, len(batch)) :]
    matrix = (columns, depth) if transpose_other else (depth, columns)
    other = draw.tensor(x.dtype, (*batch, *matrix), draw.scale_near(0.01))
    draw.feed_or_fill(other, depth**-0.5)
    shape = (*np.broadcast_shapes(x.shape[:-2], tuple(batch)), rows, columns)
    y = draw.tensor(x.dtype, shape, draw.scale_near(x.scale * other.scale * 150 * depth**0.5))
    options: dict[str, object] = {"adjX": transpose_x, "adjY": transpose_other}
    operator = Operator("BATCH_MATMUL", [x, other], [y], "BatchMatMulOptions", options)
    draw.add(operator, approximate(x))


def pool_2d(name: str, draw: Draw, x: Tensor) -> None:
    window = any_window(draw, x, (1, 2, 2, 3, 3, 4, 7, 19, x.shape[1], x.shape[2]), (1,))
    pool(name, draw, x, window)


def pool(name: str, draw: Draw, x: Tensor, window: Window) -> Tensor:
    options = window.options(draw) | {"filterHeight": window.size[0], "filterWidth": window.size[1]}
    y = x.like(window.output_shape(x, x.shape[3]))
    return draw.add(Operator(name, [x], [y], "Pool2DOptions", options), exact_if_quantized(x))
