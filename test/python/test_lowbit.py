"""kernsmith.LowbitMatMul, and models with low-bit weights that LiteRT's reference cannot run."""

import kernsmith
import numpy as np
import pytest

from tools.tflite_builder import Graph, Operator, Tensor, constant

RANDOM = np.random.default_rng(1)


@pytest.mark.parametrize(("bits", "block"), [(8, None), (4, None), (2, None), (4, 32), (4, 64)])
def test_whole_numbers_multiply_exactly(bits, block):
    lowest = -127 if bits == 8 else -(2 ** (bits - 1))
    weights = RANDOM.integers(lowest, 2 ** (bits - 1), (37, 128)).astype(np.float32)
    weights[:, ::32] = lowest  # So every scale is 1.
    x = RANDOM.integers(-100, 156, (2, 9, 128)).astype(np.float32)
    x[..., :2] = -100, 155
    bias = np.arange(37, dtype=np.float32)
    product = kernsmith.LowbitMatMul(weights, bias, bits=bits, block=block, threads=2)
    np.testing.assert_array_equal(product(x), x @ weights.T + bias)
    np.testing.assert_array_equal(product(x[1, 3]), x[1, 3] @ weights.T + bias)
    assert product(x[:0]).shape == (0, 9, 37)


@pytest.mark.parametrize(
    ("weights", "options", "message"),
    [
        (np.ones(4), {}, "not \\(n, k\\)"),
        (np.ones((0, 4)), {}, "0 columns"),
        (np.ones((2, 4)), {"bits": 3}, "bits is 3"),
        (np.ones((2, 4)), {"bias": np.float32([1])}, "bias has shape"),
        (np.ones((2, 4)), {"bias": np.ones(2)}, "not float64"),
        (np.ones((2, 64)), {"block": 32}, "only int4"),
        (np.ones((2, 64)), {"bits": 4, "block": 48}, "multiple of 32"),
        (np.full((2, 4), np.inf), {}, "not finite"),
        (np.ones((2, 5)), {}, "depth 5"),
    ],
)
def test_refusals(weights, options, message):
    with pytest.raises(kernsmith.Error, match=message):
        kernsmith.LowbitMatMul(np.float32(weights), **options)(np.ones(4, np.float32))


def run(name, weights, x, columns, table="", **options):
    rows, y = Tensor("float32", x.shape), Tensor("float32", (len(x), columns))
    graph = Graph([rows], [Operator(name, [rows, weights], [y], table, options)])
    return kernsmith.Model(graph.serialize()).run(x)[0]


@pytest.mark.parametrize(
    ("dtype", "zero_point", "block"),
    [
        ("int2", 0, 0),
        ("int4", 0, 32),
        ("int4", 0, 16),
        ("int8", 0, 32),
        ("int8", 1, 0),
        ("int4", 1, 0),
    ],
)
def test_a_model_takes_every_kind_of_weights(dtype, zero_point, block):
    """Some go to the low-bit product, and the others are dequantized."""
    codes = RANDOM.integers(-2, 2, (5, 64), np.int8)
    scales = 2.0 ** RANDOM.integers(-2, 2, (5, 64 // block if block else 1))
    weights = Tensor(
        dtype, codes.shape, () if block else scales.ravel().tolist(), zero_point, data=codes
    )
    weights.block_scales = constant(scales, "float16") if block else None
    x = RANDOM.integers(0, 256, (3, 64)).astype(np.float32)
    x[:, 0] = 255  # So the rows' scale is 1, but only if they are quantized asymmetrically.
    expected = x @ ((codes - zero_point) * scales.repeat(block or 64, axis=1)).T
    np.testing.assert_array_equal(run("FULLY_CONNECTED", weights, x, 5), expected)
    batched = run("BATCH_MATMUL", weights, x, 5, "BatchMatMulOptions", adjY=True)
    np.testing.assert_array_equal(batched, expected)


@pytest.mark.parametrize("transposed", [False, True])
def test_batches_of_weights_broadcast(transposed):
    codes = RANDOM.integers(-128, 128, (3, 9, 5), np.int8)
    x = RANDOM.integers(0, 256, (2, 1, 7, 9)).astype(np.float32)
    x[..., 0] = 255
    stored = x.swapaxes(2, 3) if transposed else x
    inputs = [Tensor("float32", stored.shape), Tensor("int8", codes.shape, [0.5], data=codes)]
    y = Tensor("float32", (2, 3, 7, 5))
    product = Operator("BATCH_MATMUL", inputs, [y], "BatchMatMulOptions", {"adjX": transposed})
    (actual,) = kernsmith.Model(Graph(inputs[:1], [product]).serialize()).run(stored)
    np.testing.assert_array_equal(actual, x @ codes / 2)


@pytest.mark.parametrize(("dtype", "zero_point"), [("int8", -3), ("int4", 0), ("int2", 1)])
def test_embedding_rows_may_start_inside_a_byte(dtype, zero_point):
    codes, scales = RANDOM.integers(-2, 2, (6, 7), np.int8), np.arange(1.0, 7)
    table = Tensor(dtype, codes.shape, scales.tolist(), zero_point, data=codes)
    ids, y = Tensor("int32", (2, 3)), Tensor("float32", (2, 3, 7))
    model = kernsmith.Model(
        Graph([ids], [Operator("EMBEDDING_LOOKUP", [ids, table], [y])]).serialize()
    )
    values = np.array([[5, 0, 3], [1, 2, 4]], np.int32)
    np.testing.assert_array_equal(
        model.run(values)[0], ((codes - zero_point) * scales[:, None])[values]
    )
    with pytest.raises(kernsmith.Error, match="id 6 is outside the table"):
        model.run(values + 1)
