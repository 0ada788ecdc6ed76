"""What resizing shows of dilated and transposed convolutions."""

import kernsmith
import numpy as np
import pytest

from tools.tflite_builder import Graph, Operator, Tensor, constant

VALID = 1


def floats(*shape):
    return Tensor("float32", shape)


def test_a_convolution_between_batch_operators_becomes_a_dilated_one():
    x, spread, inner, y = (
        floats(1, 8, 8, 1),
        floats(4, 4, 4, 1),
        floats(4, 3, 3, 1),
        floats(1, 6, 6, 1),
    )
    block, zeros = constant([2, 2]), constant([[0, 0], [0, 0]])
    weights = constant(np.reshape([1, 2, 3, 4], (1, 2, 2, 1)), "float32")
    options = {"padding": VALID, "strideH": 1, "strideW": 1}
    operators = [
        Operator("SPACE_TO_BATCH_ND", [x, block, zeros], [spread]),
        Operator("CONV_2D", [spread, weights], [inner], "Conv2DOptions", options),
        Operator("BATCH_TO_SPACE_ND", [inner, block, zeros], [y]),
    ]
    model = kernsmith.Model(Graph([x], operators).serialize())
    # SPACE_TO_BATCH_ND itself would refuse a size that the block does not divide.
    model.resize((1, 5, 7, 1))
    image = np.arange(35, dtype=np.float32).reshape(5, 7)
    expected = image[:-2, :-2] + 2 * image[:-2, 2:] + 3 * image[2:, :-2] + 4 * image[2:, 2:]
    np.testing.assert_array_equal(model.run(image[None, ..., None])[0][0, ..., 0], expected)


def test_a_constant_output_shape_does_not_crop_a_resized_input():
    x, y = floats(1, 3, 3, 1), floats(1, 6, 6, 1)
    inputs = [constant(y.shape), constant(np.ones((1, 2, 2, 1)), "float32"), x]
    options = {"padding": VALID, "strideH": 2, "strideW": 2}
    operator = Operator("TRANSPOSE_CONV", inputs, [y], "TransposeConvOptions", options)
    model = kernsmith.Model(Graph([x], [operator]).serialize())
    image = np.arange(9, dtype=np.float32).reshape(x.shape)
    np.testing.assert_array_equal(model.run(image)[0], image.repeat(2, 1).repeat(2, 2))
    with pytest.raises(kernsmith.Error, match="constant output shape"):
        model.resize((1, 5, 5, 1))


@pytest.mark.parametrize("poison", [np.nan, np.inf])
@pytest.mark.parametrize(
    ("inputs", "outputs"), [(64, 64), (1, 1)], ids=["Winograd", "side by side"]
)
def test_a_value_that_is_not_finite_reaches_only_its_own_windows(inputs, outputs, poison):
    x, weights = floats(1, 34, 34, inputs), constant(np.ones((outputs, 3, 3, inputs)), "float32")
    options = {"padding": VALID, "strideH": 1, "strideW": 1}
    operator = Operator("CONV_2D", [x, weights], [floats()], "Conv2DOptions", options)
    image = np.ones(x.shape, np.float32)
    image[0, 10, 13, 0] = poison
    expected = np.full((1, 32, 32, outputs), 9.0 * inputs)
    expected[0, 8:11, 11:14] = poison
    model = kernsmith.Model(Graph([x], [operator]).serialize(), threads=2)
    np.testing.assert_allclose(model.run(image)[0], expected, rtol=1e-4)


@pytest.mark.parametrize(("first", "expected"), [(2.0**-120, 1), (2.0**-130, 2.0**-10 + 2.0**-20)])
def test_subnormal_weights_count_as_zero_beside_normal_ones(first, expected):
    x, weights = floats(1, 2), constant([[first, 2.0**-140]], "float32")
    operator = Operator("FULLY_CONNECTED", [x, weights], [floats(1, 1)], "FullyConnectedOptions")
    model = kernsmith.Model(Graph([x], [operator]).serialize())
    assert model.run(np.full(x.shape, 2.0**120, np.float32))[0].item() == expected
