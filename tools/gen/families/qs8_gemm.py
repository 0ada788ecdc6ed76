"""The GEMM behind quantized convolution."""

from tools.gen.families._gemm import GemmFamily
from tools.gen.family import simd_headers
from tools.gen.isas import Isa
from tools.gen.values import REQUANT


class Qs8Gemm(GemmFamily):
    prefix = "qs8_gemm"
    stage = "requantize"
    stage_cost = 10
    sum_type = "int32_t"
    output_type = "uint8_t"
    simd = ("dot", "partial", "requantize")
    axes = {**GemmFamily.axes, "requant": REQUANT}
    config_axes = ("requant",)

    def includes(self, isa: Isa) -> list[str]:
        return ["src/kernels/gemm/tile_access.h", *simd_headers(isa.int.simd, "dot", "requantize")]
