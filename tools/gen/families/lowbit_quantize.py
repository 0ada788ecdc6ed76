"""What turns floats into the codes that lowbit_gemm reads."""

from tools.gen.family import Family, Variant, simd_headers
from tools.gen.isas import Isa


class LowbitQuantize(Family):
    package = "lowbit"
    template = "lowbit/quantize.j2"
    simd = ("float", "int", "lowbit", "partial", "pin", "soft_half")
    axes = {}

    def kernel_name(self, v: Variant) -> str:
        return f"lowbit_quantize_u32_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        return ["kernsmith/types.h", *simd_headers(isa.int.simd, "lowbit")]
