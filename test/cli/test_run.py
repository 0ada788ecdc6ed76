"""kernsmith run: arrays, photos, labels and output files."""

import json
import os
import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pytest
from numpy.lib import format as npy_format
from PIL import Image, ImageOps

from tools.tflite_builder import Graph, Operator, Tensor, constant, pack
from tools.tflite_programs import leave_open, pack_with_metadata


@pytest.fixture(autouse=True)
def _work_in_a_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def identity(shape, dtype="float32"):
    x = Tensor(dtype, shape, [0.5] if "int8" in dtype else [], 0)
    return Graph([x], [Operator("RESHAPE", [x, constant(shape)], [x.like(shape)])]).tables()


def write_identity(shape, dtype="float32"):
    Path("model.tflite").write_bytes(pack(identity(shape, dtype)))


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


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("saved_as", ["<f4", ">f4", "<f8", ">f8", ">i2", ">c8", "?"])
def test_arrays_as_numpy_saves_them(cli, saved_as, order):
    dtype = np.dtype(saved_as.replace("f8", "f4")).name
    array = (np.arange(24).reshape(2, 1, 3, 4) % 7).astype(saved_as, order)
    write_identity(array.shape, dtype)
    np.save("x.npy", array)
    np.testing.assert_array_equal(seen_by_model(cli, "x.npy"), array.astype(dtype), strict=True)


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
    signed = seen_by_model(cli, "x.jpg", "--input-range", "-1,1")
    np.testing.assert_allclose(signed[0, :, 2, 2], [1, -1, 0], atol=0.02)
    scaled = seen_by_model(cli, "x.jpg", "--input-range", "0,255")
    np.testing.assert_allclose(scaled[0, :, 2, 2], [255, 0, 128], atol=2)


@pytest.mark.parametrize("name", ["x.jpg", "x.png"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_is_turned_as_its_tag_says(cli, name, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(GREY[:5]).save(name, exif=exif, quality=100)
    upright = np.array(ImageOps.exif_transpose(Image.open(name)))
    write_identity((1, *upright.shape, 1), "uint8")
    np.testing.assert_allclose(seen_by_model(cli, name)[0, ..., 0], upright.astype(int), atol=2)


@pytest.mark.parametrize("marker", [0xE1, 0xE2, 0xED, 0xFE])
def test_the_tag_is_found_after_other_segments(cli, marker):
    exif = Image.Exif()
    exif[0x0112] = 3
    Image.fromarray(GREY).save("x.jpg", exif=exif, quality=100)
    jpeg = Path("x.jpg").read_bytes()
    segment = bytes([0xFF, marker, 0, 34]) + b"not the segment that is wanted.."
    Path("x.jpg").write_bytes(jpeg[:2] + segment + jpeg[2:])
    write_identity((1, 8, 8, 1), "uint8")
    seen = seen_by_model(cli, "x.jpg")[0, ..., 0]
    np.testing.assert_allclose(seen, GREY[::-1, ::-1].astype(int), atol=2)


@pytest.fixture
def orange():
    Image.new("RGB", (2, 2), (255, 102, 0)).save("x.png")
    return "x.png"


def test_the_range_of_a_float_input_is_never_guessed(cli, orange):
    write_identity((1, 1, 1, 3))
    assert "--input-range, which is usually 0,1" in cli.refusal("run", "model.tflite", orange)
    fractions = ["--input-mean", "0.5,0.2,0.1", "--input-std", "0.25"]
    assert "needs --input-range" in cli.refusal("run", "model.tflite", orange, *fractions)
    seen = seen_by_model(cli, orange, "--input-range", "0,1", *fractions)
    np.testing.assert_allclose(seen.ravel(), [2, 0.8, -0.4], rtol=1e-6)
    seen = seen_by_model(cli, orange, "--input-mean", "55,2,10", "--input-std", "100,10,1")
    np.testing.assert_array_equal(seen.ravel(), [2, 10, -10])
    assert "2 numbers" in cli.refusal("run", "model.tflite", orange, "--input-mean", "1,2")


@pytest.mark.parametrize(("dtype", "seen"), [("float32", [2, 10, -10]), ("int8", [4, 20, -20])])
def test_metadata_gives_the_normalization_and_the_labels(cli, orange, dtype, seen):
    model = identity((1, 1, 1, 3), dtype)
    contents = pack_with_metadata(model, [55, 2, 10], [100, 10, 1], "red\ngreen\nblue\n")
    Path("model.tflite").write_bytes(contents)
    np.testing.assert_array_equal(seen_by_model(cli, orange).ravel(), seen)
    assert cli("run", "model.tflite", orange, "--top", 1).split() == ["10.0000", "1", "green"]
    assert cli("run", "model.tflite", orange, "--top", 1, "--input-range", "0,9").endswith("red\n")


def test_open_axes_take_the_size_of_the_input(cli):
    x = Tensor("float32", (1, 1, 1, 1))
    model = Graph([x], [Operator("FLOOR", [x], [x.like(x.shape)])]).tables()
    Path("model.tflite").write_bytes(pack(leave_open(model, 1, 2)))
    Image.fromarray(GREY[:5]).save("x.png")
    np.save("x.npy", np.ones((3, 7, 1), "f4"))
    pixels = ["--input-mean", 0]
    np.testing.assert_array_equal(seen_by_model(cli, "x.png", *pixels)[0, ..., 0], GREY[:5])
    assert seen_by_model(cli, "x.npy").shape == (1, 3, 7, 1)
    assert seen_by_model(cli, "x.png", *pixels, "--shape", "t0=1,2,4,1").shape == (1, 2, 4, 1)
    assert "--shape" in cli.refusal("bench", "model.tflite")
    assert "'t0'" in cli.refusal("bench", "model.tflite", "--shape", "x=1,2,2,1")
    report = cli("bench", "model.tflite", "--shape", "1,6,6,1", "--seconds", 0, "--per-layer")
    assert "[1, 6, 6, 1]" in report


def test_a_small_file_cannot_claim_a_huge_photo(cli, orange):
    write_identity((1, 8, 8, 3), "uint8")
    png = Path(orange).read_bytes()
    for width, height in [(1, 2**24), (12000, 12000)]:
        header = b"IHDR" + struct.pack(">II", width, height) + png[24:29]
        Path(orange).write_bytes(
            png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]
        )
        assert "past the limit" in cli.refusal("run", "model.tflite", orange)


def test_a_folder_of_photos(cli):
    write_identity((1, 1, 1, 3), "uint8")
    os.mkdir("photos")
    for name, colour in [("b.PNG", "blue"), ("a.bmp", "red")]:
        Image.new("RGB", (2, 2), colour).save(f"photos/{name}")
    for name in ("notes.txt", "._a.bmp"):
        Path("photos", name).write_text("no photo")
    lines = cli("run", "model.tflite", "photos", "--top", 1).splitlines()
    assert lines[::3] == ["photos/a.bmp:", "photos/b.PNG:"]
    cli("run", "model.tflite", "photos", "--output-dir", "out")
    assert np.load("out/b.PNG/output0.npy").ravel().tolist() == [0, 0, 255]
    twice = ["photos", "photos/a.bmp", "--output-dir", "out"]
    assert "two inputs are named" in cli.refusal("run", "model.tflite", *twice)

    result = cli.call("run", "model.tflite", "photos/notes.txt", "photos", "--json")
    bad, *good = json.loads(result.stdout)["results"]
    assert result.returncode == 1 and "notes.txt" in bad["error"]
    assert [run["outputs"][0]["top"][0][0]["index"] for run in good] == [0, 2]


def test_a_built_in_network_says_that_its_weights_are_random(cli, orange):
    assert "random weights" in cli.call("run", "mobilenet_v1", orange).stderr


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
        b"background\nant\nbee \ncat\n\n\n",
        b"background\rant\rbee\rcat\r",
        b"0: __Background__\nbackground\nant\nbee\ncat\n",
    ],
)
def test_labels_as_they_are_really_saved(cli, labels):
    lines = top_classes(cli, labels).stdout.splitlines()
    assert [line.split(maxsplit=2)[2] for line in lines] == ["bee", "cat", "ant", "background"]


def test_labels_that_do_not_fit_are_refused(cli):
    assert "3 labels, but output 0 has 4 classes" in top_classes(cli, b"ant\nbee\ncat").stderr
    assert "5 labels, but output 0 has 4 classes" in top_classes(cli, b"a\nb\n\nc\nd").stderr
    assert "has 0 labels" in top_classes(cli, b"\n" * 2**25).stderr
    assert "past the limit" in top_classes(cli, b"\n" * 2**25 + b"a").stderr
    assert "UTF-16" in top_classes(cli, "a\nb\nc\nd".encode("utf-16")).stderr


def test_a_label_cannot_steer_the_terminal(cli):
    shown = top_classes(cli, "a\x9b2J\nb\u202e\n\x1b[2Jc\ncafé".encode()).stdout
    assert not set(shown) & set("\x1b\x9b\u202e") and "café" in shown


@pytest.mark.parametrize(
    ("classes", "first_lines", "lines", "last_class"),
    [
        (1001, ["tench"], 1000, "class 999"),
        (1000, ["background", "tench"], 1001, "class 1000"),
        (1001, ["background", "tench"], 1000, None),  # A line is missing further down.
        (1001, ["background", "tench"], 1002, None),  # A line is doubled further down.
        (1000, ["tench"], 999, None),
    ],
)
def test_only_the_background_of_imagenet_is_added_or_dropped(
    cli, classes, first_lines, lines, last_class
):
    write_identity((1, classes))
    np.save("x.npy", np.arange(classes, dtype="f4"))
    rest = [f"class {line}" for line in range(len(first_lines), lines)]
    Path("labels.txt").write_text("\n".join(first_lines + rest))
    call = ["run", "model.tflite", "x.npy", "--labels", "labels.txt", "--top", 1]
    if last_class:
        assert cli(*call).endswith(f"{last_class}\n")
    else:
        assert f"{lines} labels, but output 0 has {classes}" in cli.refusal(*call)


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


def test_mobilenet_names_a_photo_with_no_flag(cli, data):
    model = data / "models/mobilenet_v2_1.0_224_int8/model.tflite"
    assert cli("run", model, data / "images/coffee.png").splitlines()[0].endswith("espresso")


def test_a_model_for_other_hardware_is_refused(cli, data):
    error = cli.refusal("bench", data / "unsupported/edgetpu.tflite")
    assert "unsupported operators: custom 'edgetpu-custom-op' (1)" in error
