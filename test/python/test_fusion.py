"""Elementwise operators that fuse give the bytes that they give one at a time."""

import kernsmith
import numpy as np
import pytest

from tools.tflite_builder import Graph, Operator, Tensor, constant

RANDOM = np.random.default_rng(0)


def tensor(dtype, shape, scale=0.05):
    return Tensor(dtype, shape) if dtype == "float32" else Tensor(dtype, shape, (scale,), 3)


def values(x):
    if x.dtype == "float32":
        return RANDOM.uniform(-2, 2, x.shape).astype(np.float32)
    return RANDOM.integers(-127, 128, x.shape).astype(x.dtype)


def filled(x):
    x.data = values(x)
    return x


def convolution(x, channels):
    weights = filled(tensor(x.dtype, (channels, 3, 3, x.shape[-1]), 0.001))
    weights.zero_point = 0
    y = tensor(x.dtype, (*x.shape[:-1], channels))
    return Operator(
        "CONV_2D", [x, weights, None], [y], "Conv2DOptions", {"strideW": 1, "strideH": 1}
    )


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("dtype", ["float32", "int8"])
@pytest.mark.parametrize("size", [5, 130])
def test_a_chain_with_broadcast_operands_between_two_convolutions(size, dtype, threads):
    image, scales = tensor(dtype, (2, size, size, 4)), tensor(dtype, (2, 1, 1, 24), 0.01)
    mask = tensor(dtype, (2, size, size, 1))
    operators = [convolution(image, 24)]

    def then(name, *inputs):
        y = tensor(dtype, operators[0].outputs[0].shape, 1 / 256 if name == "LOGISTIC" else 0.05)
        operators.append(Operator(name, inputs, [y]))
        return y

    x = operators[0].outputs[0]
    x = then("MUL", x, then("LOGISTIC", x))
    x = then("PRELU", x, filled(tensor(dtype, (24,), 0.01)))
    x = then("SUB", mask, then("MUL", scales, x))
    operators.append(convolution(then("ADD", x, filled(tensor(dtype, ()))), 8))

    graph = Graph([image, scales, mask], operators)
    inputs = [values(x) for x in graph.inputs]
    (fused,) = kernsmith.Model(graph.serialize(), threads=threads).run(*inputs)
    graph.inner_outputs = graph.results  # What the caller wants cannot be fused away.
    apart = kernsmith.Model(graph.serialize()).run(*inputs)[-1]
    assert len(np.unique(apart)) > 9
    np.testing.assert_array_equal(fused, apart)


def test_a_result_that_is_read_later_outlives_the_chain():
    x, square, total, transposed, y = (Tensor("float32", (3, 3)) for _ in range(5))
    operators = [
        Operator("SQUARE", [x], [square]),
        Operator("ADD", [square, x], [total]),
        Operator("TRANSPOSE", [total, constant([1, 0])], [transposed]),
        Operator("SUB", [transposed, square], [y]),
    ]
    v = values(x)
    (actual,) = kernsmith.Model(Graph([x], operators).serialize()).run(v)
    np.testing.assert_array_equal(actual, (v * v + v).T - v * v)
