"""What turns a float image into the codes that hybrid_gemm reads."""

from collections.abc import Mapping

from tools.gen.family import Family, Field, Variant, simd_headers
from tools.gen.isas import Isa


class HybridQuantize(Family):
    package = "gemm"
    template = "gemm/hybrid_quantize.j2"
    simd = ("float", "int", "partial")
    axes = {}

    def kernel_name(self, v: Variant) -> str:
        return f"hybrid_quantize_u{v.isa.int.bytes}_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        return simd_headers(isa.int.simd, "int")

    def fields(self, v: Variant) -> Mapping[str, Field]:
        return {"tile": v.isa.int.bytes}
