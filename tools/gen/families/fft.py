"""Fast Fourier transforms."""

from collections.abc import Mapping

from tools.gen.family import Family, Field, Variant, simd_headers
from tools.gen.isas import Isa


class Fft(Family):
    package = "fft"
    template = "fft/fft.j2"
    simd = ("float", "partial")

    def kernel_name(self, v: Variant) -> str:
        return f"f32_fft_u{v.isa.float.lanes}_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        return simd_headers(isa.float.simd, "float")

    def fields(self, v: Variant) -> Mapping[str, Field]:
        return {"lanes": v.isa.float.lanes}
