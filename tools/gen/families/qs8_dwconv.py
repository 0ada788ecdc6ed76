"""Unipass depthwise convolution of 8-bit codes."""

from collections.abc import Mapping
from typing import Any

from tools.gen.families._unipass import TILE_AXES, skeleton_numbers, tile_fields, tile_name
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
from tools.gen.values import LOWER_NAME, REQUANT, Choice, Integer, ListOf, Word

# The range that each precondition leaves to a weight less its zero point, and its reason.
_WEIGHT_LIMITS = {
    "weights_fit_int8": (-128, 127, "it multiplies 8-bit operands"),
    "no_minus_128": (-127, 127, "it adds two products in 16 bits, which -128 can overflow"),
}
_ANY_WEIGHTS = (-255, 255, "")


def _store_groups(vectors: int) -> list[range]:
    """Cuts a tile into the runs of 4, 2 or 1 vectors that one store can narrow."""
    groups, first = [], 0
    for size in (4, 2, 1):
        while vectors - first >= size:
            groups.append(range(first, first + size))
            first += size
    return groups


def _interleaved_taps(v: Variant) -> int:
    return int(v.method["taps_per_step"]) if v.method["interleaves"] else 1


class Qs8Dwconv(Family):
    package = "dwconv"
    template = "dwconv/qs8_dwconv.j2"
    forbids_spills = True
    simd = ("float", "int", "partial", "pin", "requantize", "widen")
    extra_benchmarks = ("_e2e",)
    axes = {**TILE_AXES, "requant": REQUANT}
    method_keys = {
        "template": LOWER_NAME,
        "reads": Choice("int8", "uint8", default="int8"),
        "weight_bits": Choice(8, 16, 32),
        "vectors_per_load": Integer(1, 4),
        "taps_per_step": Choice(1, 2, 4, default=1),
        "interleaves": Choice(True, False, default=False),
        "modes": ListOf(REQUANT, default=REQUANT.options),
        "output": Word(default="wrappers"),
        "min_max_isas": ListOf(LOWER_NAME, default=()),
    }
    preconditions = tuple(_WEIGHT_LIMITS)
    config_axes = ("requant",)
    tuning_axes = ("channels",)

    def kernel_name(self, v: Variant) -> str:
        return f"qs8_dwconv_{tile_name(v)}_{v['requant']}_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        return ["src/simd/pin.h", *simd_headers(isa.int.simd, "requantize", "widen")]

    def check(self, v: Variant) -> None:
        require_multiple(v, "channels", v.isa.int.lanes * v.method["vectors_per_load"])
        if v["requant"] not in v.method["modes"]:
            raise BadTile(
                f"{v.method.name} cannot do requant: {v['requant']}",
                f"use one of: {', '.join(v.method['modes'])}",
            )

    def derive(self, v: Variant) -> Mapping[str, Any]:
        lanes = v.isa.int.lanes
        return {
            **skeleton_numbers(v, lanes),
            "taps_per_step": v.method["taps_per_step"],
            "interleaved_taps": _interleaved_taps(v),
            "output_file": f"dwconv/outputs/{v.method['output']}.j2",
            "store_groups": _store_groups(v["channels"] // lanes),
            "has_min_max": v.isa.name in v.method["min_max_isas"],
        }

    def fields(self, v: Variant) -> Mapping[str, Field]:
        limits = [_ANY_WEIGHTS, *(_WEIGHT_LIMITS[name] for name in v.method.requires)]
        min_weight, max_weight, reason = max(limits)  # The ranges nest: take the narrowest.
        return {
            **tile_fields(v),
            "lanes": v.isa.int.lanes,
            "input_type": Enumerator("DataType", v.method["reads"]),
            "weight_bytes": v.method["weight_bits"] // 8,
            "interleaved_taps": _interleaved_taps(v),
            "min_weight": min_weight,
            "max_weight": max_weight,
            "limit_reason": reason,
        }
