"""Transposes that undo each other are removed, and the results stay the same."""

import json

import kernsmith
import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from tools.tflite_builder import Graph, Operator, Tensor, constant

TO_PLANES, TO_PIXELS = (0, 3, 1, 2), (0, 2, 3, 1)


class Network:
    def __init__(self, dtype):
        self.dtype, self.graph, self.random = dtype, Graph(), np.random.default_rng(0)

    def tensor(self, shape):
        return Tensor(self.dtype, tuple(shape), *([[0.125], 3] if self.dtype == "int8" else []))

    def values(self, shape):
        return np.asarray(self.random.integers(-40, 40, shape), self.dtype)

    def constant(self, *shape):
        tensor = self.tensor(shape)
        tensor.data = self.values(shape)
        return tensor

    def add(self, name, inputs, shape=None):
        self.graph.operators.append(Operator(name, inputs, [self.tensor(shape or inputs[0].shape)]))
        return self.graph.results[-1]

    def transpose(self, x, order=TO_PIXELS):
        return self.add("TRANSPOSE", [x, constant(order)], [x.shape[axis] for axis in order])

    def planes(self, shape=(2, 4, 4, 4), order=TO_PLANES):
        """The axes are of one size, so that mixing them up gives a result and not an error."""
        self.graph.inputs.append(self.tensor(shape))
        return self.transpose(self.graph.inputs[-1], order)

    def pad(self, x):
        amounts = np.array([[0, 0], [0, 1], [2, 0], [1, 3]])
        return self.add("PAD", [x, constant(amounts)], (x.shape + amounts.sum(1)).tolist())


def read_twice(n):
    x = n.add("RELU", [n.planes()])
    n.graph.inner_outputs.append(x)
    return x


def one_after_another(n):
    return n.add("RELU6", [n.transpose(n.transpose(n.add("RELU", [n.planes()])), TO_PLANES)])


def gated(n):
    x = n.planes()
    n.graph.inner_outputs.append(x)
    return n.add("MAXIMUM", [x, n.add("RELU6", [x])])


# What comes before the last transposition, and how many are left.
REGIONS = {
    "nothing": (lambda n: n.planes(), 0),
    "padding": (lambda n: n.pad(n.add("RELU", [n.planes()])), 0),
    "two inputs": (lambda n: n.add("MINIMUM", [n.planes(), n.planes((2, 1, 1, 4))]), 0),
    "a number": (lambda n: n.add("MAXIMUM", [n.planes(), n.constant()]), 0),
    "channels": (lambda n: n.add("MAXIMUM", [n.planes(), n.constant(4, 1, 1)]), 0),
    "columns": (lambda n: n.add("MAXIMUM", [n.planes(), n.constant(4)]), 0),
    "one after another": (one_after_another, 0),
    "a plane": (lambda n: n.add("MAXIMUM", [n.planes(), n.constant(4, 4)]), 2),
    "no inverse": (lambda n: n.add("RELU", [n.planes(order=TO_PIXELS)]), 2),
    "one input of another order": (
        lambda n: n.add("MINIMUM", [n.planes(), n.planes(order=(0, 3, 2, 1))]),
        3,
    ),
    "a result that is read twice": (read_twice, 2),
    "a start that is read elsewhere": (gated, 1),
}


@pytest.mark.parametrize("dtype", ["float32", "int8"])
@pytest.mark.parametrize("name", REGIONS)
def test_a_region_between_transposes(cli, tmp_path, name, dtype):
    (region, left), network, path = REGIONS[name], Network(dtype), tmp_path / "model.tflite"
    network.transpose(region(network))
    path.write_bytes(network.graph.serialize())
    inputs = [network.values(tensor.shape) for tensor in network.graph.inputs]

    reference = Interpreter(str(path), experimental_op_resolver_type=OpResolverType.BUILTIN_REF)
    reference.allocate_tensors()
    for details, values in zip(reference.get_input_details(), inputs, strict=True):
        reference.set_tensor(details["index"], values)
    reference.invoke()
    results = kernsmith.Model(path, requant="tflite").run(*inputs)
    for result, details in zip(results, reference.get_output_details(), strict=True):
        np.testing.assert_array_equal(result, reference.get_tensor(details["index"]), strict=True)

    report = json.loads(cli("bench", path, "--per-layer", "--json", "--seconds", "0.001"))
    assert [layer["op"] for layer in report["layers"]].count("TRANSPOSE") == left
