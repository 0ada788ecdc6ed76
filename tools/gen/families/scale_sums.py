"""From the int32 sums of a product to floats."""

from tools.gen.family import Family, Variant, require_int_lanes, simd_headers
from tools.gen.isas import Isa


class ScaleSums(Family):
    package = "recurrent"
    template = "recurrent/scale_sums.j2"
    simd = ("float", "int", "partial")

    def kernel_name(self, v: Variant) -> str:
        return f"scale_sums_u{v.isa.int.lanes}_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        return simd_headers(isa.int.simd, "int")

    def check(self, v: Variant) -> None:
        require_int_lanes(v)
