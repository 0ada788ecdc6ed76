"""The Python examples, run as their first lines say."""

import os
import subprocess
import sys
import wave

import kernsmith
import numpy as np
import pytest
from PIL import Image

COCO_CAT = 16


@pytest.fixture
def example(root):
    def run(name, *arguments):
        environment = os.environ | {"PYTHONPATH": str(root / "bazel-bin/python/site")}
        command = [sys.executable, root / "examples" / name, *arguments]
        return subprocess.check_output(command, env=environment, text=True)

    return run


def test_a_box_is_drawn_round_the_cat(example, data, tmp_path):
    model, photo = data / "zoo/ssd_mobilenet_v1_uint8.tflite", data / "images/chelsea.png"
    report = example("draw_boxes.py", model, photo, tmp_path / "boxes.png")
    assert report.startswith(f"class {COCO_CAT} ")

    before, after = (
        np.asarray(Image.open(path).convert("RGB")) for path in (photo, tmp_path / "boxes.png")
    )
    rows, columns = np.nonzero((before != after).any(axis=2))
    assert np.ptp(rows) > before.shape[0] / 2 and np.ptp(columns) > before.shape[1] / 2
    assert rows.size < before[..., 0].size / 10


def test_streamed_frames_depend_on_those_before(example, data, tmp_path):
    model_path = data / "zoo/lyra_soundstream_encoder.tflite"
    # The tone repeats every frame, so only the state can tell the frames apart.
    frame = (8000 * np.sin(np.arange(320) * 2 * np.pi / 32)).astype("<i2")
    with wave.open(str(tmp_path / "tone.wav"), "wb") as recording:
        recording.setparams((1, 2, 16000, 0, "NONE", ""))
        recording.writeframes(np.tile(frame, 4)[:-5].tobytes())
    report = example("stream_audio.py", model_path, tmp_path / "tone.wav", tmp_path / "out.npy")
    assert report == "4 frames of 320 samples\n"

    first, second, *_ = np.load(tmp_path / "out.npy")
    [alone] = kernsmith.Model(model_path).run(frame.astype(np.float32) / 32768)
    np.testing.assert_array_equal(first, alone.ravel())
    assert not np.allclose(first, second, atol=0.1)
