"""Finding kernels, and having Bazel build them."""

import csv
import platform
import shutil
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from os import environ
from pathlib import Path

from tools.gen.document import suggest

ROOT = Path(__file__).resolve().parents[2]
HOST = platform.machine()

# Bazel's config for each architecture, and the name in the links that it makes.
CONFIGS = {
    "x86_64": ("", ""),
    "aarch64": ("aarch64", "aarch64"),
    "armv7": ("armv7", "armv7"),
    "riscv64": ("riscv64", "riscv64"),
    "wasm32": ("wasm-relaxed", "wasm"),
}


class RefusedError(Exception):
    """What the user should be told, in one line."""


@dataclass(frozen=True)
class Kernel:
    name: str
    family: str
    isa: str
    archs: list[str]
    spill_free: list[str]  # The architectures on which its inner loops must not spill.
    shipped: bool

    @property
    def library(self) -> str:
        return f"{self.isa}_{self.family}" + ("" if self.shipped else "_experimental")


def all_kernels() -> list[Kernel]:
    with (ROOT / "src/generated/kernels.tsv").open(newline="") as file:
        return [
            Kernel(
                row["name"],
                row["family"],
                row["isa"],
                row["architectures"].split(","),
                row["spill_free"].split(","),
                row["shipped"] == "true",
            )
            for row in csv.DictReader(file, delimiter="\t")
        ]


def find_kernel(name: str) -> Kernel:
    kernels = {kernel.name: kernel for kernel in all_kernels()}
    if name not in kernels:
        hint = suggest(name, kernels)
        raise RefusedError(f"no kernel is called {name!r}" + (f"; {hint}" if "?" in hint else ""))
    return kernels[name]


def build(labels: Iterable[str], arch: str = HOST) -> Path:
    """Returns the folder of the outputs. It fails if the generated code is stale."""
    config, link = ("", "") if arch == HOST else CONFIGS[arch]
    if arch != HOST and not config:
        raise RefusedError(f"{arch} can be built only on such a machine")
    command = [str(ROOT / "scripts/bazel"), "build", "--show_result=0", "--ui_event_filters=-info"]
    command += ["--noshow_progress", "//test/harness:generated_code_is_current", *labels]
    if subprocess.call(command + ([f"--config={config}"] if config else [])) != 0:
        raise RefusedError("the build failed")
    return ROOT / (f"bazel-{link}-bin" if link else "bazel-bin")


def llvm_tool(name: str) -> Path:
    """The one beside the compiler."""
    clang = shutil.which(environ.get("KERNSMITH_CLANG", "clang-22"))
    if clang is None:
        raise RefusedError("there is no clang; run this through scripts/judge")
    return Path(clang).resolve().with_name(name)
