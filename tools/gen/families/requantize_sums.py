"""The epilogue of a plain product of 8-bit codes."""

from collections.abc import Mapping

from tools.gen.family import Family, Field, Variant, simd_headers
from tools.gen.isas import Isa
from tools.gen.values import REQUANT


class RequantizeSums(Family):
    package = "gemm"
    template = "gemm/requantize_sums.j2"
    simd = ("float", "int", "partial", "requantize")
    axes = {"requant": REQUANT}
    config_axes = ("requant",)

    def kernel_name(self, v: Variant) -> str:
        tile = f"u{v.isa.int.bytes}"
        return f"requantize_sums_{tile}_{v['requant']}_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        return simd_headers(isa.int.simd, "int", "requantize")

    def fields(self, v: Variant) -> Mapping[str, Field]:
        return {"lanes": v.isa.int.lanes}
