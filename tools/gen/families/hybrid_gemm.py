"""The GEMM behind convolution with int8 weights and float activations."""

from tools.gen.families._gemm import GemmFamily
from tools.gen.family import simd_headers
from tools.gen.isas import Isa


class HybridGemm(GemmFamily):
    prefix = "hybrid_gemm"
    stage = "dequantize"
    stage_cost = 12
    sum_type = "int32_t"
    output_type = "float"
    simd = ("dot", "float", "int", "partial")

    def includes(self, isa: Isa) -> list[str]:
        return ["src/kernels/gemm/tile_access.h", *simd_headers(isa.int.simd, "dot", "int")]
