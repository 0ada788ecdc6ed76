"""Dynamically quantized rows times weights of 8, 4 or 2 bits."""

from collections.abc import Mapping
from typing import Any

from tools.gen.family import (
    BadTile,
    Enumerator,
    Family,
    Field,
    Variant,
    outgrows_registers,
    require_multiple,
    simd_headers,
)
from tools.gen.isas import Isa
from tools.gen.values import Choice, Integer, ListOf, Word

_BITS = {"s8": 8, "s4": 4, "s2": 2, "s4b": 4}
_CHUNK_DEPTH = 32  # kChunkDepth in src/kernels/lowbit/rows.h.
_MATRIX_UNIT = "matrix_unit"
# What loads a vector of int8 weights, by the group.
_INT8_LOADS = {1: "LoadWiden", 2: "LoadPairs", 4: "LoadWords", 8: "LoadWords"}
_MAX_SUMS = 32
_MOST_FLAT_ROWS = 2


def _has_blocks(v: Variant) -> bool:
    return bool(v["weights"].endswith("b"))


def _word_depth(v: Variant) -> int:
    """The weights of one column that a load brings in."""
    bits, group = _BITS[v["weights"]], int(v.method["group"])
    return group if bits == 8 else max(32, 8 * group) // bits


def _by_chunks(v: Variant) -> bool:
    """Whether the sums leave their registers after every chunk."""
    return _has_blocks(v) or v.method["sums"] == "ShortSums"


def _step_depth(v: Variant) -> int:
    return _CHUNK_DEPTH if _by_chunks(v) else max(int(v.method["depth"]), _word_depth(v))


def _unpacks(v: Variant) -> bool:
    """Whether the planes are brought out once for all the rows, not in every tile."""
    return bool(v["weights"] != "s8" and v["rows"] > _MOST_FLAT_ROWS)


class LowbitGemm(Family):
    package = "lowbit"
    template = "lowbit/gemm.j2"
    forbids_spills = True
    simd = ("amx", "float", "in_order", "int", "lowbit", "partial", "pin", "soft_half")
    axes = {"weights": Choice(*_BITS), "rows": Integer(1, 32), "columns": Integer(4, 64)}
    method_keys = {
        "bits": ListOf(Choice(8, 4, 2)),
        "skeleton": Choice("registers", _MATRIX_UNIT, default="registers"),
        "step": Word(r"\w+", default="broadcast"),
        "depth": Choice(4, 8, 16, 32, default=4),
        "left": Choice("int8", "uint8", "int16"),
        "group": Choice(*_INT8_LOADS),
        "multiply": Word(default="none"),
        "sums": Choice("VecI32", "ShortSums", "SplitSums", default="VecI32"),
    }
    config_axes = ("weights",)

    def kernel_name(self, v: Variant) -> str:
        tile = f"{v['rows']}x{v['columns']}"
        return f"lowbit_gemm_{v['weights']}_{tile}_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        matrix_unit = ("amx",) if isa.implies("amx") else ()
        in_order = ("in_order",) if isa.implies("neondot") else ()
        return [*simd_headers(isa.int.simd, "lowbit", *matrix_unit, *in_order), "src/simd/pin.h"]

    def check(self, v: Variant) -> None:
        if _BITS[v["weights"]] not in v.method["bits"]:
            raise BadTile(
                f"{v.method.name} cannot do weights: {v['weights']}", "use another method"
            )
        if v.method["skeleton"] == _MATRIX_UNIT:
            if (v["rows"], v["columns"]) != (32, 32):
                raise BadTile(f"{v.method.name} has one tile", "use 32 rows by 32 columns")
            return
        require_multiple(v, "columns", max(v.isa.int.lanes, 4))
        if v.method["step"] == "lane_in_order" and v.archs != ("aarch64",):
            raise BadTile(f"{v.method.name} is for AArch64", "say arch: aarch64")
        if v.method["step"] == "mmla":
            require_multiple(v, "rows", 2)
        if v["rows"] * v["columns"] > _MAX_SUMS * v.isa.int.lanes:
            raise BadTile(f"the tile has more than {_MAX_SUMS} vectors of sums", "make it smaller")
        # Selection takes the tallest tile, so it could not avoid this one.
        if outgrows_registers(v, v["rows"], v["columns"] // v.isa.int.lanes):
            raise BadTile(f"the tile needs more registers than {v.isa.name} has", "make it smaller")

    def derive(self, v: Variant) -> Mapping[str, Any]:
        bits, group = _BITS[v["weights"]], v.method["group"]
        return {
            **{key: v.method[key] for key in ("skeleton", "step", "group", "multiply", "sums")},
            "bits": bits,
            "blocks": _has_blocks(v),
            "by_chunks": _by_chunks(v),
            "depth": _step_depth(v),
            "step_bytes": _step_depth(v) * v["columns"] * bits // 8,
            "unpacks": _unpacks(v),
            "signs_planes": v.method["skeleton"] == _MATRIX_UNIT,
            "plane_bytes": max(group, 4),  # Of one column.
            "planes": _word_depth(v) // group,
            "word_bytes": _word_depth(v) * bits // 8,
            "element_bits": max(32 // group, 8),
            "int8_load": _INT8_LOADS[group],
            "left_type": f"{v.method['left']}_t",
            # int16 codes come with the zero point already subtracted.
            "centred": v.method["left"] == "int16",
            # Other sums start from zero, and become columns of int32 at the end.
            "plain_sums": v.method["sums"] == "VecI32" and v.method["step"] != "mmla",
            # With few rows, fetching the weights takes longer than multiplying them.
            "streams": v["rows"] <= _MOST_FLAT_ROWS,
        }

    def fields(self, v: Variant) -> Mapping[str, Field]:
        layout: dict[str, Field] = {
            "left": Enumerator("DataType", v.method["left"]),
            "bits": _BITS[v["weights"]],
            "blocks": _has_blocks(v),
            "columns": v["columns"],
            "group": v.method["group"],
            # A row's correction covers whole chunks.
            "step": _step_depth(v) if v["weights"] == "s8" else _CHUNK_DEPTH,
        }
        return {"rows": v["rows"], "layout": layout, "unpacks": _unpacks(v)}
