"""The output transform of Winograd convolution. A method is an epilogue."""

from collections.abc import Hashable, Mapping
from typing import Any

from tools.gen.family import BadTile, Enumerator, Family, Field, Variant, simd_headers
from tools.gen.isas import Isa
from tools.gen.values import REQUANT, Choice

_NO_MODE = "none"


class WinogradOutput(Family):
    package = "winograd"
    template = "winograd/output.j2"
    simd = ("float", "int", "partial", "requantize")
    axes = {"tile": Choice(2, 4), "requant": Choice(*REQUANT.options, default=_NO_MODE)}

    def kernel_name(self, v: Variant) -> str:
        mode = "" if v["requant"] == _NO_MODE else f"_{v['requant']}"
        return f"winograd_output_{v['tile']}x{v['tile']}{mode}_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        return simd_headers(isa.int.simd, "int", "requantize")

    def check(self, v: Variant) -> None:
        if (v["requant"] != _NO_MODE) != (v.method.name == "requantize"):
            raise BadTile("requant goes with the method requantize", "give both or neither")

    def config_key(self, v: Variant) -> Hashable:
        return f"method: {v.method.name}, tile: {v['tile']}, requant: {v['requant']}"

    def selection_key(self, v: Variant) -> Hashable:
        return self.config_key(v)

    def derive(self, v: Variant) -> Mapping[str, Any]:
        return {
            "mode": None if v["requant"] == _NO_MODE else v["requant"],
            "sum_type": "float" if v.method.name == "clamp" else "int32_t",
            "output_type": "uint8_t" if v.method.name == "requantize" else "float",
        }

    def fields(self, v: Variant) -> Mapping[str, Field]:
        return {
            "epilogue": Enumerator("WinogradEpilogue", v.method.name),
            "tile": v["tile"],
            "channels": v.isa.int.lanes,
        }
