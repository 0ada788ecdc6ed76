"""The Python package: from a URL, editable, and as wheels."""

import json
import sys
import zipfile

import pytest

from .commands import run, set_up

CONSUMER = """
import kernsmith, numpy as np
scores, = kernsmith.Model("mobilenet_v2").run(np.zeros((224, 224, 3), "int8"))
product = kernsmith.matmul(np.float32([[1, 2], [3, 4]]), np.float32([5, 6]))
print(scores.tobytes().hex(), *product.astype(int))
"""


def install(python, folder, *what, **variables):
    """Returns the folder of a new environment's programs."""
    run(python, "-m", "venv", folder / "venv")
    run(folder / "venv/bin/pip", "install", "-q", *what, **variables)
    return folder / "venv/bin"


def check_installed(tools, root, expected, folder):
    packages = json.loads(run(tools / "pip", "list", "--format=json"))
    assert {package["name"] for package in packages} - {"pip", "setuptools"} == {
        "kernsmith",
        "numpy",
    }
    assert run(tools / "python", "-c", CONSUMER, cwd=folder) == expected
    assert "median" in run(tools / "kernsmith", "bench", "mobilenet_v2", "--seconds", 0)
    example = run(tools / "python", root / "examples/run_model.py", "mobilenet_v2", cwd=folder)
    assert example.startswith("probabilities: int8 (1, 1001)")
    load = "ctypes.CDLL(kernsmith.litert_delegate()).tflite_plugin_create_delegate"
    run(tools / "python", "-c", f"import ctypes, kernsmith; {load}", cwd=folder)


def test_pip_from_a_git_url(root, repository, with_gcc, expected, tmp_path):
    tools = install(sys.executable, tmp_path, f"git+{repository.as_uri()}", **with_gcc)
    check_installed(tools, root, expected, tmp_path)


def test_an_editable_install(root, repository, with_gcc, expected, tmp_path):
    tools = install(sys.executable, tmp_path, "-e", repository, **with_gcc)
    check_installed(tools, root, expected, tmp_path)
    source = run(
        tools / "python", "-c", "import kernsmith; print(kernsmith.__file__)", cwd=tmp_path
    )
    assert source.startswith(str(repository))


@pytest.fixture(scope="module")
def wheels(repository, tmp_path_factory):
    """The oldest Python, and the first whose wheel serves all later ones."""
    folder = tmp_path_factory.mktemp("wheels")
    # These take longest to compile, and other steps have built them with this compiler.
    slow = "-DKERNSMITH_WITHOUT_ISAS=xop;avxvnni;avx512skx;avx512vnni;avx512vbmi;amx"
    run(repository / "scripts/wheels", folder, KERNSMITH_WHEEL_PYTHONS="3.10 3.12", CMAKE_ARGS=slow)
    return folder


@pytest.mark.parametrize(("version", "tags"), [("3.10", "cp310-cp310"), ("3.12", "cp312-abi3")])
def test_a_wheel(root, wheels, expected, tmp_path, version, tags):
    (wheel,) = wheels.glob(f"*-{tags}-manylinux_2_28_x86_64.whl")
    python = set_up(root, 'echo "$KERNSMITH_CACHE"').strip() + f"/python{version}/bin/python"
    check_installed(install(python, tmp_path, wheel), root, expected, tmp_path)
    (package,) = tmp_path.glob("venv/lib/*/site-packages/kernsmith")
    assert (package / "py.typed").exists() and (package / "_engine.pyi").exists()
    for name in ("args", "flatbuffers", "json", "libexif", "libstdc++", "nanobind", "stb"):
        assert "Copyright" in (package / f"notices/{name}.txt").read_text()


def test_the_aarch64_wheel_runs_under_qemu(cli, wheels, data, tmp_path):
    (wheel,) = wheels.glob("*-abi3-manylinux_2_28_aarch64.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path)
    (program,) = tmp_path.glob("*.data/scripts/kernsmith")
    program.chmod(0o755)
    emulated = type(cli)("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", program)
    call = [
        "run",
        data / "models/mobilenet_v2_1.0_224_int8/model.tflite",
        data / "images/chelsea.png",
    ]
    assert emulated(*call, "--json") == cli(*call, "--json")
