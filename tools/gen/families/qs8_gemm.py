"""The GEMM behind quantized convolution."""

from collections.abc import Mapping
from typing import Any

from tools.gen.families._gemm import GemmFamily
from tools.gen.family import Variant, simd_headers
from tools.gen.isas import Isa
from tools.gen.values import REQUANT

_AVX512_LANES = 16


class Qs8Gemm(GemmFamily):
    prefix = "qs8_gemm"
    stage = "requantize"
    stage_cost = 25
    sum_type = "int32_t"
    output_type = "uint8_t"
    simd = ("dot", "partial", "requantize")
    axes = {**GemmFamily.axes, "requant": REQUANT}
    config_axes = ("requant",)

    def lanes(self, v: Variant) -> int:
        """AVX-512 takes 256-bit vectors for columns that do not fill 512-bit ones."""
        lanes = v.isa.int.lanes
        return lanes // 2 if lanes == _AVX512_LANES and v["columns"] % lanes else lanes

    def includes(self, isa: Isa) -> list[str]:
        bases = ["avx", "avx512"] if isa.int.lanes == _AVX512_LANES else [isa.int.simd]
        wrappers = [name for base in bases for name in simd_headers(base, "dot", "requantize")]
        return ["src/kernels/gemm/tile_access.h", *wrappers]

    def derive(self, v: Variant) -> Mapping[str, Any]:
        two_widths = v.isa.int.lanes == _AVX512_LANES
        return {**super().derive(v), "namespace": f"v{32 * self.lanes(v)}" if two_widths else ""}
