"""One binary for each architecture, on older CPUs and in the other targets' emulators."""

import json

import numpy as np
import pytest

MODEL = "models/mobilenet_v2_1.0_224_int8"


def expect_exact_mobilenet(cli, data, folder):
    case = data / MODEL / "photo"
    model = data / MODEL / "model.tflite"
    cli("run", model, case / "input0.npy", "--requant", "tflite", "--output-dir", folder)
    np.testing.assert_array_equal(np.load(folder / "output0.npy"), np.load(case / "output0.npy"))


def gemm_isa(cli):
    return next(line for line in cli("info").splitlines() if "qs8_gemm" in line).split("_")[5]


@pytest.fixture(scope="module")
def aarch64(build, root, cli):
    build("--config=aarch64", "//:kernsmith")
    return type(cli)(root / "bazel-aarch64-bin/kernsmith")


@pytest.mark.parametrize(
    ("cpu", "isa"),
    [("qemu64", "sse2"), ("Nehalem", "sse41"), ("SandyBridge", "sse41"), ("Haswell", "avx2")],
)
def test_an_older_x86(cli, aarch64, data, tmp_path, cpu, isa):
    emulated = cli.under("qemu-x86_64", "-cpu", cpu)  # Building for Arm has installed qemu.
    assert gemm_isa(emulated) == isa
    expect_exact_mobilenet(emulated, data, tmp_path)


@pytest.mark.parametrize(("cpu", "isa"), [("cortex-a53", "neon"), ("cortex-a76", "neondot")])
def test_an_older_aarch64(aarch64, data, tmp_path, cpu, isa):
    emulated = aarch64.under("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-cpu", cpu)
    assert gemm_isa(emulated) == isa
    expect_exact_mobilenet(emulated, data, tmp_path)


def test_detection_needs_neither_sys_nor_proc(cli, aarch64, tmp_path):
    # qemu looks for each file under this root first, so these hide the real ones.
    for name in (
        "proc/cpuinfo",
        *(f"sys/devices/system/cpu/{n}" for n in ("possible", "present", "kernel_max")),
    ):
        (tmp_path / name).mkdir(parents=True)
    assert gemm_isa(cli.under("qemu-x86_64", "-L", tmp_path, "-cpu", "Haswell")) == "avx2"
    (tmp_path / "lib").symlink_to("/usr/aarch64-linux-gnu/lib")
    assert (
        gemm_isa(aarch64.under("qemu-aarch64", "-L", tmp_path, "-cpu", "cortex-a76")) == "neondot"
    )


@pytest.mark.parametrize("config", ["armv7", "wasm", "windows"])
def test_bazel_runs_the_cli_in_the_targets_emulator(cli, root, data, tmp_path, config):
    emulated = type(cli)(root / "scripts/bazel", "run", f"--config={config}", "//:kernsmith", "--")
    expect_exact_mobilenet(emulated, data, tmp_path)
    if config == "wasm":
        listed = json.loads(emulated("kernels", "--json"))
        kernel = next(
            k["name"] for k in listed if k["name"].startswith("qs8_dwconv_9p8c_fp32_wasmsimd")
        )
        assert kernel in emulated(
            "bench", "mobilenet_v2", "--kernel", kernel, "--per-layer", "--seconds", 0
        )
