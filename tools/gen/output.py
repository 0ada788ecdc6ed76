"""Brings the files on disk into line with the generated text."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

# Whatever else is found in these folders is an orphan.
GENERATED_FOLDERS = ("src/generated", "test/generated", "bench/generated")

# The same as //:generator_inputs.
INPUTS = (
    ("specs", "**/*.yaml"),
    ("templates", "**/*.j2"),
    ("templates", "**/*.s"),
    ("tools/gen", "**/*.py"),
)
FINGERPRINT = "src/generated/inputs.sha256"


def fingerprint(root: Path) -> str:
    """What the files were generated from, by which Bazel tells that they are stale."""
    paths = [path for folder, pattern in INPUTS for path in (root / folder).glob(pattern)]
    names = [path.relative_to(root).as_posix() for path in paths if not path.name.startswith(".")]
    script = Path(__file__).with_name("fingerprint.sh")
    return subprocess.check_output([script, *names], cwd=root, encoding="utf-8")


@dataclass(frozen=True)
class Changes:
    stale: list[str]
    orphans: list[str]


def find_changes(files: dict[str, str], root: Path) -> Changes:
    def is_current(path: str) -> bool:
        return (root / path).is_file() and (root / path).read_bytes() == files[path].encode()

    present = (
        path.relative_to(root).as_posix()
        for folder in GENERATED_FOLDERS
        for path in (root / folder).rglob("*")
        if path.is_file()
    )
    return Changes(
        stale=sorted(path for path in files if not is_current(path)),
        orphans=sorted(path for path in present if path not in files),
    )


def write_atomically(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{path.name}.{os.getpid()}")
    temporary.write_bytes(text.encode())
    temporary.replace(path)


def apply_changes(changes: Changes, files: dict[str, str], root: Path) -> None:
    for path in changes.stale:
        write_atomically(root / path, files[path])
    for path in changes.orphans:
        (root / path).unlink()
        if not any((root / path).parent.iterdir()):
            (root / path).parent.rmdir()
