"""kernsmith run: arrays, photos, labels and output files."""

import os
import subprocess

import numpy as np
import pytest
from numpy.lib import format as npy_format
from PIL import Image

from tools.tflite_builder import Graph, Operator, Tensor, constant


@pytest.fixture(autouse=True)
def _work_in_a_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_identity(shape, dtype="float32"):
    x = Tensor(dtype, shape, [] if dtype == "float32" else [0.5], 0)
    reshape = Operator("RESHAPE", [x, constant(shape)], [x.like(shape)])
    with open("model.tflite", "wb") as file:
        file.write(Graph([x], [reshape]).serialize())


def seen_by_model(cli, file, *flags):
    cli("run", "model.tflite", file, "--output-dir", "out", *flags)
    return np.load("out/output0.npy")


X = np.arange(6, dtype=np.float32).reshape(1, 2, 3)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("array", [X, X[0]], ids=["batch", "no batch"])
def test_every_npy_version(cli, version, array):
    write_identity(X.shape)
    with open("x.npy", "wb") as file:
        npy_format.write_array(file, array, version)
    np.testing.assert_array_equal(seen_by_model(cli, "x.npy"), X, strict=True)


@pytest.mark.parametrize(
    ("array", "words"),
    [
        (np.asfortranarray(X), "Fortran order"),
        (X.astype(">f4"), "big-endian"),
        (X.astype("f8"), "float64"),
        (X.astype("i1"), "holds int8 [1, 2, 3]"),
        (X.reshape(1, 3, 2), "holds float32 [1, 3, 2]"),
        (np.concatenate([X, X]), "--batch"),
        (np.zeros(2, [("a", "f4")]), "not plain numbers"),
    ],
)
def test_a_wrong_array_is_refused_with_what_is_wanted(cli, array, words):
    write_identity(X.shape)
    np.save("x.npy", array)
    error = cli.refusal("run", "model.tflite", "x.npy")
    assert "must be float32 [1, 2, 3]" in error and words in error


def test_the_caller_sets_the_batch(cli):
    write_identity(X.shape)
    np.save("x.npy", both := np.concatenate([X, -X]))
    np.testing.assert_array_equal(seen_by_model(cli, "x.npy", "--batch", 2), both)


GREY = np.random.default_rng(1).integers(0, 256, (8, 8), np.uint8)


@pytest.mark.parametrize(
    ("image", "name"),
    [(Image.fromarray(GREY).convert(mode), "x.png") for mode in ("L", "LA", "P", "RGB", "RGBA")]
    + [(Image.fromarray(GREY.astype(np.uint16) * 257), "x.png")]
    + [(Image.fromarray(GREY).convert("RGB"), "x.bmp")],
)
def test_every_kind_of_photo_gives_the_same_pixels(cli, image, name):
    write_identity((1, 8, 8, 3), "uint8")
    image.save(name)
    np.testing.assert_array_equal(seen_by_model(cli, name)[0], np.dstack([GREY] * 3))


def test_a_progressive_jpeg_is_resized_and_scaled(cli):
    write_identity((1, 3, 5, 5))
    Image.new("RGB", (40, 30), (255, 0, 128)).save("x.jpg", progressive=True, quality=100)
    np.testing.assert_allclose(seen_by_model(cli, "x.jpg")[0, :, 2, 2], [1, -1, 0], atol=0.02)
    scaled = seen_by_model(cli, "x.jpg", "--input-range", "0,255")
    np.testing.assert_allclose(scaled[0, :, 2, 2], [255, 0, 128], atol=2)


def test_a_file_of_no_known_kind_is_refused(cli):
    write_identity((1, 8, 8, 3))
    assert "not a .npy file, nor a PNG" in cli.refusal("run", "model.tflite", "model.tflite")


@pytest.mark.parametrize("name", ["x.bmp", "x.png", "x.jpg"])
def test_a_truncated_photo_is_refused(cli, name):
    write_identity((1, 8, 8, 3))
    Image.fromarray(GREY).convert("RGB").save(name)
    os.truncate(name, os.path.getsize(name) - 20)
    assert name in cli.refusal("run", "model.tflite", name)


def top_classes(cli, labels):
    write_identity((1, 4))
    np.save("x.npy", np.array([0, 1, 3, 2], np.float32))
    with open("labels.txt", "wb") as file:
        file.write(labels)
    return cli.call("run", "model.tflite", "x.npy", "--labels", "labels.txt")


@pytest.mark.parametrize(
    "labels",
    [
        b"background\nant\nbee\ncat\n",
        b"\xef\xbb\xbfbackground\r\nant\r\nbee\r\ncat",
        b"ant\nbee \ncat\n\n\n",
        b"ant\rbee\rcat\r",
    ],
)
def test_labels_as_they_are_really_saved(cli, labels):
    lines = top_classes(cli, labels).stdout.splitlines()
    assert [line.split(maxsplit=2)[2] for line in lines] == ["bee", "cat", "ant", "background"]


def test_labels_that_do_not_fit_are_refused(cli):
    assert "has 1 labels" in top_classes(cli, b"ant\n").stderr
    assert "UTF-16" in top_classes(cli, "a\nb\nc\nd".encode("utf-16")).stderr
    assert "\x1b" not in top_classes(cli, b"a\nb\n\x1b[2Jc\nd").stdout


def test_a_failed_run_leaves_earlier_outputs(cli, tmp_path):
    x = Tensor("float32", (2,))
    two_outputs = [Operator(name, [x], [x.like((2,))]) for name in ("FLOOR", "CEIL")]
    (tmp_path / "model.tflite").write_bytes(Graph([x], two_outputs).serialize())
    np.save("x.npy", np.ones(2, np.float32))
    (tmp_path / "out/output1.npy").mkdir(parents=True)
    (tmp_path / "out/output0.npy").write_text("earlier")
    assert "output1.npy" in cli.refusal("run", "model.tflite", "x.npy", "--output-dir", "out")
    assert (tmp_path / "out/output0.npy").read_text() == "earlier"
    assert len(list((tmp_path / "out").iterdir())) == 2


def test_mobilenet_sees_a_cat_in_little_memory(cli, data):
    call = [
        "run",
        data / "models/mobilenet_v2_1.0_224_int8/model.tflite",
        data / "images/chelsea.png",
        "--labels",
        data / "images/imagenet_labels.txt",
    ]
    lines = cli(*call).splitlines()
    assert len(lines) == 5 and lines[0].endswith("Egyptian cat")
    timed = subprocess.run(["/usr/bin/time", "-f%M", *cli.command, *call], capture_output=True)
    assert int(timed.stderr) * 1024 <= 20_000_000


def test_a_model_for_other_hardware_is_refused(cli, data):
    error = cli.refusal("bench", data / "unsupported/edgetpu.tflite")
    assert "unsupported operators: custom 'edgetpu-custom-op' at index 0" in error
