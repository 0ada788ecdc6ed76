"""write_seeds.py model|npy FOLDER: small valid files for a fuzzer to start from."""

import sys
from pathlib import Path

import numpy as np
from numpy.lib import format as npy_format

sys.path += map(str, Path(__file__).resolve().parents[1:3])
from differential.cases import random_case  # noqa: E402

kind, folder = sys.argv[1], Path(sys.argv[2])
folder.mkdir(parents=True)
if kind == "model":
    for seed in range(2000):
        if len(model := random_case(seed).graph.serialize()) < 4096:
            (folder / f"{seed}.tflite").write_bytes(model)
else:
    for version, dtype in enumerate(["f4", "i1", "i8"], 1):
        with open(folder / f"{dtype}.npy", "wb") as file:
            npy_format.write_array(file, np.ones((2,) * version, dtype), (version, 0))
