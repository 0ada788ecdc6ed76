"""Layer norm, RMS norm and their kin."""

from collections.abc import Mapping

from tools.gen.family import Enumerator, Family, Field, Variant, simd_headers
from tools.gen.isas import Isa
from tools.gen.values import Choice, Integer


class F32Norm(Family):
    package = "reduce"
    template = "reduce/f32_norm.j2"
    simd = ("across", "float", "int", "math", "partial")
    # `together` counts rows, or vectors of columns.
    axes = {"each": Choice("row", "column"), "together": Integer(2, 8)}
    config_axes = ("each",)
    tuning_axes = ("together",)

    def kernel_name(self, v: Variant) -> str:
        return f"f32_norm_{v['each']}{v['together']}_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        return simd_headers(isa.int.simd, "across", "math")

    def fields(self, v: Variant) -> Mapping[str, Field]:
        return {"direction": Enumerator("ReduceDirection", f"each_{v['each']}")}
