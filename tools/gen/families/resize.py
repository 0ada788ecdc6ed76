"""Bilinear resizing of floats and of codes."""

from collections.abc import Mapping
from typing import Any

from tools.gen.family import BadTile, Enumerator, Family, Field, Variant, simd_headers
from tools.gen.isas import Isa
from tools.gen.values import Choice

# Each has a ResizeOperation, a struct and a file in templates/resize/elements of this name.
_ELEMENTS = {"f32": "floats", "x8": "bytes", "s16": "shorts"}


class Resize(Family):
    package = "resize"
    template = "resize/resize.j2"
    simd = ("float", "int", "partial", "shorts")
    axes = {"type": Choice(*_ELEMENTS)}
    config_axes = ("type",)

    def kernel_name(self, v: Variant) -> str:
        return f"{v['type']}_resize_{v.isa.float.lanes}c_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        return [*simd_headers(isa.int.simd, "int"), *simd_headers("common", "shorts")]

    def check(self, v: Variant) -> None:
        if v.isa.int != v.isa.float:
            raise BadTile(
                f"{v.isa.name} has no integer vectors as wide as its floats", "use another ISA"
            )

    def derive(self, v: Variant) -> Mapping[str, Any]:
        return {"elements": _ELEMENTS[v["type"]]}

    def fields(self, v: Variant) -> Mapping[str, Field]:
        return {"operation": Enumerator("ResizeOperation", _ELEMENTS[v["type"]])}
