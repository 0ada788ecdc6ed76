"""The steps of scripts/test."""

import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tools.ci.coverage import NOT_UNDER_ASAN
from tools.ci.results import Results, from_bazel_events, from_junit


def _run(command: list[str], read_report: Callable[[Path], Results] | None = None) -> Results:
    """REPORT in the command stands for the file that `read_report` reads."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report")
        status = subprocess.call([word.replace("REPORT", str(report)) for word in command])
        results = read_report(report) if read_report and report.exists() else Results()
    if status != 0 and not results.failed:
        results.failed.append(" ".join(command))
    elif status == 0 and read_report is None:
        results.passed.append(" ".join(command))
    return results


def _bazel_test(*arguments: str) -> Results:
    # A cached result may come from another CPU, or from other test data.
    flags = ["--keep_going", "--cache_test_results=no", "--build_event_json_file=REPORT"]
    quiet = ["--test_summary=terse", "--show_result=0", "--show_progress_rate_limit=30"]
    return _run(["scripts/bazel", "test", *flags, *quiet, *arguments], from_bazel_events)


def _pytest(*arguments: str) -> Results:
    return _run(["pytest", "-q", "--junitxml=REPORT", *arguments], from_junit)


def _under_qemu() -> Results:
    """Reruns the native kernel tests in qemu, if that has ISAs which this CPU lacks."""
    if " avx2" in Path("/proc/cpuinfo").read_text():
        return Results()
    return _bazel_test("--run_under=qemu-x86_64 -cpu max", "//test/generated:all")


def _at_vector_width(bits: int) -> Results:
    width = f"--test_env=KERNSMITH_VECTOR_BITS={bits}"
    return _bazel_test("--config=riscv64", width, "//test/generated:rvv")


_KERNELS = "//test/generated:all"
_MODELS = ["//test/api:all", "//test/configs:all", "//test/models:all"]
_UP_TO_AVX2 = [f"--//:without_isas={','.join(NOT_UNDER_ASAN)}", "--//:experimental_kernels=false"]
_SPILLS = "test/judge/test_other_architectures.py"
_NEED_OTHER_TOOLS = [_SPILLS, "test/packaging", "test/targets"]

QUICK: dict[str, Callable[[], Results]] = {
    "generated": partial(_run, ["scripts/generate", "--check"]),
    "lint": partial(_run, ["scripts/lint", "--no-tidy"]),
    "native": partial(_bazel_test, "//..."),
    "python": partial(_pytest, *(f"--ignore={folder}" for folder in _NEED_OTHER_TOOLS)),
}

ALL: dict[str, Callable[[], Results]] = QUICK | {
    "tidy": partial(_run, ["scripts/lint", "--only-tidy"]),
    # Kernels differ by target. The code above them does not, so the models stand for it, but for
    # WebAssembly, where it meets 32-bit sizes, and the sanitizers.
    "aarch64": partial(_bazel_test, "--config=aarch64", _KERNELS, *_MODELS),
    "armv7": partial(_bazel_test, "--config=armv7", _KERNELS, *_MODELS),
    "riscv64": partial(_bazel_test, "--config=riscv64", _KERNELS, *_MODELS),
    **{f"rvv{bits}": partial(_at_vector_width, bits) for bits in (256, 512)},
    "spills": partial(_pytest, _SPILLS),
    # This build has all that the plain one has.
    "wasm": partial(_bazel_test, "--config=wasm-relaxed", "//test/..."),
    "windows": partial(_bazel_test, "--config=windows", _KERNELS, *_MODELS),
    # The packaging step builds the rest of the library with GCC.
    "gcc": partial(_bazel_test, "--config=gcc", "//test/build:all", _KERNELS),
    "asan": partial(_bazel_test, "--config=asan", *_UP_TO_AVX2, "--build_tests_only", "//test/..."),
    "tsan": partial(_bazel_test, "--config=tsan", "//test/api:threads_test"),
    "qemu": _under_qemu,
    "targets": partial(_pytest, "test/targets"),
    "packaging": partial(_pytest, "test/packaging"),
}

# Each is one more build of the whole library, for which --all has no time on two cores.
ONLY_BY_NAME = ("windows", "targets")
