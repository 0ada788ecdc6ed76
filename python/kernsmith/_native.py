"""The C API of kernsmith/c_api.h, through ctypes, which releases the GIL during each call."""

import ctypes
import errno
import operator
import os
from ctypes import POINTER, c_char_p, c_float, c_int, c_int32, c_size_t, c_uint8, c_uint32, c_void_p
from pathlib import Path
from typing import Any, Literal, NoReturn, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Requant = Literal["fp32", "rndnu", "tflite"]

# In the order of the C constants.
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


def _fields(**types: Any) -> list[tuple[str, Any]]:
    return list(types.items())


class Format(ctypes.Structure):
    _fields_ = _fields(type=c_int, scale=c_float, zero_point=c_int32)


class Shape(ctypes.Structure):
    _fields_ = _fields(rank=c_size_t, sizes=POINTER(c_size_t))

    def to_tuple(self) -> tuple[int, ...]:
        return tuple(self.sizes[axis] for axis in range(self.rank))


class Options(ctypes.Structure):
    _fields_ = _fields(requantization=c_int, max_isa=c_char_p, kernel=c_char_p, threads=c_size_t)


class MatMulParams(ctypes.Structure):
    _fields_ = _fields(
        type=c_int,
        layout=c_int,
        m=c_size_t,
        n=c_size_t,
        k=c_size_t,
        transpose_a=c_int,
        transpose_b=c_int,
        a_stride=c_size_t,
        b_stride=c_size_t,
        c_stride=c_size_t,
        a_zero_point=c_uint8,
        b_zero_point=c_uint8,
        accumulate_in_f16=c_int,
        constant_a=c_void_p,
        constant_b=c_void_p,
    )


class BinaryParams(ctypes.Structure):
    _fields_ = _fields(
        op=c_int,
        a=Format,
        b=Format,
        output=Format,
        a_shape=Shape,
        b_shape=Shape,
        clamps=c_int,
        min=c_float,
        max=c_float,
    )


library = ctypes.CDLL(str(Path(__file__).with_name("libkernsmith.so.0")))


def fail(status: int, message: bytes) -> NoReturn:
    error = {3: OutOfMemoryError, 4: FileError}.get(status, ArgumentError)
    raise error(message.decode(errors="replace"))


def _raise_on_failure(status: Any, *_: object) -> Any:
    if status != 0:
        fail(status, library.kernsmith_last_error())
    return status


def _declare(name: str, result: Any, *arguments: Any) -> None:
    function = getattr(library, f"kernsmith_{name}")
    function.restype, function.argtypes = result, arguments
    if result is c_int:
        function.errcheck = _raise_on_failure


_OUT = POINTER(c_void_p)
_declare("last_error", c_char_p)
_declare("version", c_char_p)
_declare("matmul_create", c_int, POINTER(MatMulParams), POINTER(Options), _OUT)
_declare("matmul_destroy", None, c_void_p)
_declare("matmul_run", c_int, c_void_p, c_void_p, c_void_p, c_void_p)
_declare("binary_create", c_int, POINTER(BinaryParams), POINTER(Options), _OUT)
_declare("binary_destroy", None, c_void_p)
_declare("binary_output_shape", Shape, c_void_p)
_declare("binary_run", c_int, c_void_p, c_void_p, c_void_p, c_void_p)
_declare("round", c_int, c_int, c_size_t, c_void_p, c_void_p)
_declare("fixed_point_log", c_int, c_size_t, c_void_p, c_uint32, c_uint32, c_void_p)


def in_range(name: str, value: int, low: int, high: int) -> int:
    """ctypes would wrap a number that does not fit."""
    if not low <= operator.index(value) <= high:
        raise ArgumentError(f"{name} is {value}; it must be from {low} to {high}")
    return value


def c_string(text: str | os.PathLike[str] | None) -> bytes | None:
    if text is None:
        return None
    if b"\0" in (encoded := os.fsencode(text)):
        raise ArgumentError(f"{text!r} holds a null character")
    return encoded


def make_options(
    requant: Requant, threads: int, max_isa: str | None, kernel: str | None
) -> Options:
    modes = get_args(Requant)
    if requant not in modes:
        raise ArgumentError(f"unknown requant {requant!r}; use {', '.join(modes)}")
    threads = in_range("threads", threads, 1, 256)
    return Options(modes.index(requant), c_string(max_isa), c_string(kernel), threads)


def dense(values: ArrayLike) -> Array:
    """The array itself if C can read it as it is, otherwise a copy that C can read."""
    array = np.asarray(values)
    if array.flags.c_contiguous and array.flags.aligned and array.dtype.isnative:
        return array
    return array.astype(array.dtype.newbyteorder("="), order="C")
