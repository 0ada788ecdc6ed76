"""What the Python tests share."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


def bazel_build(*arguments):
    subprocess.run([ROOT / "scripts/bazel", "build", "--show_result=0", *arguments], check=True)


def pytest_sessionstart():
    # Test modules import the package, so it must exist before they are collected.
    bazel_build("//python:package", "//:kernsmith")
    sys.path.insert(0, str(ROOT / "bazel-bin/python/site"))


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def build():
    return bazel_build


@pytest.fixture(scope="session")
def data():
    """The folder of trained models and photos."""
    if folder := os.environ.get("KERNSMITH_TEST_DATA"):
        return Path(folder)
    stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
    return stop("no test data: KERNSMITH_TEST_DATA names no folder")


class Cli:
    def __init__(self, *command):
        self.command = command

    def call(self, *arguments, **options):
        command = [*self.command, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, **options)

    def __call__(self, *arguments, **options):
        """The output of a call that must succeed."""
        result = self.call(*arguments, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def refusal(self, *arguments, status=1, **options):
        """The one line with which a call must be refused."""
        result = self.call(*arguments, **options)
        assert (result.returncode, result.stdout) == (status, ""), result.stderr
        assert result.stderr.count("\n") == 1
        return result.stderr

    def under(self, *emulator):
        return Cli(*emulator, *self.command)


@pytest.fixture(scope="session")
def cli():
    return Cli(ROOT / "bazel-bin/kernsmith")
