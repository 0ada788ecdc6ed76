"""Functions of two or three arrays of one length."""

from collections.abc import Mapping
from typing import Any

from tools.gen.family import Enumerator, Family, Field, Variant, simd_headers
from tools.gen.isas import Isa
from tools.gen.values import Choice

# Each one's NaryOperation, and which loop of templates/elementwise/nary.j2 it runs in.
_OPERATIONS = {
    "f32_equal": ("equal", "comparison"),
    "f32_notequal": ("not_equal", "comparison"),
    "f32_less": ("less", "comparison"),
    "f32_lessequal": ("less_equal", "comparison"),
    "x32_select": ("select", "selection"),
    "f32_pow": ("pow", "function"),
    "f32_atan2": ("atan2", "function"),
}


def _tile(v: Variant) -> int:
    """A comparison fills a vector of bytes."""
    return v.isa.int.bytes if _OPERATIONS[v["op"]][1] == "comparison" else v.isa.int.lanes


class Nary(Family):
    package = "elementwise"
    template = "elementwise/nary.j2"
    simd = ("convert", "float", "half", "int", "math", "partial", "soft_half", "special")
    axes = {"op": Choice(*_OPERATIONS)}
    config_axes = ("op",)

    def kernel_name(self, v: Variant) -> str:
        return f"{v['op']}_u{_tile(v)}_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        return simd_headers(isa.int.simd, "special")

    def derive(self, v: Variant) -> Mapping[str, Any]:
        operation, loop = _OPERATIONS[v["op"]]
        return {"operation": operation, "loop": loop}

    def fields(self, v: Variant) -> Mapping[str, Field]:
        return {"operation": Enumerator("NaryOperation", _OPERATIONS[v["op"]][0]), "tile": _tile(v)}
