"""Float depthwise convolution straight from image rows."""

from collections.abc import Mapping
from typing import Any

from tools.gen.family import Family, Field, Variant, simd_headers
from tools.gen.isas import Isa
from tools.gen.row_tile import WINDOW_AXES, RowTile
from tools.gen.values import Choice, Integer


def _tile(v: Variant) -> RowTile:
    return RowTile(v, rows=v["rows"], channels=v.isa.float.lanes)


class F32Dwrows(Family):
    package = "dwrows"
    template = "dwrows/f32_dwrows.j2"
    forbids_spills = True
    simd = ("float", "partial")
    axes = {
        **WINDOW_AXES,
        "rows": Integer(1, 4),
        "weights": Choice("memory", "registers", default="memory"),
    }
    config_axes = ("window", "stride")
    tuning_axes = ("rows", "weights")

    def kernel_name(self, v: Variant) -> str:
        return f"f32_dwrows_{_tile(v)}_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        return simd_headers(isa.float.simd, "float")

    def derive(self, v: Variant) -> Mapping[str, Any]:
        return {**_tile(v).numbers(), "holds_weights": v["weights"] == "registers"}

    def fields(self, v: Variant) -> Mapping[str, Field]:
        return _tile(v).fields()
