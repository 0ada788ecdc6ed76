"""Functions that map one array to another of the same length."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from tools.gen.family import BadTile, Enumerator, Family, Field, Variant, simd_headers
from tools.gen.isas import Isa
from tools.gen.values import Choice, Integer, ListOf


@dataclass(frozen=True)
class _Operation:
    name: str  # Of its UnaryOperation, and of its expression or file in templates/unary.
    reads: str = "floats"  # This and `writes` are keys of the table in templates/unary/unary.j2.
    writes: str = "floats"
    params: tuple[str, ...] = ()  # The members of UnaryParams that its expression uses.
    file: str = ""  # Another operation's, if they share one.


_OPERATIONS = {
    "f32_abs": _Operation("abs"),
    "f32_neg": _Operation("negate"),
    "f32_sign": _Operation("sign"),
    "f32_square": _Operation("square"),
    "f32_sqrt": _Operation("sqrt"),
    "f32_rsqrt": _Operation("rsqrt"),
    "f32_exp": _Operation("exp"),
    "f32_log": _Operation("log"),
    "f32_sin": _Operation("sin"),
    "f32_cos": _Operation("cos"),
    "f32_clamp": _Operation("clamp", params=("min", "max")),
    "f32_leakyrelu": _Operation("leaky_relu", params=("scale",)),
    "f32_elu": _Operation("elu"),
    "f32_hardswish": _Operation("hard_swish"),
    "f32_logistic": _Operation("logistic"),
    "f32_tanh": _Operation("tanh"),
    "f32_silu": _Operation("silu"),
    "f32_gelu": _Operation("gelu"),
    "f32_cubicswish": _Operation("cubic_swish", params=("scale", "cubic")),
    "f16_to_f32": _Operation("from_float16", reads="shorts"),
    "f32_to_f16": _Operation("to_float16", writes="shorts"),
    "bf16_to_f32": _Operation("from_bfloat16", reads="shorts"),
    "f32_to_bf16": _Operation("to_bfloat16", writes="shorts"),
    "s32_to_f32": _Operation("from_int32", reads="ints"),
    "f32_to_s32": _Operation("to_int32", writes="ints"),
    "f32_quantize16": _Operation("quantize16", writes="shorts", file="quantize"),
    "s16_dequantize": _Operation("dequantize16", reads="shorts"),
    "f32_quantize": _Operation("quantize", writes="widened_bytes"),
    "x8_dequantize": _Operation("dequantize", reads="widened_bytes"),
    "x8_lookup": _Operation("lookup", reads="bytes", writes="bytes"),
}


def _width(v: Variant) -> int:
    """The elements in one vector."""
    return v.isa.int.bytes if _OPERATIONS[v["op"]].reads == "bytes" else v.isa.int.lanes


class Unary(Family):
    package = "unary"
    template = "unary/unary.j2"
    simd = ("convert", "float", "half", "int", "math", "partial", "soft_half", "special")
    axes = {"op": Choice(*_OPERATIONS), "vectors": Integer(1, 8)}
    method_keys = {"ops": ListOf(Choice(*_OPERATIONS))}
    config_axes = ("op",)
    tuning_axes = ("vectors",)

    def kernel_name(self, v: Variant) -> str:
        return f"{v['op']}_u{v['vectors'] * _width(v)}_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        return simd_headers(isa.int.simd, "special")

    def check(self, v: Variant) -> None:
        if v["op"] not in v.method["ops"]:
            raise BadTile(
                f"{v.method.name} cannot do {v['op']}", f"use one of: {', '.join(v.method['ops'])}"
            )

    def derive(self, v: Variant) -> Mapping[str, Any]:
        operation = _OPERATIONS[v["op"]]
        step = f"lookup_{v.method.name}" if operation.name == "lookup" else operation.name
        return {
            "operation": operation,
            "step": step,
            "file": operation.file or step,
            "width": _width(v),
            "tile": v["vectors"] * _width(v),
        }

    def fields(self, v: Variant) -> Mapping[str, Field]:
        return {
            "operation": Enumerator("UnaryOperation", _OPERATIONS[v["op"]].name),
            "tile": v["vectors"] * _width(v),
        }
