"""The archive, which is the CMake build installed; and the source inside other builds."""

import os
import re
import shlex
import shutil
import tarfile

import pytest

from .commands import run, set_up


@pytest.fixture(scope="module")
def prefix(repository, with_gcc, tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    with tarfile.open(run(repository / "scripts/package", folder, **with_gcc).strip()) as archive:
        archive.extractall(folder / "any folder", filter="tar")
    (unpacked,) = (folder / "any folder").iterdir()
    return unpacked


@pytest.mark.parametrize("target", ["kernsmith::kernsmith", "kernsmith::static"])
def test_cmake(root, prefix, expected, tmp_path, target):
    shutil.copy(root / "test/packaging/consumer.cc", tmp_path)
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.16)\nproject(consumer CXX)\n"
        "find_package(kernsmith 0.1 REQUIRED)\nadd_executable(consumer consumer.cc)\n"
        f"target_link_libraries(consumer {target})\n"
    )
    run("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    run("cmake", "--build", "build", cwd=tmp_path)
    assert run(tmp_path / "build/consumer") == expected


def test_cmake_takes_the_source_into_another_project(
    root, repository, with_gcc, expected, tmp_path
):
    shutil.copy(root / "test/packaging/consumer.cc", tmp_path)
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.18)\nproject(consumer CXX)\ninclude(FetchContent)\n"
        f'FetchContent_Declare(kernsmith SOURCE_DIR "{repository}")\n'
        "FetchContent_MakeAvailable(kernsmith)\nadd_executable(consumer consumer.cc)\n"
        "target_link_libraries(consumer kernsmith::kernsmith)\n"
    )
    build = repository / "build/consumer"
    run("cmake", "-S", tmp_path, "-B", build, "-GNinja", "-DCMAKE_BUILD_TYPE=Release", **with_gcc)
    run("cmake", "--build", build, **with_gcc)
    assert run(build / "consumer") == expected


@pytest.fixture(scope="module")
def examples(prefix, tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    sources = prefix / "share/doc/kernsmith/examples"
    run("cmake", "-S", sources, "-B", folder, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", folder, "-j2")
    return folder


def test_the_examples(examples):
    assert run(examples / "build_network") == "5 by 5: 0.25\n9 by 9: 0.125\n"
    assert run(examples / "matmul") == "14 253\n253 32513\n"
    assert run(examples / "own_loop").startswith("0 3 5\n4 6 6\n")
    assert run(examples / "own_runtime", examples / "weights").startswith("192 ... 192 by lowbit_")
    assert "same bytes" in run(examples / "with_pthreadpool")


def test_the_example_that_classifies(examples, data):
    model = data / "models/mobilenet_v2_1.0_224_int8/model.tflite"
    assert run(examples / "classify", model, data / "images/chelsea.png") == "class 286\n"


def test_a_static_user_of_one_family_links_no_other(root, prefix, tmp_path):
    query = ["pkg-config", "--static", "--cflags", "--libs", "kernsmith"]
    flags = shlex.split(run(*query, PKG_CONFIG_PATH=prefix / "lib/pkgconfig"))
    run("gcc", "-static", root / "examples/matmul.c", *flags, "-o", tmp_path / "matmul")
    assert run(tmp_path / "matmul").startswith("14 253")
    kernels = re.findall(r" T kernsmith::kernels::(\w+)", run("nm", "-C", tmp_path / "matmul"))
    assert kernels and all("_matmul_" in name or "_gemm_pack_" in name for name in kernels)


def test_the_shared_library_is_private(root, prefix):
    library = prefix / "lib/libkernsmith.so"
    headers = "".join(path.read_text() for path in (prefix / "include/kernsmith").iterdir())
    public = set(re.findall(r"KERNSMITH_API (\w+) \{", headers))
    public |= set(re.findall(r"KERNSMITH_API [^;{(]*?(\w+)\(", headers))
    symbols = run("nm", "-DC", "--defined-only", "--format=just-symbols", library).splitlines()
    exported = {re.search(r"(?:kernsmith::)(\w+)|^(\w+)$", symbol) for symbol in symbols}
    assert {match[1] or match[2] for match in exported} == public - {"__attribute__"}

    contents = library.read_bytes()
    for name, *_, shipped in map(str.split, (root / "src/generated/kernels.tsv").open()):
        assert shipped == "true" or name == "name" or f"{name}\0".encode() not in contents


def test_the_static_library_defines_no_other_librarys_symbols(prefix):
    """A program may link its own version of any library that ours uses."""
    listing = run(
        "nm", "-gC", "--defined-only", "--format=just-symbols", prefix / "lib/libkernsmith.a"
    )
    foreign = r"\b(flatbuffers|flexbuffers|reflection|nlohmann|tflite)::"
    assert "kernsmith::Model::Load" in listing
    assert re.findall(f"(?<!kernsmith::){foreign}", listing) == []


@pytest.mark.parametrize(("versions", "found"), [("0.0...<99", True), ("0.0...<0.1", False)])
def test_cmake_heeds_a_range_of_versions(prefix, tmp_path, versions, found):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.19)\nproject(consumer CXX)\n"
        f'find_package(kernsmith {versions} QUIET)\nmessage(STATUS "found=${{kernsmith_FOUND}}")\n'
    )
    assert f"found={found:d}" in run(
        "cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path
    )


def test_the_archive_has_the_notices_of_what_it_embeds(prefix):
    assert "Apache" in (prefix / "share/doc/kernsmith/notices/flatbuffers.txt").read_text()


def test_only_the_language_runtimes_are_needed(prefix):
    assert run(prefix / "bin/kernsmith", "--version").split()[1] in prefix.name
    for binary in ("bin/kernsmith", "lib/libkernsmith.so"):
        needed = re.findall(r"NEEDED.*\[(.*?)\.so", run("readelf", "-d", prefix / binary))
        assert set(needed) <= {"libc", "libm", "libstdc++", "libgcc_s", "ld-linux-x86-64"}


@pytest.mark.parametrize("compiler", ["gcc", "clang-22"])
def test_each_header_compiles_cleanly_by_itself(prefix, compiler):
    flags = [compiler, "-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    flags += ["-I", prefix / "include"]
    for header in (prefix / "include/kernsmith").iterdir():
        run(*flags, "-std=c++20", "-xc++", "-include", header, os.devnull)
    run(*flags, "-std=c99", "-xc", "-include", "kernsmith/c_api.h", os.devnull)


def test_another_bazel_workspace_with_its_own_toolchain(root, repository, expected, tmp_path):
    shutil.copytree(root / "test/packaging/workspace", tmp_path, dirs_exist_ok=True)
    for path in list(tmp_path.glob("*.in")):
        text = path.read_text().replace("@REPOSITORY@", repository.as_uri())
        path.with_suffix("").write_text(text)
    shutil.copy(root / "test/packaging/consumer.cc", tmp_path)
    shutil.copytree(root / "third_party/stubs", tmp_path / "stubs")
    bazel = f'need_bazel; cd {shlex.quote(str(tmp_path))}; "${{BAZEL[@]}}"'
    try:
        assert set_up(root, f"{bazel} run //:consumer") == expected
    finally:
        set_up(root, f"{bazel} clean --expunge")
