"""Random operators that resize an image."""

from tools.tflite_builder import Operator, Tensor

from .agreement import exact_if_quantized
from .draw import Draw
from .movement import operand


def _size(draw: Draw, x: Tensor) -> list[int]:
    return [draw.choice((2 * extent, draw.randint(1, 40))) for extent in x.shape[1:3]]


def _drifts_off(old: int, new: int) -> bool:
    """Whether LiteRT's rounded steps could take it past the end of an int8 or int16 image."""
    step = (1024 * old + new // 2) // new
    return (new - 1) * step + max(step // 2 - 512, 0) >= 1024 * old


def bilinear(draw: Draw, x: Tensor) -> None:
    size = _size(draw, x)
    while any(map(_drifts_off, x.shape[1:3], size)):
        size = _size(draw, x)
    options: dict[str, object] = {
        draw.choice(("alignCorners", "halfPixelCenters")): draw.chance(0.7)
    }
    y = x.like((x.shape[0], *size, x.shape[3]))
    inputs = [x, operand(draw, size)]
    draw.reference_strays |= x.dtype in ("int8", "int16")
    operator = Operator("RESIZE_BILINEAR", inputs, [y], "ResizeBilinearOptions", options)
    draw.add(operator, exact_if_quantized(x))


def nearest(draw: Draw, x: Tensor) -> None:
    size = _size(draw, x)
    options: dict[str, object] = {
        name: draw.chance(0.4) for name in ("alignCorners", "halfPixelCenters")
    }
    y = x.like((x.shape[0], *size, x.shape[3]))
    inputs = [x, operand(draw, size)]
    table = "ResizeNearestNeighborOptions"
    draw.add(Operator("RESIZE_NEAREST_NEIGHBOR", inputs, [y], table, options))
