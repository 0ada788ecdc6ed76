"""The test data's public models and hard cases, judged by the checkers that come with them."""

import os
import runpy
import subprocess
import sys

import kernsmith
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType, load_delegate

from tools.tflite_builder import pack


@pytest.fixture
def verdicts(root):
    """What a checker says of each thing, by its name."""

    def run(checker, *arguments):
        environment = os.environ | {"PYTHONPATH": str(root / "bazel-bin/python/site")}
        result = subprocess.run(
            [sys.executable, checker, *arguments], env=environment, capture_output=True, text=True
        )
        assert result.stdout, result.stderr
        return dict(line.strip().split(maxsplit=1) for line in result.stdout.splitlines())

    return run


def test_every_model_of_the_zoo_agrees_with_litert(data, verdicts):
    models = sorted(data.glob("zoo/*.tflite"))
    assert verdicts(data / "zoo/check.py", *models) == {model.stem: "agrees" for model in models}


def test_the_delegate_gives_what_kernsmith_gives(data):
    checker = runpy.run_path(data / "zoo/check.py")
    models = [*data.glob("zoo/*.tflite"), *data.glob("models/*/model.tflite")]
    # LiteRT refuses this one.
    for path in sorted(path for path in models if path.parent.name != "person_detect"):
        delegate = load_delegate(kernsmith.litert_delegate(), {"requant": "tflite"})
        run, inputs, _ = checker["litert"](str(path), experimental_delegates=[delegate])
        model = kernsmith.Model(path, requant="tflite")
        for _ in range(3):
            for ours, right, info in zip(run(), model.run(*inputs), model.outputs, strict=True):
                # What is left to LiteRT has its rounding.
                assert checker["distance"](ours, right, info.zero_point) < 0.03, path


def test_every_case_is_right(data, verdicts):
    found = verdicts(data / "cases/check.py")
    assert found == dict.fromkeys(found, "right")


def with_convolutions_as_outputs(path):
    model = schema.ModelT.InitFromPackedBuf(path.read_bytes(), 0)
    graph = model.subgraphs[0]
    wanted = (schema.BuiltinOperator.CONV_2D, schema.BuiltinOperator.DEPTHWISE_CONV_2D)
    graph.outputs = [
        op.outputs[0]
        for op in graph.operators
        if model.operatorCodes[op.opcodeIndex].builtinCode in wanted
    ]
    model.signatureDefs = []
    return pack(model)


def test_the_wake_word_models_inner_results_are_litert_s(data):
    """Its one output is 0 for almost any input, which proves little."""
    model = with_convolutions_as_outputs(data / "zoo/microwakeword_v2_okay_nabu.tflite")
    ours = kernsmith.Model(model, requant="tflite")
    theirs = Interpreter(
        model_content=model, experimental_op_resolver_type=OpResolverType.BUILTIN_REF
    )
    theirs.allocate_tensors()

    # Enough runs to fill the longest memory.
    runs = np.random.default_rng(1).integers(-128, 128, (60, *ours.inputs[0].shape), np.int8)
    history = []
    for features in runs:
        theirs.set_tensor(theirs.get_input_details()[0]["index"], features)
        theirs.invoke()
        history.append(ours.run(features))
        for result, details in zip(history[-1], theirs.get_output_details(), strict=True):
            np.testing.assert_array_equal(
                result, theirs.get_tensor(details["index"]), details["name"]
            )
    assert len(history[0]) > 4
    assert all(np.unique(layer).size > 8 for layer in zip(*history, strict=True))

    ours.reset()
    for result, first in zip(ours.run(runs[0]), history[0], strict=True):
        np.testing.assert_array_equal(result, first)
