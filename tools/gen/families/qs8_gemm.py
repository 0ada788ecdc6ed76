"""The GEMM behind quantized convolution."""

from tools.gen.families._gemm import GemmFamily
from tools.gen.family import simd_headers
from tools.gen.isas import Isa
from tools.gen.values import REQUANT


class Qs8Gemm(GemmFamily):
    prefix = "qs8_gemm"
    epilogue = "requantize"
    sum = "int32"
    output = "uint8"
    simd = (*GemmFamily.simd, "requantize")
    axes = {**GemmFamily.axes, "requant": REQUANT}
    config_axes = ("requant",)

    def includes(self, isa: Isa) -> list[str]:
        return [*super().includes(isa), *simd_headers(isa.int.simd, "requantize")]
