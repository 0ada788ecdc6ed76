"""The Python package."""

import copy
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import kernsmith
import numpy as np
import pytest
from numpy.testing import assert_array_equal

RANDOM = np.random.default_rng(1)
IMAGE = RANDOM.integers(-128, 128, (1, 224, 224, 3), np.int8)


@pytest.fixture(scope="module")
def model():
    return kernsmith.Model("mobilenet_v2", requant="tflite", threads=2)


def test_a_model_describes_its_tensors(model):
    assert model.inputs == (kernsmith.TensorInfo("image", IMAGE.shape, np.int8, 1 / 128, 0),)
    assert (model.outputs[0].shape, model.outputs[0].zero_point) == ((1, 1001), -128)


def test_any_layout_any_thread_and_any_batch_give_the_same_result(model):
    (expected,) = model.run(IMAGE)
    assert expected.max() > -128
    assert_array_equal(model.run(np.asfortranarray(IMAGE[0]))[0], expected, strict=True)
    with ThreadPoolExecutor(4) as pool:
        for (result,) in pool.map(lambda m: m.run(IMAGE), [model, model.clone()] * 4):
            assert_array_equal(result, expected)
    batched = kernsmith.Model("mobilenet_v2", requant="tflite", batch=2, threads=2)
    assert_array_equal(batched.run(np.concatenate([~IMAGE, IMAGE]))[0][1:], expected)


def test_a_forked_child_runs_and_frees_a_model_with_threads():
    program = """
import os, numpy, kernsmith
model = kernsmith.Model("mobilenet_v2", threads=2)
image = numpy.zeros((224, 224, 3), "int8")
expected = model.run(image)[0]
if os.fork() == 0:
    same = (model.run(image)[0] == expected).all()
    del model
    os._exit(0 if same else 1)
assert os.wait()[1] == 0
"""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    subprocess.run([sys.executable, "-c", program], env=environment, check=True, timeout=120)


def test_errors_are_ordinary_exceptions(model):
    with pytest.raises(ValueError, match=r"must be int8 \(1, 224, 224, 3\), but is float64 \(3,\)"):
        model.run(np.zeros(3))
    with pytest.raises(ValueError, match="has 1 inputs, but got 0"):
        model.run()
    with pytest.raises(OSError, match="absent"):
        kernsmith.Model("absent.tflite")
    with pytest.raises(ValueError, match="threads is -1"):
        kernsmith.Model("mobilenet_v1", threads=-1)
    with pytest.raises(TypeError, match="clone"):
        copy.copy(model)


LAYOUTS = {
    "dense": lambda x: x,
    "transposed": np.asfortranarray,
    "padded": lambda x: np.pad(x, 2)[2:-2, 2:-2],
    "strided": lambda x: np.repeat(x, 2, axis=1)[:, ::2],
    "reversed": lambda x: x[::-1].copy()[::-1],
    "swapped": lambda x: x.astype(x.dtype.newbyteorder()),
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize(
    ("dtype", "result"), [("f4", "f4"), ("f2", "f2"), ("i1", "i4"), ("i2", "i4"), ("u1", "i4")]
)
def test_matmul(layout, dtype, result):
    a, b = RANDOM.integers(0, 6, (13, 21)), RANDOM.integers(0, 6, (21, 17))
    product = kernsmith.matmul(layout(a.astype(dtype)), layout(b.astype(dtype)))
    assert_array_equal(product, (a @ b).astype(result), strict=True)


def test_matmul_options_vectors_and_empty_matrices():
    a, b = RANDOM.integers(0, 256, (3, 40)), RANDOM.integers(0, 256, 40)
    product = kernsmith.matmul(a.astype("u1"), b.astype("u1"), zero_points=(7, 200))
    assert_array_equal(product, (a - 7) @ (b - 200))
    wrapped = kernsmith.matmul(a.astype("i1"), b.astype("i1"), dtype="i2")
    assert_array_equal(wrapped, a.astype("i1").astype("i2") @ b.astype("i1"), strict=True)
    assert_array_equal(
        kernsmith.matmul(np.ones((2, 0), "f4"), np.ones((0, 3), "f4")), np.zeros((2, 3))
    )
    with pytest.raises(ValueError, match=r"shapes \(3, 40\) and \(3, 40\)"):
        kernsmith.matmul(a, a)
    with pytest.raises(ValueError, match="int64 by int64"):
        kernsmith.matmul(a, b)


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_elementwise_functions_equal_numpys(layout):
    a = layout(RANDOM.uniform(-9, 9, (5, 7)).astype("f4"))
    b = RANDOM.uniform(-9, 9, (2, 1, 7)).astype("f4")
    for name in ("add", "subtract", "multiply", "divide", "minimum", "maximum", "copysign"):
        assert_array_equal(getattr(kernsmith, name)(a, b), getattr(np, name)(a, b), strict=True)
    assert_array_equal(kernsmith.squared_difference(a, 2), (a - 2) ** 2, strict=True)
    assert_array_equal(kernsmith.add(a, b, clamp=(0, 6)), np.clip(a + b, 0, 6))
    for name in ("rint", "floor", "ceil", "trunc"):
        assert_array_equal(getattr(kernsmith, name)(a), getattr(np, name)(a), strict=True)


def test_quantized_operands_need_their_quantization():
    codes = np.array([-128, 0, 10, 127], np.int8)
    total = kernsmith.add(codes, codes, quantization=((1, 0), (2, 0), (1, 5)))
    assert total.tolist() == [-128, 5, 35, 127]
    with pytest.raises(ValueError, match="int8 needs quantization"):
        kernsmith.add(codes, codes)
    with pytest.raises(ValueError, match=r"\[2\].*\[3\]"):
        kernsmith.add(np.ones(2, "f4"), np.ones(3, "f4"))


def test_the_logarithm():
    x = np.array([0, 9, 14335, 9, 14336], np.uint32)[::2]
    assert kernsmith.fixed_point_log(x, 4, 16).tolist() == [0, 198, 197]
    with pytest.raises(ValueError, match="input_shift is 32"):
        kernsmith.fixed_point_log(x, 32, 16)


def test_the_shared_library_is_small():
    assert (Path(kernsmith.__file__).parent / "libkernsmith.so.0").stat().st_size <= 4 * 2**20
