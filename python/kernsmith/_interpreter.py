"""For LiteRT's users: a stand-in for its Interpreter, and a delegate."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from kernsmith import _engine
from kernsmith._model import Model, Shape, TensorInfo
from kernsmith._native import Array, Error

Details = dict[str, Any]


def litert_delegate() -> str:
    """The path to give to LiteRT's load_delegate. Its options are requant, max_isa and report."""
    # In an editable install, only the compiled parts are in site-packages.
    folder = os.path.dirname(os.path.abspath(_engine.__file__))
    return os.path.join(folder, "libkernsmith_litert.so")


@contextmanager
def _failing_with(kind: type[Exception]) -> Iterator[None]:
    try:
        yield
    except Error as error:
        raise kind(str(error)) from error


def _details(info: TensorInfo, shape: Shape, declared: Shape) -> Details:
    count = 1 if info.scale else 0
    signature = [-1 if axis in info.open_axes else size for axis, size in enumerate(declared)]
    return {
        "name": info.tensor_name,
        "index": info.index,
        "shape": np.array(shape, np.int32),
        "shape_signature": np.array(signature if info.open_axes else shape, np.int32),
        "dtype": info.dtype.type,
        "quantization": (info.scale, info.zero_point),
        "quantization_parameters": {
            "scales": np.full(count, info.scale, np.float32),
            "zero_points": np.full(count, info.zero_point, np.int32),
            "quantized_dimension": 0,
            "block_size": 0,
        },
        "sparsity_parameters": {},
    }


def _check_type(value: Array, info: TensorInfo) -> None:
    if value.dtype != info.dtype:
        raise ValueError(
            f"Cannot set tensor: Got value of type {value.dtype.name.upper()} but expected type "
            f"{info.dtype.name.upper()} for input {info.index}, name: {info.tensor_name}"
        )


class SignatureRunner:
    """Call it with an array for each input, by name. They may have any shapes that work."""

    def __init__(self, model: Model, key: str) -> None:
        self._model, self._key = model, key
        self._declared = model.signatures[key]
        self._shapes: list[Shape] = []

    def __call__(self, /, **inputs: ArrayLike) -> dict[str, Array]:
        wanted = self._declared.inputs
        if inputs.keys() != wanted.keys():
            raise ValueError(f"The signature takes {list(wanted)}, but got {list(inputs)}")
        arrays = {name: np.asarray(inputs[name]) for name in wanted}
        for name, array in arrays.items():
            _check_type(array, wanted[name])
        with _failing_with(RuntimeError):
            if (shapes := [array.shape for array in arrays.values()]) != self._shapes:
                self._model.resize(*shapes, signature=self._key)
                self._shapes = shapes
            return self._model.call(self._key, arrays)

    def get_input_details(self) -> dict[str, Details]:
        now = self._model.signatures[self._key].inputs
        return {n: _details(x, now[n].shape, x.shape) for n, x in self._declared.inputs.items()}

    def get_output_details(self) -> dict[str, Details]:
        now = self._model.signatures[self._key].outputs
        return {n: _details(y, now[n].shape, y.shape) for n, y in self._declared.outputs.items()}


class Interpreter:
    """Only a graph's inputs and outputs can be read and set: inner tensors are fused away."""

    def __init__(
        self,
        model_path: str | os.PathLike[str] | None = None,
        model_content: bytes | None = None,
        experimental_delegates: Sequence[object] | None = None,
        num_threads: int | None = None,
        experimental_op_resolver_type: object = None,
        experimental_preserve_all_tensors: bool = False,
    ) -> None:
        """LiteRT's resolver BUILTIN_REF selects `tflite` mode, which gives its bytes."""
        if (model_path is None) == (model_content is None):
            raise ValueError("Exactly one of `model_path` and `model_content` must be specified.")
        if experimental_delegates or experimental_preserve_all_tensors:
            raise ValueError("kernsmith takes no delegates, and keeps no inner tensors")
        is_reference = getattr(experimental_op_resolver_type, "name", "") == "BUILTIN_REF"
        with _failing_with(ValueError):
            self._model = Model(
                bytes(model_content or b"") if model_path is None else os.path.abspath(model_path),
                requant="tflite" if is_reference else "fp32",
                threads=1 if num_threads is None else num_threads,
            )
        self._inputs, self._outputs = self._model.inputs, self._model.outputs
        self._infos = {info.index: info for info in (*self._outputs, *self._inputs)}
        self._shapes = {index: info.shape for index, info in self._infos.items()}
        self._values: dict[int, Array] = {}
        self._is_ready = False
        self._runners = {key: SignatureRunner(self._model, key) for key in self._model.signatures}

    def allocate_tensors(self) -> None:
        if self._is_ready:
            return
        with _failing_with(RuntimeError):
            self._model.resize(*(self._shapes[info.index] for info in self._inputs))
        for info in (*self._model.outputs, *self._model.inputs):
            if info.index not in self._values or self._values[info.index].shape != info.shape:
                self._values[info.index] = np.zeros(info.shape, info.dtype)
            self._shapes[info.index] = info.shape
        self._is_ready = True

    def resize_tensor_input(
        self, input_index: int, tensor_size: Sequence[int], strict: bool = False
    ) -> None:
        info, shape = self._info(input_index), tuple(map(int, tensor_size))
        if all(info is not given for given in self._inputs):
            raise ValueError(f"Tensor {input_index} is not an input")
        fixed = [axis for axis in range(len(info.shape)) if axis not in info.open_axes]
        if strict and (
            len(shape) != len(info.shape) or any(shape[a] != info.shape[a] for a in fixed)
        ):
            raise RuntimeError(f"With strict=True, only axes {info.open_axes} can be resized")
        self._is_ready &= shape == self._shapes[input_index]
        self._shapes[input_index] = shape

    def invoke(self) -> None:
        if not self._is_ready:
            raise RuntimeError("Invoke called on model that is not ready. Run allocate_tensors()")
        try:
            results = self._model.run(*[self._values[info.index] for info in self._inputs])
        except Error as error:
            raise RuntimeError(str(error)) from error
        for info, result in zip(self._outputs, results, strict=True):
            self._values[info.index], self._shapes[info.index] = result, result.shape

    def set_tensor(self, tensor_index: int, value: ArrayLike) -> None:
        array, target = np.asarray(value), self._value(tensor_index)
        _check_type(array, self._infos[tensor_index])
        if array.shape != target.shape:
            raise ValueError(
                f"Cannot set tensor: Dimension mismatch. Got {array.shape} but expected "
                f"{target.shape} for input {tensor_index}."
            )
        target[...] = array

    def get_tensor(self, tensor_index: int, subgraph_index: int = 0) -> Array:
        if subgraph_index != 0:
            raise ValueError("Only the tensors of subgraph 0 can be read; use a signature runner")
        return self._value(tensor_index).copy()

    def tensor(self, tensor_index: int) -> Callable[[], Array]:
        """A function that gives the tensor's own memory, which is valid until the next call."""
        return lambda: self._value(tensor_index)

    def get_input_details(self) -> list[Details]:
        return [_details(info, self._shapes[info.index], info.shape) for info in self._inputs]

    def get_output_details(self) -> list[Details]:
        return [_details(info, self._shapes[info.index], info.shape) for info in self._outputs]

    def get_tensor_details(self) -> list[Details]:
        """Those of the inputs and the outputs."""
        return [
            _details(info, self._shapes[i], info.shape) for i, info in sorted(self._infos.items())
        ]

    def get_signature_list(self) -> dict[str, dict[str, list[str]]]:
        return {
            key: {"inputs": sorted(signature.inputs), "outputs": sorted(signature.outputs)}
            for key, signature in self._model.signatures.items()
        }

    def get_signature_runner(self, signature_key: str | None = None) -> SignatureRunner:
        if signature_key is None and len(self._runners) == 1:
            (signature_key,) = self._runners
        if signature_key is None or signature_key not in self._runners:
            raise ValueError(
                f"Invalid signature_key {signature_key!r}; there are {list(self._runners)}"
            )
        return self._runners[signature_key]

    def reset_all_variables(self) -> None:
        self._model.reset()

    def _info(self, index: int) -> TensorInfo:
        if index not in self._infos:
            raise ValueError(
                f"Tensor {index} is not an input or an output; kernsmith fuses inner tensors away"
            )
        return self._infos[index]

    def _value(self, index: int) -> Array:
        self._info(index)
        if index not in self._values or self._values[index].shape != self._shapes[index]:
            raise ValueError("Tensor is unallocated. Try calling allocate_tensors() first")
        return self._values[index]
