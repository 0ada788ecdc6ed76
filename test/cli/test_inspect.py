"""kernsmith inspect."""

import json

import pytest

from tools.tflite_builder import Graph, Operator, Tensor, constant, pack
from tools.tflite_programs import add_signature, leave_open, pack_with_metadata


@pytest.fixture
def inspect(cli, tmp_path):
    def both_forms(contents):
        (path := tmp_path / "model.tflite").write_bytes(contents)
        return cli("inspect", path), json.loads(cli("inspect", path, "--json"))

    return both_forms


def chain(*names):
    tensors = [Tensor("int8", (1, 3), [0.5], -2) for _ in range(len(names) + 1)]
    return Graph(
        tensors[:1],
        [Operator(name, [tensors[i]], [tensors[i + 1]]) for i, name in enumerate(names)],
    )


def test_it_lists_what_a_model_holds(inspect):
    model = leave_open(chain("RELU", "RELU6", "RELU").tables(), 0)
    add_signature(model, "main\x1b", 0, ["x"], ["y"])
    text, report = inspect(pack_with_metadata(model, [1], [2], "a\nb\nc"))
    assert report["inputs"] == [
        {"name": "t0", "type": "int8", "shape": [1, 3], "open_axes": [0], "scale": 0.5}
        | {"zero_point": -2, "mean": [1], "std": [2]}
    ]
    assert report["outputs"][0]["labels"] == "labels.txt"
    assert report["signatures"]["main\x1b"]["outputs"][0]["name"] == "y"
    assert report["metadata"] == {"name": "A model"}
    assert report["operators"] == {"RELU": 2, "RELU6": 1} and report["runs"]
    assert "input 0 't0': int8 [1, 3], open axes [0], scale 0.5, zero point -2" in text
    assert text.endswith("It can run.\n") and "\x1b" not in text


def test_it_gives_everything_that_blocks_a_model(inspect):
    graph = chain("FlexErf", "RELU", "Secret", "FlexErf", "SOFTMAX")
    graph.operators[1].inputs = [*graph.operators[1].inputs, constant(1)]
    text, report = inspect(graph.serialize())
    unsupported, *others = report["blockers"]
    assert "'FlexErf' (2)" in unsupported and "'Secret' (1)" in unsupported
    assert others[0].startswith("operator 1 (RELU)")
    assert not report["runs"] and all(blocker in text for blocker in report["blockers"])


def test_it_finds_shapes_that_do_not_fit(inspect):
    x = Tensor("float32", (5,))
    reshape = Operator("RESHAPE", [x, constant([2, 2])], [x.like((2, 2))])
    assert "operator 0 (RESHAPE)" in inspect(pack(Graph([x], [reshape]).tables()))[1]["blockers"][0]


def test_a_built_in_network(cli):
    assert "random weights" in cli("inspect", "mobilenet_v2")
