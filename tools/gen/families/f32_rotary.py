"""Rotary embedding."""

from tools.gen.family import Family, Variant, simd_headers
from tools.gen.isas import Isa


class F32Rotary(Family):
    package = "attention"
    template = "attention/f32_rotary.j2"
    simd = ("across", "float", "int", "partial")

    def kernel_name(self, v: Variant) -> str:
        return f"f32_rotary_u{v.isa.int.lanes}_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        return simd_headers(isa.int.simd, "across")
