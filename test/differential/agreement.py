"""How closely a result has to match LiteRT's."""

import enum

import numpy as np

from tools.tflite_builder import Array, Tensor


class Agreement(enum.IntEnum):
    """From strict to loose."""

    EXACT = 0
    FLOAT_ROUNDING = 1
    HYBRID_ROUNDING = 2
    # LiteRT quantizes the input of some hybrid layers in another way, so only the noise compares.
    HYBRID_NOISE = 3
    ONE_CODE = 4


_TOLERANCES = {
    Agreement.EXACT: 0,
    Agreement.FLOAT_ROUNDING: 2e-4,
    Agreement.HYBRID_ROUNDING: 2e-3,
    Agreement.HYBRID_NOISE: 0.1,
    Agreement.ONE_CODE: 1,
}


def exact_if_quantized(x: Tensor) -> Agreement:
    """For an operator that follows TensorFlow Lite's integer formula."""
    return Agreement.EXACT if x.quantized else Agreement.FLOAT_ROUNDING


def approximate(x: Tensor) -> Agreement:
    """For an operator with an integer formula of its own."""
    return Agreement.ONE_CODE if x.quantized else Agreement.FLOAT_ROUNDING


def disagreement(actual: Array, expected: Array, agreement: Agreement) -> str:
    """What is wrong with `actual`, or an empty string."""
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return f"got {actual.dtype}{actual.shape}, expected {expected.dtype}{expected.shape}"
    if expected.dtype.kind == "c":
        return disagreement(actual.view(np.float32), expected.view(np.float32), agreement)
    a, b = actual.astype(np.float64).ravel(), expected.astype(np.float64).ravel()
    with np.errstate(invalid="ignore"):
        error = abs(a - b)
        if expected.dtype.kind == "f":
            error /= np.maximum(np.maximum(abs(a), abs(b)), 1)
    same = (a == b) | np.isnan(a) & np.isnan(b)
    wrong = np.flatnonzero(~same & ~(error <= _TOLERANCES[agreement]))
    if wrong.size == 0:
        return ""
    worst = wrong[np.argmax(error[wrong])]
    index = [int(i) for i in np.unravel_index(worst, expected.shape)]
    return (
        f"{wrong.size} of {a.size} elements break {agreement.name}; "
        f"the worst, at {index}, is {a[worst]:.9g} and not {b[worst]:.9g}"
    )
