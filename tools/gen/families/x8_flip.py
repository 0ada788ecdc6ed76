"""The sign flip between int8 and uint8 codes. The smallest family: copy it to start another."""

from collections.abc import Mapping
from typing import Any

from tools.gen.family import Family, Field, Variant, require_multiple, simd_headers
from tools.gen.isas import Isa
from tools.gen.values import Integer


class X8Flip(Family):
    package = "flip"
    template = "flip/x8_flip.j2"
    simd = ("float", "int", "partial")
    axes = {"bytes": Integer(1, 512)}
    tuning_axes = ("bytes",)

    def kernel_name(self, v: Variant) -> str:
        return f"x8_flip_u{v['bytes']}_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        return simd_headers(isa.int.simd, "int")

    def check(self, v: Variant) -> None:
        require_multiple(v, "bytes", v.isa.int.bytes)

    def derive(self, v: Variant) -> Mapping[str, Any]:
        return {"vector_offsets": range(0, v["bytes"], v.isa.int.bytes)}

    def fields(self, v: Variant) -> Mapping[str, Field]:
        return {"tile": v["bytes"]}
