"""Long reductions against float64, at sizes where LiteRT's reference kernels drift or overflow."""

import kernsmith
import numpy as np
import pytest

from tools.tflite_builder import Graph, Operator, Tensor, constant

# With the axes to reduce: one long row, narrow and wide columns, and axes that are apart.
SHAPES = [
    ((1, 9_000_000), (1,)),
    ((1, 1700, 1800, 3), (1, 2)),
    ((30_000, 70), (0,)),
    ((900, 3, 1001), (0, 2)),
]


def run(operator, values, requant="fp32"):
    model = Graph([operator.inputs[0]], [operator]).serialize()
    return kernsmith.Model(model, requant=requant, threads=2).run(values)[0]


def reduction(name, x, axes, y):
    shape = tuple(size for axis, size in enumerate(x.shape) if axis not in axes)
    return Operator(name, [x, constant(axes)], [y.like(shape)], "ReducerOptions")


def assert_within_one_code(codes, reals, y):
    limits = np.iinfo(y.dtype)
    exact = np.clip(reals / y.scale + y.zero_point, limits.min, limits.max)
    assert abs(codes - exact).max() <= 1


@pytest.mark.parametrize(("shape", "axes"), SHAPES)
@pytest.mark.parametrize(("name", "requant"), [("MEAN", "tflite"), ("SUM", "fp32")])
def test_floats(name, requant, shape, axes):
    x, values = Tensor("float32", shape), np.random.default_rng(0).random(shape, np.float32) + 100
    expected = getattr(np, name.lower())(values, axes, dtype=np.float64)
    np.testing.assert_allclose(run(reduction(name, x, axes, x), values, requant), expected, 1e-6)


def test_a_float16_mean_whose_sum_passes_the_largest_half():
    x, values = Tensor("float16", (2, 5000)), np.full((2, 5000), 100.5, np.float16)
    np.testing.assert_array_equal(run(reduction("MEAN", x, (1,), x), values), [100.5, 100.5])


@pytest.mark.parametrize(("shape", "axes"), SHAPES)
@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16"])
@pytest.mark.parametrize("name", ["MEAN", "SUM"])
def test_codes(name, dtype, shape, axes):
    limits = np.iinfo(dtype)
    x = Tensor(dtype, shape, (2**-5,), 0 if dtype == "int16" else int(limits.min))
    codes = np.random.default_rng(0).integers(limits.max - 9, limits.max, shape, dtype)
    count = codes.size // codes.sum(axes).size
    sums = (codes.sum(axes, np.int64) - count * x.zero_point) * x.scale
    y = x.like(())
    y.scales = (float(np.float32(1.3 * x.scale * (count if name == "SUM" else 1))),)
    reals = sums if name == "SUM" else sums / count
    assert_within_one_code(run(reduction(name, x, axes, y), codes), reals, y)


def test_a_long_cumulative_sum():
    x, values = Tensor("float32", (3_000_000,)), np.full(3_000_000, 0.1, np.float32)
    operator = Operator("CUMSUM", [x, constant(0)], [x.like(x.shape)], "CumsumOptions")
    np.testing.assert_allclose(run(operator, values), values.cumsum(dtype=np.float64), 1e-6)


def log_softmax(logits):
    shifted = logits - logits.max(-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(-1, keepdims=True))


@pytest.mark.parametrize("columns", [7, 1024, 250_000])
@pytest.mark.parametrize(
    ("name", "dtype", "y"),
    [
        ("SOFTMAX", "int8", Tensor("int8", (), (2**-8,), -128)),
        ("SOFTMAX", "uint8", Tensor("uint8", (), (2**-8,))),
        ("SOFTMAX", "int8", Tensor("int16", (), (2**-16,), -32768)),
        ("SOFTMAX", "int16", Tensor("int16", (), (2**-15,))),
        ("LOG_SOFTMAX", "int8", Tensor("int8", (), (2**-4,), 127)),
    ],
)
def test_softmax_of_codes(name, dtype, y, columns):
    """Many small weights beside one large one: a fixed-point sum loses them."""
    limits, shape = np.iinfo(dtype), (3, columns)
    span = int(limits.max) - int(limits.min)
    x = Tensor(dtype, shape, (float(np.float32(15 / span)),))
    codes = np.random.default_rng(0).integers(limits.min, limits.min + span // 10, shape, dtype)
    codes[:, 5] = limits.max
    logs = log_softmax(codes * np.float64(x.scale))
    options = ("SoftmaxOptions", {"beta": 1.0}) if name == "SOFTMAX" else ()
    results = run(Operator(name, [x], [y.like(shape)], *options), codes)
    assert_within_one_code(results, np.exp(logs) if name == "SOFTMAX" else logs, y)


def test_softmax_of_a_long_row_of_floats():
    x, values = (
        Tensor("float32", (2_000_000,)),
        np.random.default_rng(0).random(2_000_000, np.float32),
    )
    operator = Operator("SOFTMAX", [x], [x.like(x.shape)], "SoftmaxOptions", {"beta": 1.0})
    expected = np.exp(log_softmax(values.astype(np.float64)))
    np.testing.assert_allclose(run(operator, values), expected, 2e-6)


def test_local_response_normalization_takes_the_whole_window():
    """The reference kernel leaves out the last channel of each window."""
    x, values = Tensor("float32", (1, 1, 1, 9)), np.arange(1, 10, dtype=np.float32)
    options = {"radius": 2, "bias": 1.0, "alpha": 0.5, "beta": 0.75}
    table = "LocalResponseNormalizationOptions"
    operator = Operator("LOCAL_RESPONSE_NORMALIZATION", [x], [x.like(x.shape)], table, options)
    expected = values / (1 + 0.5 * np.convolve(values**2, np.ones(5), "same")) ** 0.75
    np.testing.assert_allclose(run(operator, values.reshape(x.shape)).ravel(), expected, 1e-5)
