"""Open axes, resizing, batches and signatures."""

import kernsmith
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tools.tflite_builder import Graph, Operator, Tensor, constant, pack
from tools.tflite_programs import add_signature, combine, leave_open


def noise(shape, dtype="float32", seed=0):
    random = np.random.default_rng(seed)
    if np.dtype(dtype).kind == "f":
        return random.uniform(-1, 1, shape).astype(dtype)
    return random.integers(0, 256 if np.dtype(dtype).itemsize == 1 else 2, shape).astype(dtype)


def box_filter():
    """Sums each 2 by 2 window. The inner shape that it declares is stale."""
    x, y = Tensor("float32", (1, 2, 2, 1)), Tensor("float32", (1, 9, 9, 1))
    ones = constant(np.ones((1, 2, 2, 1)), "float32")
    options = {"strideW": 1, "strideH": 1, "padding": 1}
    conv = Operator("CONV_2D", [x, ones], [y], "Conv2DOptions", options)
    return Graph([x], [conv, Operator("RELU", [y], [y.like((1, 1, 1, 1))])]).tables()


def check_box_filter(model, height, width):
    x = noise((1, height, width, 1))
    sums = x[:, 1:, 1:] + x[:, :-1, 1:] + x[:, 1:, :-1] + x[:, :-1, :-1]
    assert_allclose(model.run(x)[0], np.maximum(sums, 0), atol=1e-6, strict=True)


def test_open_axes_take_any_size():
    model = kernsmith.Model(pack(leave_open(box_filter(), 1, 2)))
    assert model.inputs[0].open_axes == (1, 2)
    for size in [*range(2, 30), 2, 29]:  # More than the plans that are kept.
        check_box_filter(model, size, 33 - size)
    assert model.outputs[0].shape == (1, 28, 3, 1)
    with pytest.raises(kernsmith.Error, match=r"\(-1|-1, -1, 1\)"):
        model.run(noise((1, 4, 4, 2)))


def test_any_input_can_be_resized_by_a_call():
    model = kernsmith.Model(pack(box_filter()))
    with pytest.raises(kernsmith.Error, match="must be"):
        check_box_filter(model, 5, 7)
    model.resize((1, 5, 7, 1))
    with pytest.raises(kernsmith.Error, match="CONV_2D"):
        model.resize((1, 5, 7, 3))
    check_box_filter(model, 5, 7)
    check_box_filter(model.clone(), 5, 7)


def test_an_empty_input_gives_an_empty_output():
    x = Tensor("float32", (1, 3))
    model = leave_open(Graph([x], [Operator("ADD", [x, x], [x.like(x.shape)])]).tables(), 0)
    assert kernsmith.Model(pack(model)).run(np.zeros((0, 3), "f4"))[0].shape == (0, 3)


def check_batch(contents, atol=0.0):
    alone, together = kernsmith.Model(contents), kernsmith.Model(contents, batch=3)
    items = [[noise(x.shape, x.dtype, seed) for x in alone.inputs] for seed in range(3)]
    joined = [
        np.reshape(each, x.shape)
        for each, x in zip(zip(*items, strict=True), together.inputs, strict=True)
    ]
    wanted = [alone.clone().run(*item) for item in items]
    for got, each in zip(together.run(*joined), zip(*wanted, strict=True), strict=True):
        expected = np.concatenate([np.ravel(result) for result in each])
        is_float = got.dtype.kind == "f"
        assert_allclose(
            got.ravel(), expected, atol=atol * np.abs(expected).max() if is_float else 0, rtol=0
        )


X = Tensor("float32", (1, 2, 3))
ANY = Tensor("float32", ())


@pytest.mark.parametrize(
    "operators",
    [
        [("RESHAPE", constant([3, 2])), ("TRANSPOSE", constant([1, 0]))],
        [("RESHAPE", constant([-1])), ("SOFTMAX",)],
        [("MEAN", constant([0]))],
        [("TRANSPOSE", constant([1, 0, 2]))],
        [("ADD", constant(np.arange(3).reshape(3, 1, 1), "float32"))],
        [("PAD", constant([[1, 0], [0, 0], [0, 0]]))],
        [("RESHAPE", constant([1, 6])), ("TANH",)],
    ],
    ids=lambda operators: operators[0][0],
)
def test_the_items_of_a_batch_never_mix(operators):
    graph, tensor = Graph([X]), X
    for name, *constants in operators:
        options = ("SoftmaxOptions", {"beta": 1.0}) if name == "SOFTMAX" else ()
        graph.operators.append(
            Operator(name, [tensor, *constants], [tensor := ANY.like(())], *options)
        )
    check_batch(graph.serialize())


def test_every_trained_model_takes_a_batch(data):
    paths = [*data.glob("models/*/model.tflite"), *data.glob("zoo/*.tflite")]
    assert len(paths) > 30
    for path in paths:
        try:
            check_batch(path.read_bytes(), atol=1e-3)
        except (AssertionError, kernsmith.Error) as failure:
            pytest.fail(f"{path}: {failure}")


@pytest.fixture
def two_signatures():
    a, b = Tensor("float32", (4,)), Tensor("float32", (4,))
    first = Graph([a], [Operator("FLOOR", [a], [a.like((4,))])])
    second = Graph([a, b], [Operator(name, [a, b], [a.like((4,))]) for name in ("SUB", "MUL")])
    model = combine(first, second)
    add_signature(model, "floor", 0, ["x"], ["y"])
    add_signature(model, "both", 1, ["left", "factor"], ["rest", "product"])
    return kernsmith.Model(pack(model))


def test_signatures_go_by_name(two_signatures):
    model, a, b = two_signatures, noise(4), noise(4, seed=1)
    assert set(model.signatures) == {"floor", "both"}
    assert model.signatures["both"].inputs["left"].shape == (4,)
    results = model.call("both", {"left": a, "factor": b})
    assert_array_equal(results["rest"], a - b)
    assert_array_equal(results["product"], a * b)
    assert_array_equal(model.call("floor", {"x": a})["y"], model.run(a)[0])

    model.resize((2,), (3, 1), signature="both")
    assert model.signatures["both"].outputs["rest"].shape == (3, 2)


def test_an_output_that_is_also_an_input_is_updated_in_place(two_signatures):
    a, b = noise(4), noise(4, seed=1)
    rest, product = a - b, a * b
    results = two_signatures.call("both", {"left": a, "factor": b}, out={"rest": a})
    assert results["rest"] is a
    assert_array_equal(a, rest)
    assert_array_equal(results["product"], product)


@pytest.mark.parametrize(
    ("signature", "inputs", "out", "words"),
    [
        ("ceil", ["x"], {}, "no signature 'ceil'"),
        ("floor", ["x", "z"], {}, "no input 'z'"),
        ("both", ["left"], {}, "missing: .'factor'"),
        ("floor", ["x"], {"x": noise(4)}, "no output 'x'"),
        ("floor", ["x"], {"y": noise(5)}, "out"),
        ("floor", ["x"], {"y": noise(8)[::2]}, "out"),
    ],
)
def test_a_wrong_call_names_its_fault(two_signatures, signature, inputs, out, words):
    with pytest.raises(kernsmith.Error, match=words):
        two_signatures.call(signature, dict.fromkeys(inputs, noise(4)), out)
