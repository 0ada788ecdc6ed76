"""What the process around a model may do: fork, change the rounding mode, name files."""

import ctypes
import ctypes.util
import os
import signal
import threading
import time
from pathlib import Path

import kernsmith
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tools.tflite_builder import Graph, Operator, Tensor

IMAGE = np.random.default_rng(1).integers(-128, 128, (1, 224, 224, 3), np.int8)
ROUND_UPWARD = 0x800  # On x86.


@pytest.mark.parametrize("threads", [1, 2])
def test_the_hosts_rounding_mode_changes_nothing_and_is_given_back(threads):
    floats = np.random.default_rng(2).uniform(-1, 1, (300, 300)).astype("f4")

    def results():
        scores = kernsmith.Model("mobilenet_v2", threads=threads).run(IMAGE)[0]
        return scores.tobytes() + kernsmith.matmul(floats, floats, threads=threads).tobytes()

    expected = results()
    libm = ctypes.CDLL(ctypes.util.find_library("m"))
    assert libm.fesetround(ROUND_UPWARD) == 0
    try:
        got = results()
        third = np.float32(1) / np.float32(25)
    finally:
        libm.fesetround(0)
    assert got == expected and third > np.float32(1) / np.float32(25)


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("threads", [1, 2])
def test_a_child_that_is_forked_during_a_run_can_run(threads):
    model = kernsmith.Model("mobilenet_v2", threads=threads)
    (expected,) = model.run(IMAGE)
    done = threading.Event()

    def keep_running():
        while not done.is_set():
            model.run(IMAGE)

    (runner := threading.Thread(target=keep_running)).start()
    try:
        for _ in range(5):
            time.sleep(0.003)
            if (child := os.fork()) == 0:
                signal.alarm(60)
                os._exit(0 if np.array_equal(model.run(IMAGE)[0], expected) else 1)
            assert os.waitpid(child, 0)[1] == 0
    finally:
        done.set()
        runner.join()


def test_only_a_plain_string_names_a_built_in_network(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for missing in (Path("./mobilenet_v2"), "absent.tflite"):
        with pytest.raises(FileNotFoundError):
            kernsmith.Model(missing)
    x = Tensor("float32", (2,))
    Path("mobilenet_v2").write_bytes(
        Graph([x], [Operator("FLOOR", [x], [x.like((2,))])]).serialize()
    )
    for path in (Path("./mobilenet_v2"), "./mobilenet_v2"):
        assert_array_equal(kernsmith.Model(path).run(np.float32([1.5, -1.5]))[0], [1, -2])


@pytest.mark.parametrize("clamp", [(), (1,), (1, 2, 3)])
def test_a_clamp_is_two_numbers(clamp):
    with pytest.raises(kernsmith.Error, match="clamp"):
        kernsmith.add(np.float32([1]), np.float32([2]), clamp=clamp)
