"""Random convolutions of the less usual kinds: transposed, int16, wrapped, and with fed weights."""

import math
import struct

from tools.tflite_builder import Operator, Shape, Tensor, constant

from . import windowed
from .agreement import Agreement, exact_if_quantized
from .draw import SAME, VALID, Draw
from .windowed import Window


def _corner(draw: Draw, x: Tensor, *limits: int) -> Tensor:
    """Cuts an image down, since LiteRT's reference kernels are slow."""
    shape = tuple(map(min, x.shape, (3, *limits)))
    if shape == x.shape:
        return x
    bounds = [constant([0] * 4), constant(shape), constant([1] * 4)]
    return draw.add(Operator("STRIDED_SLICE", [x, *bounds], [x.like(shape)], "StridedSliceOptions"))


def _int16_operands(
    draw: Draw, x: Tensor, shape: Shape, axis: int, output_shape: Shape, bias_type: str
) -> tuple[Tensor, Tensor, Tensor]:
    depth = math.prod(shape) // shape[axis]
    scales = [draw.scale_near(0.01, 2) for _ in range(draw.choice((1, shape[axis])))]
    weights = Tensor("int8", shape, scales, channel_axis=axis, data=draw.values("int8", shape))
    bias = constant([draw.randint(-(2**24), 2**24) for _ in range(shape[axis])], bias_type)
    bias.scales = [x.scale * scale for scale in scales]
    output_scale = draw.scale_near(x.scale * 2 * depth**0.5, 3)
    return weights, bias, Tensor("int16", output_shape, [output_scale])


def _transposed_size(draw: Draw, size: int, window: int, stride: int, padding: int) -> int:
    """Any size that a convolution takes to `size`."""
    least = (size - 1) * stride + (1 if padding == SAME else window)
    return least + draw.choice((stride - 1, draw.randrange(stride)))


def transpose_conv(draw: Draw, x: Tensor) -> None:
    hybrid = windowed.goes_hybrid(draw, x)
    x = _corner(draw, x, 12, 12, 33)
    size, stride = draw.choices((1, 2, 2, 3, 3, 4, 5, 6), k=2), draw.choices((1, 2, 2, 3, 4), k=2)
    padding, channels = draw.choice((SAME, VALID)), min(draw.size(), 33)
    pixels = (_transposed_size(draw, x.shape[1 + i], size[i], stride[i], padding) for i in (0, 1))
    shape, output_shape = (channels, *size, x.shape[3]), (x.shape[0], *pixels, channels)
    agreement = exact_if_quantized(x)
    if hybrid:
        weights, bias, y = windowed.hybrid_operands(draw, shape, 0, output_shape, per_channel=True)
        agreement = Agreement.HYBRID_NOISE
    elif x.dtype == "int16":
        weights, bias, y = _int16_operands(draw, x, shape, 0, output_shape, "int64")
    else:
        weights, bias, y = windowed.operands(draw, x, shape, 0, output_shape)
    inputs = [constant(output_shape), weights, x, *([bias] if draw.chance(0.7) else [])]
    options = Window(size, stride, padding=padding).options(draw)
    draw.add(Operator("TRANSPOSE_CONV", inputs, [y], "TransposeConvOptions", options), agreement)


def transpose_bias(draw: Draw, x: Tensor) -> None:
    """MediaPipe's operator, which LiteRT's reference kernels lack."""
    x = _corner(draw, x, 12, 12, 33)
    size, stride = draw.choices((2, 3, 4), k=2), draw.choices((1, 2, 2, 3), k=2)
    padding, channels = draw.choice((SAME, VALID)), min(draw.size(), 33)
    last = stride if padding == SAME else size
    pixels = ((x.shape[1 + i] - 1) * stride[i] + last[i] for i in (0, 1))
    shape, output_shape = (channels, *size, x.shape[3]), (x.shape[0], *pixels, channels)
    weights, bias, y = windowed.operands(draw, x, shape, 0, output_shape)
    custom = Operator("Convolution2DTransposeBias", [x, weights, bias], [y])
    custom.raw_options = struct.pack("<3i", 1 if padding == SAME else 2, stride[1], stride[0])
    options: dict[str, object] = {"padding": padding, "strideH": stride[0], "strideW": stride[1]}
    inputs = [constant(output_shape), weights, x, bias]
    draw.equivalents[y] = Operator("TRANSPOSE_CONV", inputs, [y], "TransposeConvOptions", options)
    draw.add(custom, Agreement.FLOAT_ROUNDING)


def wide_3x3(draw: Draw, x: Tensor) -> None:
    """A layer with channels enough for Winograd's algorithm."""
    x = windowed.convolve(draw, _corner(draw, x, 17, 17, 8), Window(), draw.choice((24, 32, 41)))
    padding = VALID if min(x.shape[1:3]) >= 3 and draw.chance(0.3) else SAME
    windowed.convolve(draw, x, Window((3, 3), padding=padding), draw.choice((16, 27, 72)))


def int16_layer(draw: Draw, like: Tensor) -> None:
    """It reads an input of its own, since few other recipes take int16."""
    x = draw.feed(
        Tensor("int16", tuple(map(min, like.shape, (3, 16, 16, 65))), [draw.scale_near(1e-3)])
    )
    if draw.chance(0.25):
        transpose_conv(draw, x)
        return
    window, channels = windowed.any_window(draw, x), min(draw.size(), 33)
    options = window.convolution_options(draw)
    bias_type, axis, agreement = draw.choice(("int64", "int64", "int32")), 0, Agreement.EXACT
    name = draw.choice(("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED"))
    shape: Shape
    if name == "CONV_2D":
        table, shape = "Conv2DOptions", (channels, *window.size, x.shape[3])
    elif name == "DEPTHWISE_CONV_2D":
        options["depthMultiplier"] = multiplier = draw.choice((1, 1, 3))
        channels, bias_type, axis = x.shape[3] * multiplier, "int64", 3
        table, shape = "DepthwiseConv2DOptions", (1, *window.size, channels)
    else:
        window, options, agreement = Window(), {"keepNumDims": True}, Agreement.ONE_CODE
        table, shape = "FullyConnectedOptions", (channels, x.shape[3])
    output_shape = window.output_shape(x, channels)
    weights, bias, y = _int16_operands(draw, x, shape, axis, output_shape, bias_type)
    draw.add(Operator(name, [x, weights, bias], [y], table, options), agreement)


def fed_weights(draw: Draw, x: Tensor) -> None:
    """A layer whose weights, bias or both are inputs of the model."""
    recipes = (windowed.conv_2d, windowed.depthwise_conv_2d, windowed.fully_connected)
    draw.choice((*recipes, transpose_conv))(draw, _corner(draw, x, 9, 9, 17))
    layer = draw.graph.operators[-1]
    constants = [t for t in layer.inputs[1:] if t is not None and t.data is not None and t is not x]
    # Only constant weights may have a scale for each channel, and a dense layer's bias too.
    channelled = [t for t in constants if len(t.scales) > 1 and t.dtype == "int8"]
    if channelled and layer.name == "FULLY_CONNECTED":
        return
    constants = [t for t in constants if t not in channelled]
    for tensor in draw.sample(constants, draw.randint(min(1, len(constants)), len(constants))):
        assert tensor.data is not None
        draw.graph.inputs.append(tensor)
        draw.input_values[tensor], tensor.data = tensor.data, None
        if tensor.quantized and not x.quantized:  # We run it in float, and LiteRT quantizes x.
            draw.agreement[layer.outputs[0]] = Agreement.HYBRID_NOISE


def dilated_by_batches(draw: Draw, x: Tensor) -> None:
    """A dilated convolution as TensorFlow writes it, between SPACE_TO_BATCH_ND and its inverse."""
    x = _corner(draw, x, 20, 20, 33)
    block, size = draw.choices((1, 2, 2, 3, 4), k=2), draw.choices((1, 2, 3, 3, 5), k=2)
    paddings, crops = [], []
    for extent, step, taps in zip(x.shape[1:3], block, size, strict=True):
        reach = (taps - 1) * step
        before, after = draw.choice(((reach // 2, reach - reach // 2), (0, 0), (reach, 0)))
        after += max(0, reach + 1 - before - extent - after)
        excess = -(before + extent + after) % step
        paddings.append([before, after + excess])
        spare = before + extent + after - reach - 1
        crops.append([draw.choice((0, 0, 0, min(1, spare))), excess])
    sides = [(x.shape[1 + i] + sum(paddings[i])) // block[i] for i in (0, 1)]
    spread = x.like((x.shape[0] * math.prod(block), *sides, x.shape[3]))
    draw.add(Operator("SPACE_TO_BATCH_ND", [x, constant(block), constant(paddings)], [spread]))
    window = Window(size, padding=VALID)
    if draw.chance(0.5):
        inner = windowed.convolve(draw, spread, window, min(draw.size(), 17))
    else:
        inner = windowed.convolve_depthwise(draw, spread, window)
    sides = [inner.shape[1 + i] * block[i] - sum(crops[i]) for i in (0, 1)]
    y = inner.like((x.shape[0], *sides, inner.shape[3]))
    draw.add(Operator("BATCH_TO_SPACE_ND", [inner, constant(block), constant(crops)], [y]))


def dilated_along_one_axis(draw: Draw, image: Tensor) -> None:
    """The same for a sequence, which gets an axis of size 1 round the convolution."""
    image = _corner(draw, image, 1, 40, 33)
    batch, _, length, channels = image.shape
    x = _reshaped(draw, image, (batch, length, channels))
    block, taps = draw.choice((2, 3, 8)), draw.choice((2, 3))
    reach = (taps - 1) * block
    excess = -(reach + length) % block
    spread = x.like((batch * block, (reach + length + excess) // block, channels))
    inputs = [x, constant([block]), constant([[reach, excess]])]
    draw.add(Operator("SPACE_TO_BATCH_ND", inputs, [spread]))
    axis = draw.choice((1, 2))
    lifted = _reshaped(draw, spread, (*spread.shape[:axis], 1, *spread.shape[axis:]))
    window = Window((1, taps) if axis == 1 else (taps, 1), padding=VALID)
    inner = windowed.convolve(draw, lifted, window, min(draw.size(), 17))
    inner = _reshaped(draw, inner, (*inner.shape[:axis], *inner.shape[axis + 1 :]))
    inputs = [inner, constant([block]), constant([[0, excess]])]
    draw.add(Operator("BATCH_TO_SPACE_ND", inputs, [inner.like((batch, length, inner.shape[2]))]))


def _reshaped(draw: Draw, x: Tensor, shape: Shape) -> Tensor:
    return draw.add(Operator("RESHAPE", [x, constant(shape)], [x.like(shape)]))
