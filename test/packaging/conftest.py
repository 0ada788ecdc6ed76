import os
import shutil
import tempfile

import numpy as np
import pytest

from .commands import run, set_up


@pytest.fixture(scope="session")
def expected():
    import kernsmith  # It is built after this file is read.

    (scores,) = kernsmith.Model("mobilenet_v2", max_isa="scalar").run(np.zeros((224, 224, 3), "i1"))
    return f"{scores.tobytes().hex()} 17 39\n"


@pytest.fixture(scope="session")
def repository(root, tmp_path_factory):
    """The working tree as a git repository of its own, uncommitted changes included."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-co", "--exclude-standard", "-z", cwd=root).split("\0"):
        if (root / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(root / name, folder / name)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    for command in (["init", "-qb", "main"], ["add", "-A"], [*identity, "commit", "-qm", "All"]):
        run("git", *command, cwd=folder)
    return folder


@pytest.fixture(scope="session")
def with_gcc(root):
    """Variables under which the CMake builds, each two folders below its source, compile once."""
    set_up(
        root,
        "need_cmake; need_libraries; need_debian ccache make g++ pkg-config libpthreadpool-dev",
    )
    return {
        "CC": "gcc",
        "CXX": "g++",
        "CMAKE_C_COMPILER_LAUNCHER": "ccache",
        "CMAKE_CXX_COMPILER_LAUNCHER": "ccache",
        "CCACHE_BASEDIR": tempfile.gettempdir(),
        "CMAKE_BUILD_PARALLEL_LEVEL": os.cpu_count(),
    }
