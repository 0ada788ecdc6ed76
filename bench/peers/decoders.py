"""One language model's prefill and decoding, driven at its best through each of three libraries."""

import ctypes
import importlib
import tempfile
from abc import ABC, abstractmethod
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.compiled_model import CompiledModel
from ai_edge_litert.options import CpuOptions, Options

from tools.tflite_builder import Array

DECODED = 32  # Tokens after the prompt.
_MASKED = -0.7 * np.finfo(np.float32).max


class Script:
    """The calls that every side makes: one prefill, then a token at a time."""

    def __init__(self, model: Any) -> None:
        self.prefill = next(name for name in model.signatures if name.startswith("prefill"))
        inputs = model.signatures[self.prefill].inputs
        _, _, self.prompt, self.capacity = inputs["mask"].shape
        self.caches = {name: info for name, info in inputs.items() if name.startswith("kv_cache")}
        self.logits = model.signatures["decode"].outputs["logits"]
        self.tokens = np.random.default_rng(1).integers(
            0, self.logits.shape[-1], self.prompt + DECODED, np.int32
        )
        self.steps = {}
        for positions in np.split(
            np.arange(len(self.tokens), dtype=np.int32), range(self.prompt, len(self.tokens))
        ):
            mask = (np.arange(self.capacity) <= positions[:, None])[None, None]
            if inputs["mask"].dtype != bool:
                mask = np.where(mask, 0, _MASKED).astype(np.float32)
            self.steps[int(positions[0])] = {
                "tokens": self.tokens[None, positions],
                "input_pos": positions,
                "mask": mask,
            }

    def signature(self, position: int) -> str:
        return self.prefill if position == 0 else "decode"


class Decoder(ABC):
    def __init__(self, script: Script) -> None:
        self.script = script

    @abstractmethod
    def step(self, position: int) -> None:
        """The whole prompt at position 0, and otherwise one token."""

    def prefill(self) -> None:
        self.step(0)

    def decode(self) -> None:
        for position in range(self.script.prompt, len(self.script.tokens)):
            self.step(position)


class Kernsmith(Decoder):
    def __init__(self, script: Script, model: Any) -> None:
        super().__init__(script)
        self.model = model
        self.cache = {
            name: np.zeros(info.shape, info.dtype) for name, info in script.caches.items()
        }
        self.logits: Array = np.zeros(script.logits.shape, np.float32)

    def step(self, position: int) -> None:
        out = self.cache | ({"logits": self.logits} if position else {})
        self.model.call(
            self.script.signature(position), self.script.steps[position] | self.cache, out=out
        )


class LiteRt(Decoder):
    """Each cache's buffer is both an input and an output, so none is copied."""

    def __init__(self, script: Script, path: Path, threads: int) -> None:
        super().__init__(script)
        options = Options(cpu_options=CpuOptions(num_threads=threads))
        self.model = CompiledModel.from_file(str(path), options=options)
        make_input = self.model.create_input_buffer_by_name
        cache = {name: make_input("decode", name) for name in script.caches}
        for name, info in script.caches.items():
            cache[name].write(np.zeros(info.shape, info.dtype))
        self.inputs, self.outputs = {}, {}
        for key in (script.prefill, "decode"):
            self.inputs[key] = cache | {name: make_input(key, name) for name in script.steps[0]}
            self.outputs[key] = {
                name: cache[name]
                if name in cache
                else self.model.create_output_buffer_by_name(key, name)
                for name in self.model.get_signature_list()[key]["outputs"]
            }

    def step(self, position: int) -> None:
        key = self.script.signature(position)
        for name, values in self.script.steps[position].items():
            self.inputs[key][name].write(values)
        self.model.run_by_name(key, self.inputs[key], self.outputs[key])

    @property
    def logits(self) -> Array:
        return np.asarray(
            self.outputs["decode"]["logits"].read(self.script.logits.shape[-1], np.float32)
        )


class LlamaCpp(Decoder):
    """Quantizes a float16 GGUF file of the same model to `weights`, such as "Q4_0"."""

    def __init__(self, script: Script, path: Path, weights: str, threads: int) -> None:
        super().__init__(script)
        self.library = library = importlib.import_module("llama_cpp")
        importlib.import_module("llama_cpp._logger").set_verbose(False)
        library.llama_backend_init()
        settings = library.llama_model_quantize_default_params()
        settings.ftype = getattr(library, f"LLAMA_FTYPE_MOSTLY_{weights}")
        settings.pure = True  # Every matrix, as in the .tflite file.
        with tempfile.TemporaryDirectory() as folder:
            file = bytes(Path(folder, "model.gguf"))
            if library.llama_model_quantize(bytes(path), file, ctypes.byref(settings)) != 0:
                raise RuntimeError(f"llama.cpp cannot quantize {path}")
            model = library.llama_model_load_from_file(file, library.llama_model_default_params())
        limits = library.llama_context_default_params()
        limits.n_ctx = script.capacity
        limits.n_threads = limits.n_threads_batch = threads
        self.context = library.llama_init_from_model(model, limits)
        # It configures AMX once for each thread, and the other sides would undo that.
        self.thread = ThreadPoolExecutor(1)

    def prefill(self) -> None:
        self.thread.submit(super().prefill).result()

    def decode(self) -> None:
        self.thread.submit(super().decode).result()

    def step(self, position: int) -> None:
        library = self.library
        if position in (0, self.script.prompt):
            library.llama_memory_seq_rm(library.llama_get_memory(self.context), 0, position, -1)
        tokens = self.script.steps[position]["tokens"]
        batch = library.llama_batch_get_one(np.ctypeslib.as_ctypes(tokens[0]), tokens.size)
        if library.llama_decode(self.context, batch) != 0:
            raise RuntimeError("llama.cpp cannot decode")
        library.llama_synchronize(self.context)
