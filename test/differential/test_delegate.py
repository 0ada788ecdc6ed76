"""kernsmith inside LiteRT."""

import kernsmith
import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter, OpResolverType, load_delegate
from numpy.testing import assert_allclose, assert_array_equal

from tools.tflite_builder import Graph, Operator, Tensor, constant

from .cases import TURNS, random_case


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
    whole, taken = 0, set()
    for seed in range(len(TURNS)):
        case = random_case(seed)
        contents, inputs = case.graph.serialize(), list(case.input_values.values())
        interpreter = delegated(contents, requant="tflite", report=1)
        if "leaves" in capfd.readouterr().err:
            continue
        whole += 1
        taken |= {operator.name for operator in case.graph.operators}
        model = kernsmith.Model(contents, requant="tflite")
        for _ in range(2):  # The second run starts from the state that the first left.
            for ours, right in zip(run(interpreter, *inputs), model.run(*inputs), strict=True):
                assert_array_equal(ours, right, f"seed {seed}", strict=True)
    assert whole > 0.9 * len(TURNS)
    recurrent = {"LSTM", "RNN", "SVDF"} | {
        f"{way}DIRECTIONAL_SEQUENCE_{cell}" for way in ("UNI", "BI") for cell in ("LSTM", "RNN")
    }
    assert taken >= recurrent | {"TFLite_Detection_PostProcess", "Convolution2DTransposeBias"}


def recurrent_layers(count):
    """Each adds its input to the one state, and gives the sum."""
    x, state = Tensor("float32", (1, 2)), Tensor("float32", (1, 2), variable=True)
    same, zeros = constant(np.eye(2), "float32"), constant([0, 0], "float32")
    layers = [
        Operator("RNN", [x, same, same, zeros, state], [x.like((1, 2))], "RNNOptions")
        for _ in range(count)
    ]
    return Graph([x], layers).serialize()


def test_litert_resets_and_resizes_the_state():
    interpreter, x = delegated(recurrent_layers(1)), np.float32([[1, 2]])
    for turn in (1, 2, 3):
        assert_array_equal(run(interpreter, x)[0], turn * x)
    interpreter.reset_all_variables()
    assert_array_equal(run(interpreter, x)[0], x)

    state = interpreter._get_ops_details()[0]["inputs"][4]
    interpreter.resize_tensor_input(state, (3, 2))
    for turn in (1, 2):
        assert_array_equal(run(interpreter, x.repeat(3, 0))[0], turn * x.repeat(3, 0))


def test_layers_that_share_their_state_are_left(capfd):
    delegated(recurrent_layers(2), report=1)
    assert capfd.readouterr().err.count("shares a variable") == 2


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
