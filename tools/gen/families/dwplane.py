"""Depthwise convolution through a padded copy of one vector of channels."""

from collections.abc import Hashable, Mapping

from tools.gen.family import BadTile, Enumerator, Family, Field, Variant, simd_headers
from tools.gen.isas import Isa
from tools.gen.values import Integer


class Dwplane(Family):
    package = "dwplane"
    template = "dwplane/dwplane.j2"
    forbids_spills = True
    simd = ("float", "int", "partial")
    axes = {"pixels": Integer(1, 12)}

    def kernel_name(self, v: Variant) -> str:
        return f"dwplane_{v['pixels']}p{v.isa.int.lanes}c_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        return simd_headers(isa.int.simd, "int")

    def check(self, v: Variant) -> None:
        if v.isa.int != v.isa.float:
            raise BadTile(f"{v.isa.name} has narrower integers than floats", "use a later ISA")

    def config_key(self, v: Variant) -> Hashable:
        return f"method: {v.method.name}"

    def selection_key(self, v: Variant) -> Hashable:
        return v.method.name

    def fields(self, v: Variant) -> Mapping[str, Field]:
        return {
            "type": Enumerator("DataType", v.method.name),
            "pixels": v["pixels"],
            "lanes": v.isa.int.lanes,
        }
