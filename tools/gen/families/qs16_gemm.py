"""The GEMM behind convolution with int16 activations."""

from tools.gen.families._gemm import GemmFamily


class Qs16Gemm(GemmFamily):
    prefix = "qs16_gemm"
    epilogue = "requantize16"
    sum = "int32"
    output = "int16"
    # A product is less than 2^23.
    safe_products = 256
