"""Copying and padding rows of bytes."""

from collections.abc import Mapping

from tools.gen.family import Family, Field, Variant, simd_headers
from tools.gen.isas import Isa


class Copy(Family):
    package = "movement"
    template = "movement/copy.j2"
    simd = ("float", "int", "partial")

    def kernel_name(self, v: Variant) -> str:
        return f"x8_copy_u{v.isa.int.bytes}_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        return simd_headers(isa.int.simd, "int")

    def fields(self, v: Variant) -> Mapping[str, Field]:
        return {"tile": v.isa.int.bytes}
