"""Streams a recording through a model with state:  python stream_audio.py MODEL WAV OUTPUT.npy

The model takes one frame of float samples a run, as Lyra's encoder does, and remembers the frames
before it. The recording is 16-bit mono, at the rate that the model was trained on.
"""

import sys
import wave

import kernsmith
import numpy as np

model_path, recording_path, output_path = sys.argv[1:]
model = kernsmith.Model(model_path)
frame_length = model.inputs[0].shape[-1]

results = []
with wave.open(recording_path) as recording:
    if (recording.getnchannels(), recording.getsampwidth()) != (1, 2):
        sys.exit(f"{recording_path} is not 16-bit mono")
    while data := recording.readframes(frame_length):
        samples = np.frombuffer(data, "<i2").astype(np.float32) / 32768
        frame = np.pad(samples, (0, frame_length - samples.size))
        results.append(model.run(frame)[0].ravel())
model.reset()  # Forgets this recording, ready for another.

np.save(output_path, results)
print(f"{len(results)} frames of {frame_length} samples")
