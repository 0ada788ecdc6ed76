"""What the scripts do on a system other than Debian 12."""

import os
import subprocess


def set_up(root, tmp_path, commands):
    variables = os.environ | {"KERNSMITH_OS_RELEASE": os.devnull, "KERNSMITH_PREFIX": str(tmp_path)}
    command = ["bash", "-c", f'source "$0"; {commands}', root / "scripts/lib/setup.sh"]
    return subprocess.run(command, env=variables, capture_output=True, text=True)


def test_they_say_what_to_get(root, tmp_path):
    result = set_up(root, tmp_path, "need_libraries")
    assert result.returncode == 1 and "install FlatBuffers, which has" in result.stderr


def test_they_use_the_compiler_that_is_there(root, tmp_path):
    for name in ("clang", "ld.lld", "llvm-ar"):
        (tmp_path / name).write_text("#!/bin/sh\necho 18.1.3\n")
        (tmp_path / name).chmod(0o755)
    found = set_up(root, tmp_path, f"KERNSMITH_CLANG={tmp_path}/clang; need_clang; echo $LLVM_BIN")
    assert (found.stdout, found.stderr) == (f"{tmp_path}\n", "")
