"""Legitimate models that converters rarely write."""

import kernsmith
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tools.tflite_builder import Graph, Operator, Tensor, constant


def one_operator(name, inputs, output, *options):
    variables = [tensor for tensor in inputs if tensor.data is None]
    return Graph(variables, [Operator(name, inputs, [output], *options)]).serialize()


@pytest.mark.parametrize("dtype", ["int32", "int64"])
@pytest.mark.parametrize(
    ("name", "function"),
    [
        ("ADD", np.add),
        ("SUB", np.subtract),
        ("MUL", np.multiply),
        ("DIV", lambda a, b: np.trunc(a / b).astype(a.dtype)),
        ("MINIMUM", np.minimum),
        ("MAXIMUM", np.maximum),
        ("SQUARED_DIFFERENCE", lambda a, b: (a - b) ** 2),
    ],
)
def test_index_arithmetic_broadcasts_and_wraps(name, function, dtype):
    a = np.array([[[7, -7, 2**31 - 1]], [[0, 5, -9]]], dtype)
    b = np.array([[2], [-3]], dtype)
    model = one_operator(
        name, [Tensor(dtype, a.shape), constant(b, dtype)], Tensor(dtype, (2, 2, 3))
    )
    assert_array_equal(kernsmith.Model(model).run(a)[0], function(a, b), strict=True)


def test_raw_codes_need_no_scale():
    x = Tensor("uint8", (1, 2, 2, 1))
    codes = np.uint8([9, 200, 3, 4]).reshape(x.shape)
    window = {"strideW": 1, "strideH": 1, "filterWidth": 2, "filterHeight": 2, "padding": 1}
    pool = one_operator("MAX_POOL_2D", [x], x.like((1, 1, 1, 1)), "Pool2DOptions", window)
    assert kernsmith.Model(pool).run(codes)[0].item() == 200
    larger = one_operator("MAXIMUM", [x, constant(5, "uint8")], x.like(x.shape))
    assert_array_equal(kernsmith.Model(larger).run(codes)[0], np.maximum(codes, 5))
    resize = one_operator("RESIZE_BILINEAR", [x, constant([2, 2])], x.like(x.shape))
    assert_array_equal(kernsmith.Model(resize).run(codes)[0], codes)


@pytest.mark.parametrize("sizes", [(1, -1, 2), (1, 3, 2), (-1, 3, 2)])
def test_a_reshape_follows_the_callers_batch(sizes):
    x = Tensor("float32", (1, 6))
    model = one_operator("RESHAPE", [x, constant(sizes)], x.like((1, 3, 2)))
    assert kernsmith.Model(model, batch=4).outputs[0].shape == (4, 3, 2)
