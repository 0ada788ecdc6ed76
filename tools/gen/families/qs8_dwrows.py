"""8-bit depthwise convolution straight from image rows."""

from collections.abc import Mapping
from typing import Any

from tools.gen.family import BadTile, Enumerator, Family, Field, Variant, simd_headers
from tools.gen.isas import Isa
from tools.gen.row_tile import WINDOW_AXES, RowTile
from tools.gen.values import REQUANT, Choice, Integer

# Rows are loaded in pieces of at least this many bytes, where a vector has more.
_SMALLEST_PIECE = 8
# x86 multiplies unsigned bytes by signed ones, so its kernels read uint8.
_UNSIGNED_BASES = ("avx", "avx512")


def _tile(v: Variant) -> RowTile:
    return RowTile(v, rows=v.isa.int.bytes // v["channels"], channels=v["channels"])


def _row_groups(window: int, group: int) -> list[list[int]]:
    """The window rows that each multiplication sums. Spare places repeat rows."""
    rows = list(range(window))
    while len(rows) % group:
        # src/kernels/dwrows/qs8_dwrows.h says why quads end in the middle row.
        rows.append(window // 2 if group == 4 and len(rows) % 2 else window - 1)
    return [rows[first : first + group] for first in range(0, len(rows), group)]


class Qs8Dwrows(Family):
    package = "dwrows"
    template = "dwrows/qs8_dwrows.j2"
    forbids_spills = True
    simd = ("dot", "float", "int", "partial", "pin", "requantize", "rows")
    axes = {
        **WINDOW_AXES,
        "channels": Integer(4, 64),
        "requant": REQUANT,
        "weights": Choice("memory", "registers", default="memory"),
    }
    method_keys = {"group": Choice(1, 2, 4)}
    config_axes = ("window", "stride", "requant")
    tuning_axes = ("weights",)

    def kernel_name(self, v: Variant) -> str:
        return f"qs8_dwrows_{_tile(v)}_{v['requant']}_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        return ["src/simd/pin.h", *simd_headers(isa.int.simd, "requantize", "rows")]

    def check(self, v: Variant) -> None:
        vector = v.isa.int.bytes
        widths = [n for n in (4, 8, 16, 32, 64) if min(_SMALLEST_PIECE, vector) <= n <= vector]
        if v["channels"] not in widths:
            raise BadTile(
                f"{v.isa.name} cannot do channels: {v['channels']}", f"use one of {widths}"
            )
        if v["weights"] == "registers" and v.method["group"] != 4:
            raise BadTile(
                f"{v.method.name} has too many weights to keep in registers", "use weights: memory"
            )

    def derive(self, v: Variant) -> Mapping[str, Any]:
        return {
            **_tile(v).numbers(),
            "groups": _row_groups(v["window"], v.method["group"]),
            "holds_weights": v["weights"] == "registers",
            "method_file": f"dwrows/methods/{v.method.name}.j2",
            # Variants that differ only in their mode share one function template.
            "body": f"{v.method.name.title()}From{v['weights'].title()}_{_tile(v)}",
        }

    def fields(self, v: Variant) -> Mapping[str, Field]:
        input_type = "uint8" if v.isa.int.simd in _UNSIGNED_BASES else "int8"
        return {
            **_tile(v).fields(),
            "input_type": Enumerator("DataType", input_type),
            "group": v.method["group"],
        }
