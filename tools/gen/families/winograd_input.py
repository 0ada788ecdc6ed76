"""The input transform of Winograd convolution. A method is a kind of element."""

from collections.abc import Hashable, Mapping

from tools.gen.family import Enumerator, Family, Field, Variant, simd_headers
from tools.gen.isas import Isa
from tools.gen.values import Choice


class WinogradInput(Family):
    package = "winograd"
    template = "winograd/input.j2"
    simd = ("float", "int", "partial", "words")
    axes = {"tile": Choice(2, 4)}

    def kernel_name(self, v: Variant) -> str:
        return f"winograd_input_{v['tile']}x{v['tile']}_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        return simd_headers(isa.int.simd, "words")

    def config_key(self, v: Variant) -> Hashable:
        return f"method: {v.method.name}, tile: {v['tile']}"

    def selection_key(self, v: Variant) -> Hashable:
        return self.config_key(v)

    def fields(self, v: Variant) -> Mapping[str, Field]:
        floats = v.method.name == "floats"
        return {
            "output_type": Enumerator("DataType", "float32" if floats else "int16"),
            "tile": v["tile"],
            "channels": v.isa.int.lanes * (1 if floats else 2),
        }
