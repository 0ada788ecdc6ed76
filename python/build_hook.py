"""Builds the native parts of the wheel."""

import subprocess
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class NativeParts(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        if subprocess.call([root / "scripts/lib/build_release.sh", "--then-stop"]) != 0:
            raise SystemExit("kernsmith: the native build failed; the lines above say why")
        built = root / "bazel-release-bin"
        build_data["force_include"][str(built / "libkernsmith.so")] = "kernsmith/libkernsmith.so"
        build_data["shared_scripts"][str(built / "kernsmith.stripped")] = "kernsmith"
        # The library does not use Python's C API, so one wheel serves every Python.
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_")
        build_data["pure_python"] = False
