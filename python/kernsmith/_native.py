"""What the extension expects and raises: types, options and errors."""

import errno
import operator
import os
from typing import Any, Literal, NoReturn, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Requant = Literal["fp32", "rndnu", "tflite"]
# The requantization mode, the ISA cap, the kernel and the threads.
Options = tuple[int, bytes, bytes, int]

_MODES = get_args(Requant)

# In the order of the C++ DataType.
DTYPES = [np.dtype(code) for code in ("f4", "f2", "i1", "u1", "i2", "i4", "i8", "?", "c8", "u4")]


class Error(Exception):
    """Any refusal. Each is also a ValueError, a MemoryError or an OSError."""


class ArgumentError(Error, ValueError):
    pass


class OutOfMemoryError(Error, MemoryError):
    pass


class FileError(Error, OSError):
    pass


class MissingFileError(FileError, FileNotFoundError):
    pass


class ForbiddenFileError(FileError, PermissionError):
    pass


class FolderError(FileError, IsADirectoryError):
    pass


def check_readable(path: str | os.PathLike[str]) -> None:
    """Raises what `open` would, as an Error too. It never waits for a pipe."""
    errors = {errno.ENOENT: MissingFileError, errno.EACCES: ForbiddenFileError}
    try:
        os.close(os.open(path, os.O_RDONLY | os.O_NONBLOCK))
    except OSError as cause:
        raise errors.get(cause.errno or 0, FileError)(
            cause.errno, cause.strerror, os.fspath(path)
        ) from None
    if os.path.isdir(path):
        raise FolderError(errno.EISDIR, os.strerror(errno.EISDIR), os.fspath(path))


def fail(status: int, message: bytes) -> NoReturn:
    error = {3: OutOfMemoryError, 4: FileError}.get(status, ArgumentError)
    raise error(message.decode(errors="replace"))


def in_range(name: str, value: int, low: int, high: int) -> int:
    """The extension would raise a TypeError that names nothing."""
    if not low <= operator.index(value) <= high:
        raise ArgumentError(f"{name} is {value}; it must be from {low} to {high}")
    return int(value)


def c_string(text: str | os.PathLike[str] | None) -> bytes:
    if text is None:
        return b""
    if b"\0" in (encoded := os.fsencode(text)):
        raise ArgumentError(f"{text!r} holds a null character")
    return encoded


def make_options(
    requant: Requant, threads: int, max_isa: str | None, kernel: str | None
) -> Options:
    if requant not in _MODES:
        raise ArgumentError(f"unknown requant {requant!r}; use {', '.join(_MODES)}")
    threads = in_range("threads", threads, 1, 256)
    return _MODES.index(requant), c_string(max_isa), c_string(kernel), threads


def dense(values: ArrayLike) -> Array:
    """The array itself if C can read it as it is, otherwise a copy that C can read."""
    array = np.asarray(values)
    if array.flags.c_contiguous and array.flags.aligned and array.dtype.isnative:
        return array
    return array.astype(array.dtype.newbyteorder("="), order="C")
