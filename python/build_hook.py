"""Builds the native parts of the wheel."""

import importlib.metadata
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class NativeParts(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        environment = os.environ | {"KERNSMITH_PYTHON": sys.executable}
        command = [str(root / "scripts/lib/build_release.sh"), "--for-wheel"]
        if subprocess.call(command, env=environment) != 0:
            raise SystemExit("kernsmith: the native build failed; the lines above say why")
        built = root / "bazel-release-bin"
        build_data["force_include"][str(built / "libkernsmith.so")] = "kernsmith/libkernsmith.so.0"
        build_data["force_include"][str(built / "python/_engine.so")] = "kernsmith/_engine.so"
        delegate = built / "src/tflite/delegate/libkernsmith_litert.so"
        build_data["force_include"][str(delegate)] = f"kernsmith/{delegate.name}"
        build_data["shared_scripts"][str(built / "kernsmith.stripped")] = "kernsmith"
        build_data["force_include"][self._collect_notices()] = "kernsmith/notices"
        build_data["infer_tag"] = True
        build_data["pure_python"] = False

    def _collect_notices(self) -> str:
        self._notices = tempfile.TemporaryDirectory()  # It must last until the wheel is written.
        folder = self._notices.name
        subprocess.check_call([Path(self.root, "scripts/lib/collect_notices.sh"), folder])
        licence = importlib.metadata.distribution("nanobind").read_text("licenses/LICENSE")
        Path(folder, "nanobind.txt").write_text(str(licence))
        return folder
