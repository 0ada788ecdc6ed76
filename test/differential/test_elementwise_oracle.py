"""Holds elementwise operators on codes to the real result, which shares no fault with LiteRT."""

import math

import kernsmith
import numpy as np
import pytest

from tools.tflite_builder import Graph, Operator, Tensor

from .draw import Draw


def logistic(x):
    return np.exp(-np.logaddexp(0, -x))


ALPHA = float(np.float32(0.3))
UNARY = {
    "ABS": abs,
    "COS": np.cos,
    "ELU": lambda x: np.where(x < 0, np.expm1(x), x),
    "EXP": np.exp,
    "GELU": lambda x: x * np.vectorize(math.erfc)(-x / math.sqrt(2)) / 2,
    "HARD_SWISH": lambda x: x * np.clip(x + 3, 0, 6) / 6,
    "LEAKY_RELU": lambda x: np.where(x < 0, ALPHA * x, x),
    "LOG": np.log,
    "LOGISTIC": logistic,
    "NEG": np.negative,
    "QUANTIZE": np.positive,
    "RELU": lambda x: np.maximum(x, 0),
    "RELU6": lambda x: np.clip(x, 0, 6),
    "RELU_0_TO_1": lambda x: np.clip(x, 0, 1),
    "RELU_N1_TO_1": lambda x: np.clip(x, -1, 1),
    "RSQRT": lambda x: 1 / np.sqrt(x),
    "SIGN": np.sign,
    "SIN": np.sin,
    "SQRT": np.sqrt,
    "SQUARE": np.square,
    "TANH": np.tanh,
}
BINARY = {
    "ADD": np.add,
    "DIV": np.divide,
    "FLOOR_DIV": lambda a, b: np.floor(a / b),
    "FLOOR_MOD": np.mod,
    "MAXIMUM": np.maximum,
    "MINIMUM": np.minimum,
    "MUL": np.multiply,
    "PRELU": lambda a, b: np.where(a < 0, a * b, a),
    "SQUARED_DIFFERENCE": lambda a, b: (a - b) ** 2,
    "SUB": np.subtract,
}


def codes(draw, dtype, shape, scale):
    if dtype == "int16":
        return Tensor(dtype, shape, (float(np.float32(scale / 256)),))
    return draw.tensor(dtype, shape, float(np.float32(scale)))


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16"])
@pytest.mark.parametrize("name", [*UNARY, *BINARY])
def test_codes_are_within_one_of_the_real_result(name, dtype):
    for seed in range(6):
        draw = Draw(seed)
        shape = (draw.choice((3, 40)), 67)
        shapes = [shape] if name in UNARY else [shape, draw.choice((shape, (67,), (shape[0], 1)))]
        octaves = 12 if seed % 2 else 2
        inputs = [codes(draw, dtype, s, 2 ** (draw.uniform(-octaves, octaves) - 5)) for s in shapes]
        values = [draw.values(dtype, x.shape) for x in inputs]
        reals = [
            x.scale * (v.astype(np.float64) - x.zero_point)
            for x, v in zip(inputs, values, strict=True)
        ]
        with np.errstate(all="ignore"):
            real = {**UNARY, **BINARY}[name](*reals)
        # The output resolves the smaller results, where rounding inside an operator shows most.
        sizes = abs(real[np.isfinite(real) & (real != 0)])
        typical = np.quantile(sizes, draw.choice((0.1, 0.9))) if sizes.size else 1
        y = codes(draw, dtype, shape, np.clip(typical, 1e-20, 1e20) / 100)

        options = ("LeakyReluOptions", {"alpha": ALPHA}) if name == "LEAKY_RELU" else ()
        graph = Graph(inputs, [Operator(name, inputs, [y], *options)])
        model = kernsmith.Model(graph.serialize(), requant=draw.choice(("fp32", "rndnu")))
        (actual,) = model.run(*values)
        limits = np.iinfo(dtype)
        with np.errstate(over="ignore"):
            expected = np.clip(np.round(real / y.scale) + y.zero_point, limits.min, limits.max)
        defined = ~np.isnan(real)
        np.testing.assert_allclose(
            actual[defined], expected[defined], rtol=0, atol=1, err_msg=str(graph)
        )
