"""The packers of the matrix products: see docs/families/gemm.md."""

from collections.abc import Hashable, Mapping
from typing import Any

from tools.gen.family import BadTile, Enumerator, Family, Field, Variant, simd_headers
from tools.gen.isas import Isa
from tools.gen.values import Choice

# The source's elements and the target's, then the size of the latter.
_CONVERSIONS = {
    "copy32": ("uint32_t", "uint32_t", 4),
    "copy16": ("uint16_t", "uint16_t", 2),
    "flip8": ("uint8_t", "uint8_t", 1),
    "widen8": ("uint8_t", "uint16_t", 2),
    "widen16": ("uint16_t", "float", 4),
}
_TO_PANELS = ("slabs_to_panels", "rows_to_panels")
_TRANSPOSES = ("rows_to_panels", "slabs_to_rows")
_ZIP_BYTES = 16  # Wider vectors shuffle their 128-bit parts separately.


def _size(v: Variant) -> int:
    return _CONVERSIONS[v["conversion"]][2]


def _count(v: Variant) -> int:
    """The elements in a vector."""
    if v.method["route"] == "elements":
        return 1
    return int(v["bytes"] or v.isa.int.bytes) // _size(v)


def _regrouping(v: Variant) -> list[int]:
    """The shuffle that turns [depth][row] into [row][depth] for each group of an MK block."""
    block, group = v["block"], v["group"]
    if 1 in (block, group):
        return []
    run = block * group
    return [i // run * run + i % group * block + i % run // group for i in range(_count(v))]


class GemmPack(Family):
    package = "gemm"
    template = "gemm/pack.j2"
    simd = ("dot", "float", "half", "int", "partial", "products", "soft_half")

    axes = {
        "conversion": Choice(*_CONVERSIONS),
        "block": Choice(1, 4, 8, default=1),
        "group": Choice(1, 2, 4, 8, default=1),
        "bytes": Choice(0, 8, 16, default=0),
    }
    method_keys = {
        "route": Choice(
            "elements",
            "runs",
            *_TO_PANELS,
            "slabs_to_rows",
            "blocks_to_tall",
            "row_sums",
            "block_sums",
        ),
        "finds_excess": Choice(False, True, default=False),
    }
    config_axes = ("conversion",)

    def kernel_name(self, v: Variant) -> str:
        layout = f"mk{v['block']}_" if v["block"] > 1 else ""
        tile = f"{_count(v)}g{v['group']}"
        return f"{v['conversion']}_gemm_pack_{layout}{tile}_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        return simd_headers(isa.int.simd, "products")

    def selection_key(self, v: Variant) -> Hashable:
        return (v.method["route"], *v.axes.values())

    def check(self, v: Variant) -> None:
        if _count(v) % (v["block"] * v["group"]) != 0:
            raise BadTile("a vector does not hold whole groups", "use a wider one")
        zips = v.method["route"] in _TRANSPOSES
        if zips and _count(v) * _size(v) > _ZIP_BYTES:
            raise BadTile(f"{v.method.name} takes at most 128 bits", f"use bytes: {_ZIP_BYTES}")

    def derive(self, v: Variant) -> Mapping[str, Any]:
        source, target, size = _CONVERSIONS[v["conversion"]]
        interleaves = _count(v) * size > _ZIP_BYTES and v["group"] > 1
        lanes, block = v.isa.int.lanes, v["block"]
        return {
            "route": v.method["route"],
            "finds_excess": v.method["finds_excess"],
            "source_type": source,
            "target_type": target,
            "group_type": f"uint{8 * size * v['group']}_t",
            "converts_bytes": source == "uint8_t",
            "widens": source != target,
            "count": _count(v),
            "regrouping": _regrouping(v),
            "row_type": "VecBytes" if interleaves else "Elements",
            "interleave": "InterleaveRows" if interleaves else "ZipRows",
            "repetitions": [
                [(part * lanes + lane) // block for lane in range(lanes)] for part in range(block)
            ],
        }

    def fields(self, v: Variant) -> Mapping[str, Field]:
        route = v.method["route"]
        has_panels = route in (*_TO_PANELS, "blocks_to_tall")
        return {
            "route": Enumerator("PackRoute", route),
            "conversion": Enumerator("PackConversion", v["conversion"]),
            "block": v["block"],
            "group": v["group"],
            "lines": _count(v) // v["group"] if has_panels else 1,
            "finds_excess": v.method["finds_excess"],
        }
