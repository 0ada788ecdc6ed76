"""kernsmith inside LiteRT."""

import kernsmith
import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter, OpResolverType, load_delegate
from numpy.testing import assert_allclose, assert_array_equal

from tools.tflite_builder import Graph, Operator, Tensor, constant

from .cases import random_case


def delegated(contents, threads=1, **options):
    delegate = load_delegate(kernsmith.litert_delegate(), options)
    return Interpreter(
        model_content=contents,
        experimental_delegates=[delegate],
        num_threads=threads,
        experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
    )


def run(interpreter, *inputs):
    indices = [details["index"] for details in interpreter.get_input_details()]
    for index, values in zip(indices, inputs, strict=True):
        interpreter.resize_tensor_input(index, values.shape)
    interpreter.allocate_tensors()
    for index, values in zip(indices, inputs, strict=True):
        interpreter.set_tensor(index, values)
    interpreter.invoke()
    return [interpreter.get_tensor(y["index"]) for y in interpreter.get_output_details()]


def test_random_models_give_what_they_give_without_litert(capfd):
    whole = 0
    for seed in range(400):
        case = random_case(seed)
        contents, inputs = case.graph.serialize(), list(case.input_values.values())
        interpreter = delegated(contents, requant="tflite", report=1)
        if "leaves" in capfd.readouterr().err:
            continue
        whole += 1
        expected = kernsmith.Model(contents, requant="tflite").run(*inputs)
        for ours, right in zip(run(interpreter, *inputs), expected, strict=True):
            assert_array_equal(ours, right, f"seed {seed}", strict=True)
    assert whole > 300


def test_it_leaves_what_it_lacks_and_follows_resized_inputs(capfd):
    x = Tensor("float32", (1, 2))
    weights, dense, product = x.like((2, 2)), x.like((1, 2)), x.like((1, 2))
    halves = np.float16([[1, 2], [3, 4]])
    graph = Graph(
        [x],
        [
            Operator("DEQUANTIZE", [constant(halves, "float16")], [weights]),
            Operator("FULLY_CONNECTED", [x, weights], [dense]),
            Operator("CAST", [dense], [wide := Tensor("float64", (1, 2))]),
            Operator("CAST", [wide], [narrow := x.like((1, 2))]),
            Operator("FULLY_CONNECTED", [narrow, weights], [product]),
        ],
    )
    interpreter = delegated(graph.serialize(), threads=2, report=1)
    report = capfd.readouterr().err
    assert "leaves node 2 (CAST)" in report and "takes 2 nodes" in report
    for rows in (1, 5, 2):
        values = np.arange(2 * rows, dtype="f4").reshape(rows, 2)
        assert_allclose(run(interpreter, values)[0], values @ halves.T @ halves.T)


def test_a_shape_that_depends_on_values():
    x, sizes = Tensor("float32", (6,)), Tensor("int32", (2,))
    graph = Graph([x, sizes], [Operator("RESHAPE", [x, sizes], [x.like((1, 6))])])
    interpreter, values = delegated(graph.serialize()), np.arange(6, dtype="f4")
    for shape in ([2, 3], [6, 1]):
        assert_array_equal(
            run(interpreter, values, np.int32(shape))[0], values.reshape(shape), strict=True
        )


@pytest.mark.parametrize("options", [{"requant": "exact"}, {"threads": 2}])
def test_a_wrong_option_is_refused(options):
    with pytest.raises(ValueError, match="requant|exact"):
        load_delegate(kernsmith.litert_delegate(), options)
