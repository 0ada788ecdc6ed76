"""The GEMM behind float convolution."""

from tools.gen.families._gemm import GemmFamily


class F32Gemm(GemmFamily):
    prefix = "f32_gemm"
    epilogue = "clamp"
    sum = "float32"
    output = "float32"
