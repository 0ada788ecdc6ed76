"""Runs clang-format over generated C++."""

import hashlib
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.gen.output import write_atomically

CLANG_FORMAT = "clang-format-22"


def format_files(files: dict[str, str], root: Path, cache: Path) -> dict[str, str]:
    """Formatting is most of a run's time, so its results are kept in `cache` by their input."""
    style = root / ".clang-format"
    salt = CLANG_FORMAT.encode() + style.read_bytes()

    def format_one(path: str) -> str:
        text = files[path]
        if not path.endswith((".cc", ".h")):
            return text
        # The file's name decides which of its includes comes first.
        entry = cache / hashlib.sha256(salt + path.encode() + text.encode()).hexdigest()
        if not entry.exists():
            command = [CLANG_FORMAT, f"--style=file:{style}", f"--assume-filename={path}"]
            result = subprocess.run(
                command, input=text, stdout=subprocess.PIPE, encoding="utf-8", check=True
            )
            write_atomically(entry, result.stdout)
        return entry.read_text(encoding="utf-8")

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return dict(zip(files, pool.map(format_one, files), strict=True))
