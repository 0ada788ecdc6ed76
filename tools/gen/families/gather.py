"""Collecting runs of bytes from listed offsets."""

from collections.abc import Mapping

from tools.gen.family import Family, Field, Variant, simd_headers
from tools.gen.isas import Isa


class Gather(Family):
    package = "movement"
    template = "movement/gather.j2"
    simd = ("float", "int", "partial")

    def kernel_name(self, v: Variant) -> str:
        return f"x8_gather_u{v.isa.int.bytes}_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        return simd_headers(isa.int.simd, "int")

    def fields(self, v: Variant) -> Mapping[str, Field]:
        return {"tile": v.isa.int.bytes}
