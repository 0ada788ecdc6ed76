"""Functions that map one array to another of the same length."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from tools.gen.family import BadTile, Enumerator, Family, Field, Variant, simd_headers
from tools.gen.isas import Isa
from tools.gen.values import Choice, Integer, ListOf


@dataclass(frozen=True)
class _Operation:
    name: str  # Of its UnaryOperation, and of its struct and file in templates/unary/steps.
    reads: str = "floats"  # This and `writes` are keys of the table in templates/unary/unary.j2.
    writes: str = "floats"
    helpers: tuple[str, ...] = ()  # Further files of templates/unary/steps.


_OPERATIONS = {
    "f32_clamp": _Operation("clamp"),
    "f32_hardswish": _Operation("hard_swish"),
    "f32_logistic": _Operation("logistic", helpers=("exp",)),
    "f32_tanh": _Operation("tanh", helpers=("exp",)),
    "f32_softmax": _Operation("softmax", helpers=("exp",)),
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
    simd = ("float", "int", "partial")
    axes = {"op": Choice(*_OPERATIONS), "vectors": Integer(1, 8)}
    method_keys = {"ops": ListOf(Choice(*_OPERATIONS))}
    config_axes = ("op",)
    tuning_axes = ("vectors",)

    def kernel_name(self, v: Variant) -> str:
        return f"{v['op']}_u{v['vectors'] * _width(v)}_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        return simd_headers(isa.int.simd, "int")

    def check(self, v: Variant) -> None:
        if v["op"] not in v.method["ops"]:
            raise BadTile(
                f"{v.method.name} cannot do {v['op']}", f"use one of: {', '.join(v.method['ops'])}"
            )
        if v["op"] == "f32_softmax" and v["vectors"] != 1:
            raise BadTile(f"{v.method.name} is not unrolled", "use vectors: 1")

    def derive(self, v: Variant) -> Mapping[str, Any]:
        operation = _OPERATIONS[v["op"]]
        step = f"lookup_{v.method.name}" if operation.name == "lookup" else operation.name
        return {
            "operation": operation,
            "step": step,
            "files": [*operation.helpers, step],
            "whole_row": operation.name == "softmax",
            "width": _width(v),
            "tile": v["vectors"] * _width(v),
        }

    def fields(self, v: Variant) -> Mapping[str, Field]:
        return {
            "operation": Enumerator("UnaryOperation", _OPERATIONS[v["op"]].name),
            "tile": v["vectors"] * _width(v),
        }
