"""Functions of NumPy arrays."""

import math

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from kernsmith import _engine, _native
from kernsmith._native import ArgumentError, Array, Requant, dense, in_range

# (scale, zero point)
Quantization = tuple[float, int]

# Operand and result types, in the order of the C++ MatMulType.
_PRODUCTS = [
    (np.dtype(operand), np.dtype(result))
    for operand, result in [
        ("f4", "f4"),
        ("f2", "f2"),
        ("i1", "i4"),
        ("i1", "i2"),
        ("i2", "i4"),
        ("u1", "i4"),
    ]
]


def _stored_matrix(matrix: Array) -> tuple[Array, bool, int]:
    """The matrix, whether it is stored transposed, and its stride. Copies only if it has to."""
    if matrix.flags.aligned and matrix.dtype.isnative:
        for transposed, view in ((False, matrix), (True, matrix.T)):
            stride, rest = divmod(view.strides[0], view.itemsize)
            if view.strides[1] == view.itemsize and rest == 0 and stride >= view.shape[1]:
                return matrix, transposed, stride
    return dense(matrix), False, 0


def matmul(
    a: ArrayLike,
    b: ArrayLike,
    *,
    dtype: DTypeLike | None = None,
    zero_points: tuple[int, int] = (0, 0),
    threads: int = 1,
    max_isa: str | None = None,
    kernel: str | None = None,
) -> Array:
    """The product of two matrices or vectors of one type.

    float32 and float16 give their own type. int8, int16 and uint8 give int32, or for int8 int16 if
    `dtype` says so; sums wrap. `zero_points` are subtracted from uint8 operands.
    """
    a, b = np.asarray(a), np.asarray(b)
    if a.ndim not in (1, 2) or b.ndim not in (1, 2) or a.shape[-1] != b.shape[0]:
        raise ArgumentError(f"cannot multiply shapes {a.shape} and {b.shape}")
    shape = a.shape[:-1] + b.shape[1:]
    left, transpose_a, a_stride = _stored_matrix(a if a.ndim == 2 else a[np.newaxis])
    right, transpose_b, b_stride = _stored_matrix(b if b.ndim == 2 else b[:, np.newaxis])
    types = [
        index
        for index, (operand, result) in enumerate(_PRODUCTS)
        if left.dtype == right.dtype == operand and (dtype is None or result == np.dtype(dtype))
    ]
    if not types:
        wanted = "" if dtype is None else f" into {np.dtype(dtype)}"
        raise ArgumentError(f"cannot multiply {a.dtype} by {b.dtype}{wanted}")
    if any(zero_points) and left.dtype != np.uint8:
        raise ArgumentError(f"only uint8 takes zero points, not {left.dtype}")

    a_zero, b_zero = (in_range("a zero point", zero, 0, 255) for zero in zero_points)
    product = np.empty(shape, _PRODUCTS[types[0]][1])
    _engine.matmul(
        types[0],
        (left, transpose_a, a_stride, a_zero),
        (right, transpose_b, b_stride, b_zero),
        product,
        _native.make_options("fp32", threads, max_isa, kernel),
    )
    return product


def _operand(values: ArrayLike, other: ArrayLike) -> Array:
    """As in NumPy, a Python number takes the type of the array beside it."""
    if type(values) in (int, float) and isinstance(other, np.ndarray | np.generic):
        try:
            return np.asarray(values, np.result_type(other, values))
        except OverflowError as error:
            raise ArgumentError(str(error)) from None
    return dense(values)


class BinaryFunction:
    """An operation on two arrays of one type, which broadcast.

    int8 and uint8 need `quantization`: the (scale, zero point) of a, of b and of the result.
    `clamp` is the least and the greatest result, in real numbers.
    """

    def __init__(self, op: int) -> None:
        self._op = op

    def __call__(
        self,
        a: ArrayLike,
        b: ArrayLike,
        *,
        clamp: tuple[float, float] | None = None,
        quantization: tuple[Quantization, Quantization, Quantization] | None = None,
        requant: Requant = "fp32",
        threads: int = 1,
        max_isa: str | None = None,
    ) -> Array:
        a, b = _operand(a, b), _operand(b, a)
        if a.dtype != b.dtype or a.dtype not in _native.DTYPES[:7]:
            raise ArgumentError(
                f"cannot combine {a.dtype} and {b.dtype}; both must be float32, float16, int32,"
                " int8 or uint8"
            )
        if (quantization is None) == (a.itemsize == 1):
            needs = "needs" if quantization is None else "takes no"
            raise ArgumentError(f"{a.dtype} {needs} quantization")
        if quantization is not None and np.shape(quantization) != (3, 2):
            raise ArgumentError("quantization must be three pairs of (scale, zero point)")
        formats = [
            (_native.DTYPES.index(a.dtype), float(scale), in_range("a zero point", zero, -128, 255))
            for scale, zero in quantization or [(0.0, 0)] * 3
        ]
        if clamp is not None and np.shape(clamp) != (2,):
            raise ArgumentError("clamp must be a pair: the least and the greatest result")
        low, high = (-math.inf, math.inf) if clamp is None else map(float, clamp)
        options = _native.make_options(requant, threads, max_isa, None)
        return _engine.combine(self._op, a, b, formats, low, high, options)


add = BinaryFunction(0)
subtract = BinaryFunction(1)
multiply = BinaryFunction(2)
divide = BinaryFunction(3)
minimum = BinaryFunction(4)
maximum = BinaryFunction(5)
squared_difference = BinaryFunction(6)
copysign = BinaryFunction(7)


def _of_type(values: ArrayLike, dtype: type[np.generic]) -> Array:
    array = dense(values)
    if array.dtype != dtype:
        raise ArgumentError(f"the array must be {np.dtype(dtype)}, but is {array.dtype}")
    return array


def _round(mode: int, x: ArrayLike) -> Array:
    x = _of_type(x, np.float32)
    result = np.empty(x.shape, np.float32)
    _engine.round(mode, x, result)
    return result


def rint(x: ArrayLike) -> Array:
    """Rounds float32 to the nearest whole number, with ties to even."""
    return _round(0, x)


def floor(x: ArrayLike) -> Array:
    """Rounds float32 down."""
    return _round(1, x)


def ceil(x: ArrayLike) -> Array:
    """Rounds float32 up."""
    return _round(2, x)


def trunc(x: ArrayLike) -> Array:
    """Rounds float32 toward zero."""
    return _round(3, x)


def fixed_point_log(x: ArrayLike, input_shift: int, output_scale: int) -> Array:
    """About output_scale * ln(x << input_shift), from uint32 to uint16, as in TFLite Micro."""
    x = _of_type(x, np.uint32)
    result = np.empty(x.shape, np.uint16)
    _engine.fixed_point_log(
        x,
        in_range("input_shift", input_shift, 0, 31),
        in_range("output_scale", output_scale, 0, 2**32 - 1),
        result,
    )
    return result
