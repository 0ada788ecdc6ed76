"""Random curves, comparisons, casts and integer arithmetic, and activations spelt out."""

import math
from collections.abc import Callable

import numpy as np

from tools.tflite_builder import Array, Operator, Shape, Tensor, constant

from .agreement import Agreement, exact_if_quantized
from .draw import Draw

COMPARISONS = ("EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL")
INTEGERS = ("int8", "uint8", "int16", "int32", "uint32", "int64")


def _partner_shape(draw: Draw, x: Tensor) -> Shape:
    if draw.chance(0.4):
        return x.shape
    shape = [draw.choice((1, size)) for size in x.shape]
    return tuple(shape[draw.randint(0, len(shape)) :])


def _input(draw: Draw, tensor: Tensor, change: Callable[[Array], object]) -> Tensor:
    """Makes the tensor a model input, if it is none, and changes its values."""
    if tensor not in draw.input_values:
        tensor = draw.feed(tensor.like(tensor.shape))
    draw.input_values[tensor] = np.asarray(change(draw.input_values[tensor]), tensor.dtype)
    return tensor


def _small_integers(draw: Draw, dtype: str, shape: Shape, modulus: int = 41) -> Tensor:
    lowest = -(modulus // 2) if np.dtype(dtype).kind == "i" else 0
    return _input(draw, Tensor(dtype, shape), lambda values: values % modulus + lowest)


def _shorts(shape: Shape, scale: float) -> Tensor:
    return Tensor("int16", shape, (float(np.float32(scale)),))


def _maybe_short(draw: Draw, x: Tensor) -> Tensor:
    """An int8 tensor, or now and then int16 codes of the same range."""
    if x.dtype != "int8" or not draw.chance(0.35):
        return x
    draw.reference_strays = True
    return draw.feed(_shorts(x.shape, x.scale / 256))


def _result(draw: Draw, x: Tensor, largest: float, shape: Shape | None = None) -> Tensor:
    """A tensor of x's type, whose codes reach about this far."""
    shape = x.shape if shape is None else shape
    scale = draw.scale_near(min(max(largest, 1e-4), 1e4) / 128, 4)
    return _shorts(shape, scale / 256) if x.dtype == "int16" else draw.tensor(x.dtype, shape, scale)


def _agreement(x: Tensor) -> Agreement:
    """For a curve whose int16 table depends on the last bit of the C library's function."""
    return Agreement.ONE_CODE if x.dtype == "int16" else exact_if_quantized(x)


def plain(name: str, draw: Draw, x: Tensor) -> None:
    """SQUARE, SIGN, SIN or COS of floats."""
    draw.add(Operator(name, [x], [x.like(x.shape)]), Agreement.FLOAT_ROUNDING)


def absolute_or_negative(name: str, draw: Draw, x: Tensor) -> None:
    if not x.quantized and draw.chance(0.3):
        x = _small_integers(draw, "int32", x.shape)
    if not x.quantized or name == "NEG":
        draw.reference_strays = True
        draw.add(Operator(name, [x], [x.like(x.shape)]))
        return
    x = _maybe_short(draw, x)
    draw.add(Operator(name, [x], [_result(draw, x, _reach(x))]))


def _reach(x: Tensor) -> float:
    return x.scale * (32768 if x.dtype == "int16" else 128) if x.quantized else 4


def exp(draw: Draw, x: Tensor) -> None:
    x = _maybe_short(draw, draw.feed(draw.tensor(x.dtype, x.shape, draw.scale_near(0.02, 1))))
    draw.add(Operator("EXP", [x], [_result(draw, x, 40)]), _agreement(x))


def of_positive(name: str, draw: Draw, x: Tensor) -> None:
    """LOG, SQRT or RSQRT."""
    x = _maybe_short(draw, x)
    if x.quantized:
        x = _input(draw, x, lambda codes: np.maximum(codes, x.zero_point))
    else:
        x = _input(draw, x, lambda values: abs(values) + 0.01)
    largest = {"LOG": 8, "SQRT": _reach(x) ** 0.5, "RSQRT": 8 * _reach(x) ** -0.5}[name]
    # LiteRT finds an 8-bit reciprocal root by Newton's method in fixed point.
    agreement = Agreement.ONE_CODE if name == "RSQRT" and x.quantized else _agreement(x)
    draw.add(Operator(name, [x], [_result(draw, x, largest)]), agreement)


def gelu(draw: Draw, x: Tensor) -> None:
    x = _maybe_short(draw, x)
    options: dict[str, object] = {"approximate": draw.chance(0.5)}
    y = _result(draw, x, _reach(x))
    draw.add(Operator("GELU", [x], [y], "GeluOptions", options), _agreement(x))


def elu(draw: Draw, x: Tensor) -> None:
    draw.add(Operator("ELU", [x], [_result(draw, x, _reach(x))]), exact_if_quantized(x))


def leaky_relu(draw: Draw, x: Tensor) -> None:
    x = _maybe_short(draw, x)
    options: dict[str, object] = {"alpha": draw.choice((0.01, 0.2, 0.5, 1.5))}
    draw.add(
        Operator("LEAKY_RELU", [x], [_result(draw, x, _reach(x))], "LeakyReluOptions", options)
    )


def short_activation(draw: Draw, x: Tensor) -> None:
    name = draw.choice(("RELU", "RELU6", "LOGISTIC", "TANH"))
    draw.reference_strays = True
    x = draw.feed(_shorts(x.shape, draw.scale_near(1 / 4096, 3)))
    y = _result(draw, x, _reach(x)) if "RELU" in name else _shorts(x.shape, 1 / 32768)
    draw.add(Operator(name, [x], [y]))


def short_arithmetic(draw: Draw, x: Tensor) -> None:
    name = draw.choice(("ADD", "SUB", "MUL", "MINIMUM", "MAXIMUM", "PRELU"))
    draw.reference_strays = True
    a = draw.feed(_shorts(x.shape, draw.scale_near(1 / 4096, 3)))
    b = _shorts(_partner_shape(draw, x), draw.scale_near(a.scale, 3))
    if name == "PRELU":
        b = draw.tensor("int8", b.shape, b.scale * 256)
    draw.feed_or_fill(b)
    y = _result(
        draw, a, _reach(a) * _reach(b) if name in ("MUL", "PRELU") else _reach(a) + _reach(b)
    )
    if name in ("ADD", "SUB", "MUL"):
        options: dict[str, object] = {"fusedActivationFunction": draw.activation()}
        if name != "MUL":
            options["potScaleInt16"] = False
        draw.add(Operator(name, [a, b], [y], f"{name.title()}Options", options))
    else:
        draw.add(Operator(name, [a, b], [y]))


def short_conversion(draw: Draw, x: Tensor) -> None:
    """To int16 and back."""
    if x.dtype == "uint8":
        x = draw.feed(_shorts(x.shape, x.scale / 256))
    shorts = draw.add(
        Operator("QUANTIZE", [x], [_shorts(x.shape, draw.scale_near(_reach(x) / 32768))])
    )
    draw.graph.inner_outputs.append(shorts)
    if x.quantized:
        draw.add(Operator("QUANTIZE", [shorts], [draw.tensor("int8", x.shape, _reach(x) / 128)]))
    else:
        draw.add(Operator("DEQUANTIZE", [shorts], [x.like(x.shape)]))


def halves(draw: Draw, x: Tensor) -> None:
    """An operator on float16, between two casts."""
    name = draw.choice(("NEG", "FLOOR", "ROUND", "ADD", "MUL", "MAXIMUM"))
    x = _input(draw, x, lambda values: values)
    inputs = [draw.add(Operator("CAST", [x], [Tensor("float16", x.shape)]))]
    if name in ("ADD", "MUL", "MAXIMUM"):
        inputs.append(draw.feed_or_fill(Tensor("float16", _partner_shape(draw, x))))
    table = f"{name.title()}Options" if name in ("ADD", "MUL") else ""
    y = draw.add(Operator(name, inputs, [Tensor("float16", x.shape)], table))
    draw.add(Operator("CAST", [y], [x.like(x.shape)]))


def power(draw: Draw, x: Tensor) -> None:
    if draw.chance(0.3):
        x = _small_integers(draw, "int32", x.shape)
        exponent = _input(draw, x.like(_partner_shape(draw, x)), lambda values: values % 6)
    elif draw.chance(0.5):
        x = _input(draw, x, lambda values: values)
        exponent = constant(draw.choice((0, 1, 2, 3, 4)), "float32")
    else:
        x = _input(draw, x, lambda values: abs(values) + 0.5)
        exponent = draw.feed_or_fill(x.like(_partner_shape(draw, x)), 2)
    agreement = Agreement.FLOAT_ROUNDING if x.dtype == "float32" else Agreement.EXACT
    draw.add(Operator("POW", [x, exponent], [x.like(x.shape)]), agreement)


def atan2(draw: Draw, x: Tensor) -> None:
    inputs = draw.sample((x, draw.feed_or_fill(x.like(x.shape))), 2)
    draw.add(Operator("ATAN2", inputs, [x.like(x.shape)]), Agreement.FLOAT_ROUNDING)


def floor_division(name: str, draw: Draw, x: Tensor) -> None:
    """FLOOR_DIV or FLOOR_MOD."""
    dtype = draw.choice(
        ("float32", "int8", "int16", "int32", "int64" if name == "FLOOR_MOD" else "int32")
    )
    shape = _partner_shape(draw, x)
    if dtype == "float32":
        divisor = draw.feed(x.like(shape))
    else:
        x, divisor = (
            _small_integers(draw, dtype, x.shape, 121),
            _small_integers(draw, dtype, shape, 15),
        )
    _input(draw, divisor, lambda values: np.where(abs(values) < 0.1, 3, values))
    draw.add(Operator(name, [x, divisor], [x.like(x.shape)]))


def integer_arithmetic(draw: Draw, x: Tensor) -> None:
    name = draw.choice(("ADD", "SUB", "MUL", "DIV", "MINIMUM", "MAXIMUM", "SQUARED_DIFFERENCE"))
    dtype = "int32" if name in ("DIV", "SQUARED_DIFFERENCE") else draw.choice(("int32", "int64"))
    a = _small_integers(draw, dtype, x.shape, 2001)
    b = _small_integers(draw, dtype, _partner_shape(draw, x))
    _input(draw, b, lambda values: np.where(values == 0, 7, values))
    operator = Operator(name, [a, b], [a.like(x.shape)])
    if len(name) == 3:
        operator.options_table = f"{name.title()}Options"
        operator.options = {"fusedActivationFunction": draw.activation()}
    draw.add(operator)


def bitwise(name: str, draw: Draw, x: Tensor) -> None:
    """BITWISE_XOR or RIGHT_SHIFT."""
    dtype = draw.choice(INTEGERS[:-1])
    a = draw.feed(Tensor(dtype, x.shape))
    b = _small_integers(draw, dtype, _partner_shape(draw, x), 81)
    draw.add(Operator(name, [a, b], [a.like(x.shape)]))


def add_n(draw: Draw, x: Tensor) -> None:
    others = [draw.feed_or_fill(x.like(x.shape)) for _ in range(draw.choice((1, 2, 3, 40)))]
    draw.add(Operator("ADD_N", [x, *others], [x.like(x.shape)]), Agreement.FLOAT_ROUNDING)


def _compare(name: str, draw: Draw, x: Tensor) -> Tensor:
    shape = _partner_shape(draw, x)
    if x.quantized:
        # LiteRT aborts at a scale of 1 or more.
        x = x if x.scale < 0.4 else draw.feed(draw.tensor(x.dtype, x.shape, 0.02))
        other = x.like(shape) if draw.chance(0.5) else draw.tensor(x.dtype, shape, x.scale * 2)
        draw.feed_or_fill(other)
    elif draw.chance(0.4):
        x = _small_integers(draw, draw.choice(("int32", "int64")), x.shape, 5)
        other = _small_integers(draw, x.dtype, shape, 5)
    else:
        other = draw.feed_or_fill(x.like(shape))
    return draw.add(Operator(name, draw.sample((x, other), 2), [Tensor("bool", x.shape)]))


def comparison(name: str, draw: Draw, x: Tensor) -> None:
    _compare(name, draw, x)


def logical(name: str, draw: Draw, x: Tensor) -> None:
    inputs = [_compare("LESS", draw, x)]
    if name != "LOGICAL_NOT":
        inputs.append(_compare("GREATER", draw, draw.feed(x.like(_partner_shape(draw, x)))))
    draw.add(Operator(name, inputs, [Tensor("bool", x.shape)]))


def select(name: str, draw: Draw, x: Tensor) -> None:
    broadcasts = name == "SELECT_V2"
    shape = _partner_shape(draw, x) if broadcasts else draw.choice((x.shape, x.shape[:1], ()))
    condition = _compare("LESS", draw, draw.feed(Tensor("float32", shape)))
    if not x.quantized and draw.chance(0.3):
        x = draw.feed(Tensor(draw.choice(("int16", "int32", "int64")), x.shape))
    other = draw.feed_or_fill(x.like(_partner_shape(draw, x) if broadcasts else x.shape))
    draw.add(Operator(name, [condition, *draw.sample((x, other), 2)], [x.like(x.shape)]))


def cast(draw: Draw, x: Tensor) -> None:
    """Through two other types, and back to float32."""
    x = _input(draw, x, lambda values: values if x.quantized else values * 100)
    for dtype in (*draw.sample((*INTEGERS, "bool", "float32"), 2), "float32"):
        x = draw.add(Operator("CAST", [x], [Tensor(dtype, x.shape)]))
        if draw.chance(0.5):
            draw.graph.inner_outputs.append(x)


def fake_quant(draw: Draw, x: Tensor) -> None:
    low = draw.choice((0, 0.3, draw.uniform(-4, 0)))
    options: dict[str, object] = {
        "min": low,
        "max": low + draw.uniform(0.5, 6),
        "numBits": draw.choice((4, 8, 16)),
    }
    draw.add(Operator("FAKE_QUANT", [x], [x.like(x.shape)], "FakeQuantOptions", options))


def complex_part(name: str, draw: Draw, x: Tensor) -> None:
    """COMPLEX_ABS, REAL or IMAG."""
    z = draw.feed(Tensor("complex64", x.shape))
    draw.add(Operator(name, [z], [x.like(x.shape)]), Agreement.FLOAT_ROUNDING)


def spelt_activation(draw: Draw, x: Tensor) -> Tensor:
    """SiLU, GELU or hard swish as exporters write them, or with one constant wrong."""
    wrong = draw.chance(0.3)

    def apply(name: str, *operands: Tensor | float, activation: int = 0) -> Tensor:
        nonlocal wrong
        inputs = []
        for operand in operands:
            if not isinstance(operand, Tensor):
                mistake = wrong and name != "POW" and draw.chance(0.4)
                wrong = wrong and not mistake
                operand = constant(operand * (1.01 if mistake else 1), "float32")  # noqa: PLW2901
            inputs.append(operand)
        if name in ("ADD", "MUL"):
            draw.shuffle(inputs)
        operator = Operator(name, inputs, [x.like(x.shape)])
        if name in ("ADD", "MUL", "DIV"):
            operator.options_table = f"{name.title()}Options"
            operator.options = {"fusedActivationFunction": activation}
        return draw.add(operator, Agreement.FLOAT_ROUNDING)

    def gelu_gate() -> Tensor:
        cube = apply("POW", x, 3) if draw.chance(0.5) else apply("MUL", apply("SQUARE", x), x)
        inner = apply("ADD", x, apply("MUL", cube, 0.044715))
        return apply("ADD", apply("TANH", apply("MUL", inner, math.sqrt(2 / math.pi))), 1)

    def ramp() -> Tensor:
        if draw.chance(0.5):
            return apply("ADD", x, 3, activation=3)
        return apply("MINIMUM", apply("RELU", apply("ADD", x, 3)), 6)

    spellings: list[Callable[[], Tensor]] = [
        lambda: apply("MUL", x, apply("LOGISTIC", x)),
        lambda: apply("MUL", x, apply("LOGISTIC", apply("MUL", x, 1.702))),
        lambda: apply("DIV", x, apply("ADD", apply("EXP", apply("NEG", x)), 1)),
        lambda: apply("MUL", apply("MUL", x, 0.5), gelu_gate()),
        lambda: apply("MUL", x, apply("MUL", gelu_gate(), 0.5)),
        lambda: apply("MUL", apply("MUL", x, ramp()), 1 / 6),
        lambda: apply("MUL", x, apply("DIV", ramp(), 6)),
    ]
    return draw.choice(spellings)()


def quantized_swish(draw: Draw, x: Tensor) -> Tensor:
    gate = Tensor(x.dtype, x.shape, (1 / 256,), int(np.iinfo(x.dtype).min))
    draw.add(Operator("LOGISTIC", [x], [gate]))
    y = draw.tensor(x.dtype, x.shape, draw.scale_near(x.scale, 2))
    return draw.add(Operator("MUL", draw.sample((x, gate), 2), [y], "MulOptions"))
