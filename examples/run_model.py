"""Runs a model on zeros:  python run_model.py MODEL"""

import sys

import kernsmith
import numpy as np

model = kernsmith.Model(sys.argv[1], requant="tflite", threads=2)
results = model.run(*(np.zeros(info.shape, info.dtype) for info in model.inputs))
for info, result in zip(model.outputs, results, strict=True):
    print(f"{info.name}: {result.dtype} {result.shape}, largest at {result.argmax()}")
