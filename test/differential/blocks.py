"""The blocks of mobile networks, whose operators the runtime fuses and runs in bands."""

from tools.tflite_builder import Tensor

from . import movement, pointwise, windowed
from .draw import SAME, VALID, Draw
from .windowed import Window


def _maybe_rectify(draw: Draw, x: Tensor) -> Tensor:
    return pointwise.rectifier(draw.choice(("RELU", "RELU6")), draw, x) if draw.chance(0.3) else x


def _padded_window(draw: Draw, x: Tensor, stride: int) -> tuple[Tensor, Window]:
    """A square window that keeps the size at stride 1. Its padding may be a PAD operator."""
    size = draw.choice((3, 3, 3, 5))
    window = Window((size, size), (stride, stride))
    if draw.chance(0.5):
        return x, window
    before = size // 2 if draw.chance(0.7) else draw.randrange(size)
    amounts = [before, size - 1 - before]
    window.padding = VALID if stride == 1 or draw.chance(0.8) else SAME
    return movement.pad_by(draw, x, [[0, 0], amounts, amounts, [0, 0]]), window


def _convolve(draw: Draw, x: Tensor, channels: int, stride: int = 1) -> Tensor:
    return _maybe_rectify(draw, windowed.convolve(draw, *_padded_window(draw, x, stride), channels))


def _separable(draw: Draw, x: Tensor, channels: int, stride: int) -> Tensor:
    y = windowed.convolve_depthwise(draw, *_padded_window(draw, x, stride))
    return windowed.convolve(draw, _maybe_rectify(draw, y), Window(), channels)


def _join(draw: Draw, y: Tensor, shortcut: Tensor) -> Tensor:
    if y.shape != shortcut.shape:
        return y
    name = draw.choice(("ADD", "ADD", "ADD", "SUB"))
    return _maybe_rectify(draw, pointwise.combine(name, draw, *draw.sample((y, shortcut), 2)))


def _inverted_residual(draw: Draw, x: Tensor) -> Tensor:
    """As in MobileNet v2."""
    expanded = windowed.convolve(draw, x, Window(), x.shape[3] * draw.choice((1, 2, 3, 6)))
    channels = x.shape[3] if draw.chance(0.7) else draw.randint(1, 40)
    y = _separable(draw, _maybe_rectify(draw, expanded), channels, draw.choice((1, 1, 2)))
    return _join(draw, y, x)


def _widening_residual(draw: Draw, x: Tensor) -> Tensor:
    """As in BlazeFace: the shortcut is pooled, and padded with channels."""
    stride, extra = draw.choice((1, 1, 2)), draw.choice((0, 3, 4, 8))
    shortcut = x
    if stride > 1:
        shortcut = windowed.pool("MAX_POOL_2D", draw, x, Window((2, 2), (2, 2)))
    if extra > 0:
        shortcut = movement.pad_by(draw, shortcut, [[0, 0], [0, 0], [0, 0], [0, extra]])
    return _join(draw, _separable(draw, x, x.shape[3] + extra, stride), shortcut)


def _plain_residual(draw: Draw, x: Tensor) -> Tensor:
    """As in ResNet. The shortcut may be computed after the branch that it joins."""
    y = _convolve(draw, x, x.shape[3])
    shortcut = windowed.convolve(draw, x, Window(), x.shape[3]) if draw.chance(0.4) else x
    return _join(draw, y, shortcut)


def network(dtype: str, draw: Draw) -> None:
    """Perhaps a stem, and then up to three blocks."""
    # The largest outgrow a level 2 cache once they are expanded.
    sides = range(60, 113) if draw.chance(0.06) else range(1, 30)
    has_stem = draw.chance(0.3)
    channels = draw.choice((8, 16, 24, 32, draw.randint(1, 40)))
    shape = (draw.choice((1, 1, 1, 2)), *draw.choices(sides, k=2), 3 if has_stem else channels)
    x = draw.feed(draw.tensor(dtype, shape, draw.scale_near(0.03)))
    draw.extreme = False  # Over several layers, extreme scales would leave only constants.
    if x.quantized and draw.chance(0.2):
        x = pointwise.quantize(draw, x)
    if has_stem:
        x = _convolve(draw, x, channels, stride=2)
    for _ in range(draw.randint(1, 3 if sides.start == 1 else 1)):
        blocks = (_inverted_residual, _inverted_residual, _widening_residual, _plain_residual)
        x = draw.choice(blocks)(draw, x)
