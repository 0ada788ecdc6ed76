"""The GEMM behind float convolution."""

from tools.gen.families._gemm import GemmFamily
from tools.gen.family import simd_headers
from tools.gen.isas import Isa


class F32Gemm(GemmFamily):
    prefix = "f32_gemm"
    stage = "clamp"
    stage_cost = 5
    sum_type = "float"
    output_type = "float"
    simd = ("dot", "float", "partial")

    def includes(self, isa: Isa) -> list[str]:
        return ["src/kernels/gemm/tile_access.h", *simd_headers(isa.float.simd, "dot", "float")]
