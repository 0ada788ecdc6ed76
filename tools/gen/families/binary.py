"""Elementwise operations on two operands, named TYPE_vOP."""

from collections.abc import Mapping
from typing import Any

from tools.gen.family import BadTile, Enumerator, Family, Field, Variant, simd_headers
from tools.gen.isas import PORTABLE_ISA, Isa
from tools.gen.values import REQUANT, Choice, Integer, ListOf

# The spec's words, and the C++ enumerators that they stand for.
_TYPES = {"f32": "float32", "f16": "float16", "s32": "int32", "qs8": "int8", "qu8": "uint8"}
_OPS = {
    "add": "add",
    "sub": "subtract",
    "mul": "multiply",
    "div": "divide",
    "min": "minimum",
    "max": "maximum",
    "sqrdiff": "squared_difference",
    "copysign": "copy_sign",
    "prelu": "prelu",
}
_NO_MODE = "none"
_HALF_ARITHMETIC = "neonfp16arith"


def _has_integers(isa: Isa) -> bool:
    """A source file has one vector width, that of the ISA's floats."""
    return isa.int == isa.float


def _has_halves(isa: Isa) -> bool:
    converts = any(isa.implies(name) for name in ("f16c", "wasm", _HALF_ARITHMETIC))
    return converts or isa.name == PORTABLE_ISA


def _tile(v: Variant) -> int:
    per_lane = 1
    if v["type"] in ("qs8", "qu8"):
        per_lane = 4
    elif v["type"] == "f16" and v.isa.implies(_HALF_ARITHMETIC):
        per_lane = 2
    return int(v["vectors"]) * v.isa.float.lanes * per_lane


class Binary(Family):
    package = "elementwise"
    template = "elementwise/binary.j2"
    simd = ("codes", "float", "half", "ieee", "int", "partial", "requantize", "soft_half")
    axes = {
        "type": Choice(*_TYPES),
        "op": Choice(*_OPS),
        "requant": Choice(*REQUANT.options, default=_NO_MODE),
        "vectors": Integer(1, 8),
    }
    method_keys = {
        "types": ListOf(Choice(*_TYPES)),
        "ops": ListOf(Choice(*_OPS)),
        "modes": ListOf(REQUANT, default=(_NO_MODE,)),
    }
    config_axes = ("type", "op", "requant")
    tuning_axes = ("vectors",)

    def kernel_name(self, v: Variant) -> str:
        mode = "" if v["requant"] == _NO_MODE else f"_{v['requant']}"
        return f"{v['type']}_v{v['op']}_u{_tile(v)}{mode}_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        topics = ["ieee"]
        topics += ["codes", "requantize"] if _has_integers(isa) else []
        topics += ["half"] if _has_halves(isa) else []
        return simd_headers(isa.float.simd, *topics)

    def check(self, v: Variant) -> None:
        for axis, key in (("type", "types"), ("op", "ops"), ("requant", "modes")):
            if v[axis] not in v.method[key]:
                raise BadTile(
                    f"{v.method.name} cannot do {axis}: {v[axis]}",
                    f"use one of: {', '.join(v.method[key])}",
                )
        available = _has_halves(v.isa) if v["type"] == "f16" else _has_integers(v.isa)
        if v["type"] != "f32" and not available:
            raise BadTile(f"{v.isa.name} has no vectors of {v['type']}", "use a later ISA")

    def derive(self, v: Variant) -> Mapping[str, Any]:
        return {
            "tile": _tile(v),
            "mode": None if v["requant"] == _NO_MODE else v["requant"],
            # Whether some scales are beyond it.
            "has_limits": v.method.name in ("linear", "bytes", "fixed"),
        }

    def fields(self, v: Variant) -> Mapping[str, Field]:
        return {
            "op": Enumerator("BinaryOp", _OPS[v["op"]]),
            "type": Enumerator("DataType", _TYPES[v["type"]]),
            "tile": _tile(v),
            "is_linear_sum": v.method.name == "linear",
        }
