"""Files that must be refused at load, by name."""

import re

import kernsmith
import numpy as np
import pytest

from tools.tflite_builder import Graph, Operator, Tensor, constant, pack


def network():
    """Tensors: 0 input, 1 weights, 2 convolved, 3 output."""
    x = Tensor("int8", (1, 4, 4, 2), [0.1])
    weights = Tensor("int8", (2, 1, 1, 2), [0.1, 0.2], data=np.ones((2, 1, 1, 2), np.int8))
    y, z = x.like(x.shape), x.like(x.shape)
    conv = Operator("CONV_2D", [x, weights], [y], "Conv2DOptions", {"strideW": 1, "strideH": 1})
    return Graph([x], [conv, Operator("ADD", [y, x], [z])])


def refusal(model):
    with pytest.raises(kernsmith.Error) as caught:
        kernsmith.Model(model)
    return str(caught.value)


def tensor(index):
    return lambda model: model.subgraphs[0].tensors[index]


def quantization(index):
    return lambda model: tensor(index)(model).quantization


def operator(index):
    return lambda model: model.subgraphs[0].operators[index]


def subgraph(model):
    return model.subgraphs[0]


def conv_options(model):
    return operator(0)(model).builtinOptions


CORRUPTIONS = [
    (lambda model: model, "version", 4, "schema version is 4"),
    (lambda model: model, "subgraphs", [], "no graph"),
    (lambda model: model.buffers[2], "data", [1, 2, 3], r"tensor 1 \('t1'\).* 3 bytes.* needs 4"),
    (lambda model: model.buffers[2], "offset", 10**6, "tensor 1.*past the end"),
    (subgraph, "inputs", [9], "index 9 is out of range"),
    (subgraph, "inputs", [], r"operator 0 \(CONV_2D\): it reads tensor 0"),
    (subgraph, "inputs", [0, 0], "listed twice"),
    (subgraph, "outputs", [], "no outputs"),
    (operator(0), "opcodeIndex", 7, "operator 0: opcode index 7"),
    (operator(0), "inputs", [3, 1], "operator 0.*tensor 3.*cycle"),
    (operator(0), "inputs", [0, -1], "operator 0.*input 1 is missing"),
    (operator(0), "builtinOptionsType", 2, "operator 0.*another operator"),
    (operator(1), "inputs", [2, -5], "operator 1.*index -5"),
    (operator(1), "outputs", [2], "operator 1.*tensor 2.*already has a value"),
    (operator(1), "outputs", [], "operator 1.*0 outputs"),
    (conv_options, "strideW", 0, "operator 0.*stride_width is 0"),
    (conv_options, "fusedActivationFunction", 4, "operator 0.*tanh"),
    (tensor(0), "shape", [1, 4, 4, 3], r"operator 0.*do not suit.*\[1, 4, 4, 3\]"),
    (tensor(0), "shape", [1, -4, 4, 2], "tensor 0.*size -4"),
    (tensor(0), "shape", [1] * 9, "tensor 0.*rank 9"),
    (tensor(0), "shape", [2**31 - 1] * 4, "tensor 0.*past the limit"),
    (tensor(0), "type", 5, "tensor 0.*STRING"),
    (tensor(1), "buffer", 99, "tensor 1.*buffer index 99"),
    (quantization(0), "scale", [np.nan], "tensor 0.*scale is -?nan"),
    (quantization(0), "zeroPoint", [128], "tensor 0.*zero point 128"),
    (quantization(1), "scale", [0.1, -1], "tensor 1.*scale is -1"),
    (quantization(1), "scale", [0.1] * 3, "tensor 1.*3 scales"),
    (quantization(2), "scale", [0], "operator 0.*output scale is 0"),
]


@pytest.mark.parametrize(("part", "field", "value", "pattern"), CORRUPTIONS)
def test_a_corrupt_model_is_refused_by_name(part, field, value, pattern):
    model = network().tables()
    setattr(part(model), field, value)
    assert re.search(pattern, refusal(pack(model)))


def test_a_truncated_file_is_refused_and_an_appended_one_runs():
    whole = network().serialize()
    for length in range(len(whole) - 3):
        assert re.search("truncated|not a .tflite", refusal(whole[:length]))
    assert kernsmith.Model(whole + b"PK\x03\x04 and so on").outputs[0].shape == (1, 4, 4, 2)


def test_one_error_counts_every_unsupported_operator():
    tensors = [Tensor("float32", (4,)) for _ in range(5)]
    names = ["LSH_PROJECTION", "RELU", "SKIP_GRAM", "LSH_PROJECTION"]
    operators = [Operator(name, [tensors[i]], [tensors[i + 1]]) for i, name in enumerate(names)]
    error = refusal(Graph(tensors[:1], operators).serialize())
    assert error == "unsupported operators: LSH_PROJECTION (2), SKIP_GRAM (1)"


def test_an_arena_past_the_limit_is_refused():
    x = Tensor("int8", (1,), [1.0])
    large = [x.like((2**29,)) for _ in range(3)]
    pads = [Operator("PAD", [x, constant([[0, 2**29 - 1]])], [y]) for y in large]
    sums = [Operator("ADD", large[:2], [both := x.like((2**29,))])]
    sums.append(Operator("ADD", [both, large[2]], [x.like((2**29,))]))
    assert "arena is past the limit" in refusal(Graph([x], pads + sums).serialize())


def test_a_huge_file_that_is_no_model_is_refused_unread(tmp_path):
    with open(tmp_path / "huge.tflite", "wb") as file:
        file.truncate(2**40)
    assert "not a .tflite file" in refusal(tmp_path / "huge.tflite")
