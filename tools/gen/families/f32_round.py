"""Rounding floats to whole numbers."""

from collections.abc import Mapping
from typing import Any

from tools.gen.family import (
    BadTile,
    Enumerator,
    Family,
    Field,
    Variant,
    require_multiple,
    simd_headers,
)
from tools.gen.isas import Isa
from tools.gen.values import LOWER_NAME, Choice, Integer, ListOf

_ROUNDINGS = {"ne": "nearest_even", "d": "down", "u": "up", "z": "toward_zero"}


class F32Round(Family):
    package = "elementwise"
    template = "elementwise/f32_round.j2"
    simd = ("float", "ieee", "int", "partial")
    axes = {"rounding": Choice(*_ROUNDINGS), "tile": Integer(1, 128)}
    method_keys = {
        "file": LOWER_NAME,
        "roundings": ListOf(Choice(*_ROUNDINGS), default=tuple(_ROUNDINGS)),
    }
    config_axes = ("rounding",)
    tuning_axes = ("tile",)

    def kernel_name(self, v: Variant) -> str:
        return f"f32_round{v['rounding']}_u{v['tile']}_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        return simd_headers(isa.float.simd, "ieee", "int" if isa.int == isa.float else "float")

    def check(self, v: Variant) -> None:
        require_multiple(v, "tile", v.isa.float.lanes)
        if v["rounding"] not in v.method["roundings"]:
            raise BadTile(
                f"{v.method.name} cannot do rounding: {v['rounding']}",
                f"use one of: {', '.join(v.method['roundings'])}",
            )

    def derive(self, v: Variant) -> Mapping[str, Any]:
        return {
            "rounding_name": _ROUNDINGS[v["rounding"]],
            "vector_offsets": range(0, v["tile"], v.isa.float.lanes),
        }

    def fields(self, v: Variant) -> Mapping[str, Field]:
        return {"rounding": Enumerator("Rounding", _ROUNDINGS[v["rounding"]]), "tile": v["tile"]}
