"""Pools, resizing and movement against float64, where LiteRT's reference kernels are no guide."""

import random
import re

import kernsmith
import numpy as np
import pytest

from tools.tflite_builder import Graph, Operator, Tensor, constant

from .damage import damage
from .draw import Draw

TYPES = ("int8", "uint8", "int16")


def run(operators, inputs, **options):
    """`inputs` maps tensors to their values."""
    model = kernsmith.Model(Graph(list(inputs), operators).serialize(), **options)
    return model.run(*inputs.values())


def any_format(dtype, shape, chooser):
    limits = np.iinfo(dtype)
    zero_point = 0 if dtype == "int16" else chooser.randint(limits.min, limits.max)
    return Tensor(dtype, tuple(shape), (float(np.float32(chooser.uniform(0.02, 0.2))),), zero_point)


def any_codes(tensor, seed=0):
    limits = np.iinfo(tensor.dtype)
    codes = np.random.default_rng(seed).integers(limits.min, limits.max + 1, tensor.shape)
    return codes.astype(tensor.dtype)


def real(codes, tensor):
    return (codes.astype(np.float64) - tensor.zero_point) * tensor.scale


def assert_within_one_code(codes, numbers, tensor):
    limits = np.iinfo(tensor.dtype)
    wanted = np.clip(numbers / tensor.scale + tensor.zero_point, limits.min, limits.max)
    assert codes.shape == wanted.shape
    assert abs(codes - wanted).max() <= 1


def interpolate(x, sizes, alignment):
    for axis, size in enumerate(sizes, 1):
        old, index = x.shape[axis], np.arange(size)
        position = {
            "alignCorners": index * (old - 1) / max(size - 1, 1),
            "halfPixelCenters": (index + 0.5) * old / size - 0.5,
            None: index * old / size,
        }[alignment].clip(0, old - 1)
        low = position.astype(int)
        fraction = np.expand_dims(position - low, [a for a in range(4) if a != axis])
        high = np.minimum(low + 1, old - 1)
        x = x.take(low, axis) * (1 - fraction) + x.take(high, axis) * fraction
    return x


def windows(x):
    return x.reshape(1, 2, 2, 3, 2, 4)


def scattered(x):
    sums = np.zeros((2, 4, 6, 4))
    np.add.at(sums, [1], x)
    return sums


POOL = {"padding": 1, "strideH": 2, "strideW": 2, "filterHeight": 2, "filterWidth": 2}
PADS = [[0, 0], [1, 2], [0, 1], [0, 0]]
X = object()  # Stands for the input, of shape [1, 4, 6, 4].

# A name, its inputs, its options, and what it does to real numbers.
OPERATORS = [
    ("AVERAGE_POOL_2D", [X], ("Pool2DOptions", POOL), lambda x: windows(x).mean((2, 4))),
    ("MAX_POOL_2D", [X], ("Pool2DOptions", POOL), lambda x: windows(x).max((2, 4))),
    ("RESIZE_BILINEAR", [X, [7, 5]], (), lambda x: interpolate(x, (7, 5), None)),
    ("RESIZE_NEAREST_NEIGHBOR", [X, [8, 6]], (), lambda x: x.repeat(2, 1)),
    ("PAD", [X, PADS], (), lambda x: np.pad(x, PADS)),
    ("MIRROR_PAD", [X, PADS], (), lambda x: np.pad(x, PADS, "reflect")),
    ("SLICE", [X, [0, 1, 2, 0], [1, 2, -1, 4]], (), lambda x: x[:, 1:3, 2:]),
    ("STRIDED_SLICE", [X, [0, 0], [1, 4], [1, 2]], (), lambda x: x[:, ::2]),
    ("TRANSPOSE", [X, [3, 2, 1, 0]], (), np.transpose),
    ("REVERSE_V2", [X, [1, 3]], (), lambda x: x[:, ::-1, :, ::-1]),
    ("RESHAPE", [X, [96]], (), np.ravel),
    ("SPLIT", [0, X], ("SplitOptions", {"numSplits": 1}), lambda x: x),
    ("UNPACK", [X], ("UnpackOptions", {"num": 1}), lambda x: x[0]),
    ("PACK", [X, X], ("PackOptions", {"valuesCount": 2}), lambda x: np.stack([x, x])),
    ("TILE", [X, [1, 2, 1, 3]], (), lambda x: np.tile(x, (1, 2, 1, 3))),
    ("GATHER", [X, [5, 0]], ("GatherOptions", {"axis": 2}), lambda x: x[:, :, [5, 0]]),
    ("GATHER_ND", [X, [[0, 3]]], (), lambda x: x[:, 3]),
    ("SCATTER_ND", [[[1]], X, [2, 4, 6, 4]], (), scattered),
    ("MATRIX_DIAG", [X], (), lambda x: x[..., None] * np.eye(4)),
    ("ZEROS_LIKE", [X], (), np.zeros_like),
]


def apply(case, x, y):
    name, inputs, options, _ = case
    return Operator(name, [x if i is X else constant(i) for i in inputs], [y], *options)


each_operator = pytest.mark.parametrize("case", OPERATORS, ids=lambda case: case[0])


@each_operator
@pytest.mark.parametrize("dtype", TYPES)
def test_an_output_with_another_scale_holds_the_same_numbers(case, dtype):
    chooser = random.Random(case[0] + dtype)
    x = any_format(dtype, (1, 4, 6, 4), chooser)
    codes = any_codes(x)
    numbers = case[3](real(codes, x))
    y = any_format(dtype, numbers.shape, chooser)
    assert_within_one_code(run([apply(case, x, y)], {x: codes})[0], numbers, y)


@each_operator
def test_halves(case):
    values = np.random.default_rng(0).uniform(-4, 4, (1, 4, 6, 4)).astype(np.float16)
    numbers = case[3](values.astype(np.float64))
    x, y = Tensor("float16", values.shape), Tensor("float16", numbers.shape)
    np.testing.assert_allclose(run([apply(case, x, y)], {x: values})[0], numbers, 2**-10, 1e-6)


@pytest.mark.parametrize("dtype", TYPES)
def test_a_second_input_may_have_another_scale(dtype):
    chooser = random.Random(dtype)
    x, update = any_format(dtype, (9,), chooser), any_format(dtype, (4,), chooser)
    inputs = {x: any_codes(x), update: any_codes(update, 1)}
    y = x.like((9,))
    numbers = real(inputs[x], x)
    numbers[2:6] = real(inputs[update], update)
    operator = Operator("DYNAMIC_UPDATE_SLICE", [x, update, constant([2])], [y])
    assert_within_one_code(run([operator], inputs)[0], numbers, y)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("alignment", [None, "alignCorners", "halfPixelCenters"])
@pytest.mark.parametrize(("old", "new"), [((2, 640), (3, 1920)), ((70_001, 1), (20_011, 2))])
def test_resizing_does_not_drift(dtype, alignment, old, new):
    x = any_format(dtype, (1, *old, 3), random.Random(0))
    y, codes = x.like((1, *new, 3)), any_codes(x)
    options = {alignment: True} if alignment else {}
    resize = Operator("RESIZE_BILINEAR", [x, constant(new)], [y], "ResizeBilinearOptions", options)
    numbers = interpolate(real(codes, x), new, alignment)
    assert_within_one_code(run([resize], {x: codes}, threads=2)[0], numbers, y)


@pytest.mark.parametrize("requant", ["fp32", "tflite"])
def test_a_float_average_of_millions_is_accurate(requant):
    values = np.random.default_rng(0).uniform(99, 101, (1, 2000, 1500, 2)).astype(np.float32)
    x, y = Tensor("float32", values.shape), Tensor("float32", (1, 1, 1, 2))
    options = POOL | {"filterHeight": 2000, "filterWidth": 1500}
    pool = Operator("AVERAGE_POOL_2D", [x], [y], "Pool2DOptions", options)
    wanted = values.mean((1, 2), np.float64, keepdims=True)
    np.testing.assert_allclose(run([pool], {x: values}, requant=requant)[0], wanted, 1e-6)


def pool_and_unpool(x, words):
    """MediaPipe's options are a padding (2 is VALID), two strides, a window and an activation."""
    pooled = [Tensor("float32", (1, 2, 3, 4)) for _ in range(2)]
    struct = np.array([*words, 0, 0, 0, 0], np.int32).tobytes()
    return [
        Operator("MaxPoolingWithArgmax2D", [x], pooled, raw_options=struct),
        Operator("MaxUnpooling2D", pooled, [x.like(x.shape)], raw_options=struct),
    ]


def test_unpooling_puts_each_maximum_back():
    values = np.random.default_rng(0).permutation(96).reshape(1, 4, 6, 4).astype(np.float32)
    x = Tensor("float32", values.shape)
    operators = pool_and_unpool(x, [2, 2, 2, 2, 2, 0])
    cells = windows(values)
    wanted = np.where(cells == cells.max((2, 4), keepdims=True), cells, 0).reshape(values.shape)
    np.testing.assert_array_equal(run(operators, {x: values})[0], wanted)


@pytest.mark.parametrize(
    ("name", "shape", "others", "bad"),
    [("GATHER", (1,), [], 3), ("GATHER_ND", (), [], -1), ("SLICE", (2,), [[2]], 2)],
)
def test_an_index_out_of_range_names_the_operator_and_harms_nothing(name, shape, others, bad):
    x, index = Tensor("float32", (3,)), Tensor("int32", (1,))
    operator = Operator(name, [x, index, *map(constant, others)], [x.like(shape)])
    model = kernsmith.Model(Graph([x, index], [operator]).serialize())
    values = np.array([5, 6, 7], np.float32)
    with pytest.raises(kernsmith.Error, match=rf"{name}.*out of range"):
        model.run(values, np.array([bad], np.int32))
    assert model.run(values, np.array([1], np.int32))[0].flat[0] == 6


def test_an_empty_tensor_passes_through():
    """The elements that a mask picks, padded and joined to others; the mask may pick none."""
    x, mask, indices = Tensor("float32", (3,)), Tensor("bool", (3,)), Tensor("int64", (1, 1))
    picked, padded, joined, y = (x.like((size,)) for size in (1, 2, 6, 4))
    operators = [
        Operator("WHERE", [mask], [indices]),
        Operator("GATHER_ND", [x, indices], [picked]),
        Operator("PAD", [picked, constant([[1, 0]])], [padded]),
        Operator("CONCATENATION", [picked, padded, x], [joined], "ConcatenationOptions"),
        Operator("SLICE", [joined, constant([0]), constant([4])], [y]),
    ]
    model = kernsmith.Model(Graph([x, mask], operators).serialize())
    values = np.array([5, 6, 7], np.float32)
    for choice in np.array([[1, 0, 1], [0, 0, 0], [0, 1, 0]], bool):
        wanted = [*values[choice], 0, *values[choice], *values][:4]
        assert model.run(values, choice)[0].tolist() == wanted


@pytest.mark.parametrize("seed", range(200))
def test_parts_that_share_memory_keep_their_values(seed):
    """Vectors are split, joined and changed in place, in any order, and any may be read later."""
    chooser = random.Random(seed)
    first = Tensor("float32", (48,))
    known = {first: np.arange(48, dtype=np.float32)}
    graph = Graph([first])

    def add(name, inputs, results, *options):
        outputs = [first.like(result.shape) for result in results]
        graph.operators.append(Operator(name, inputs, outputs, *options))
        known.update(zip(outputs, results, strict=True))

    for _ in range(chooser.randint(2, 12)):
        tensors = list(known)
        x, other = chooser.choice(tensors[-3:]), chooser.choice(tensors)
        size, kind = x.shape[0], chooser.randrange(5)
        if kind == 0 and size % 2 == 0:
            halves = np.split(known[x], 2)
            add("SPLIT", [constant(0), x], halves, "SplitOptions", {"numSplits": 2})
        elif kind == 1 and size < 500:
            parts = chooser.sample([x, other, chooser.choice(tensors)], 3)[: chooser.randint(2, 3)]
            joined = np.concatenate([known[part] for part in parts])
            add("CONCATENATION", parts, [joined], "ConcatenationOptions")
        elif kind == 2:
            start = chooser.randrange(size)
            add("SLICE", [x, constant([start]), constant([-1])], [known[x][start:]])
        elif other.shape == x.shape:
            add("ADD", [x, other], [known[x] + known[other]])
        else:
            add("ADD", [x, constant(1, "float32")], [known[x] + 1])
    graph.inner_outputs += chooser.sample(graph.results, chooser.randint(0, 1))
    outputs = kernsmith.Model(graph.serialize()).run(known[first].copy())
    for tensor, values in zip(graph.outputs, outputs, strict=True):
        np.testing.assert_array_equal(values, known[tensor])


@pytest.mark.parametrize("seed", range(100))
def test_damaged_unpooling_is_refused_or_runs_repeatably(seed):
    draw = Draw(seed)
    words = [draw.choice((1, 2)), 2, 2, 2, 2, 0]
    if draw.chance(0.5):
        words[draw.randrange(6)] = draw.choice((0, 1, 3, -1, 4096, 2**31 - 1))
    x = draw.feed(Tensor("float32", (1, 4, 6, 4)))
    draw.graph.operators += pool_and_unpool(x, words)
    damage(draw)
    try:
        model = kernsmith.Model(draw.graph.serialize())
        values = draw.values(x.dtype, x.shape)
        outputs = model.run(values)
    except kernsmith.Error as error:
        assert re.search(r"(operator|tensor) \d+|limit", str(error))
        return
    for first, second in zip(outputs, model.clone(threads=2).run(values), strict=True):
        np.testing.assert_array_equal(first, second)
