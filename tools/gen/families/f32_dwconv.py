"""Unipass depthwise convolution of floats."""

from collections.abc import Mapping
from typing import Any

from tools.gen.families._unipass import TILE_AXES, skeleton_numbers, tile_fields, tile_name
from tools.gen.family import Family, Field, Variant, require_multiple, simd_headers
from tools.gen.isas import Isa
from tools.gen.values import LOWER_NAME


class F32Dwconv(Family):
    package = "dwconv"
    template = "dwconv/f32_dwconv.j2"
    forbids_spills = True
    simd = ("float", "partial", "pin")
    axes = TILE_AXES
    method_keys = {"template": LOWER_NAME}
    tuning_axes = ("channels",)

    def kernel_name(self, v: Variant) -> str:
        return f"f32_dwconv_{tile_name(v)}_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        return ["src/simd/pin.h", *simd_headers(isa.float.simd, "float")]

    def check(self, v: Variant) -> None:
        require_multiple(v, "channels", v.isa.float.lanes)

    def derive(self, v: Variant) -> Mapping[str, Any]:
        return {**skeleton_numbers(v, v.isa.float.lanes), "taps_per_step": 1, "interleaved_taps": 1}

    def fields(self, v: Variant) -> Mapping[str, Field]:
        return {**tile_fields(v), "lanes": v.isa.float.lanes}
