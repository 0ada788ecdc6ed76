"""Matrix multiplication: see docs/families/matmul.md."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Any

from tools.gen.families._gemm import SPILL_FACTOR, require_one_group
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

# The elements of the operands and of the product.
_TYPES = {
    "f32": ("float32", "float32"),
    "f16": ("float16", "float16"),
    "s8s32": ("int8", "int32"),
    "s8s16": ("int8", "int16"),
    "s16s32": ("int16", "int32"),
    "qu8s32": ("uint8", "int32"),
}
_BLOCKS = {"row_major": 1, "mk4": 4, "mk8": 8}
_BLOCKED_TYPES = {"mk4": ("f32", "s8s32"), "mk8": ("f16", "s16s32")}
_BYTES = ("int8", "uint8")
_MASKED_LANES = 16  # Vectors this wide come with masks.


@dataclass(frozen=True)
class Width:
    """A tile's width, and whether its last vector is always full."""

    vectors: int
    whole: bool


class Tile:
    """What follows from a variant's method, type and layout."""

    def __init__(self, v: Variant) -> None:
        method = v.method
        operand, self.product = _TYPES[v["type"]]
        self.is_float = operand.startswith("float")
        self.block = _BLOCKS[v["layout"]]
        self.form: str = (
            "blocked" if self.block > 1 and method["form"] == "panels" else method["form"]
        )
        self.left: str = operand if method["left"] == "same" else method["left"]
        self.right: str = operand if method["right"] == "same" else method["right"]
        self.has_short_sums: bool = method["sum_bits"] == 16  # noqa: PLR2004
        self.sum = f"{'float' if self.is_float else 'int'}{method['sum_bits']}"
        self.lanes: int = v.isa.int.lanes * 32 // method["sum_bits"]
        self.group: int = method["group"]
        # What the method's step takes, which `lane` makes a register's worth.
        self.step_depth: int = method["depth"] or self.group
        if method["step"] == "lane" and not method["depth"]:
            self.step_depth = 4 if operand == "float32" else 8
        self.depth = self.block if self.form in ("blocked", "tall") else self.step_depth
        if self.form == "inner":
            self.depth = self.lanes * self.group
        if self.form == "narrow":
            self.depth = 2 * self.lanes // v["columns"]
        self.vectors: int = v["columns"] * self.block // self.lanes
        # Only the tiles that large products run on are worth code for every leftover size.
        self.has_all_edges = self.lanes == _MASKED_LANES and (
            self.form == "panels" or (self.form, operand) == ("unpacked", "float32")
        )

    def cpp_type(self, name: str) -> str:
        if name == "float16":
            return "float16_t" if self.has_short_sums else "uint16_t"
        return "float" if name == "float32" else f"{name}_t"

    def register(self) -> str:
        """The type of a vector of sums in the shared steps."""
        if self.has_short_sums:
            return f"{self.sum}x8_t"
        return "Sums<float>" if self.is_float else "SumsFor<Right>::Type"

    def heights(self, rows: int) -> list[int]:
        """The strips that cover any number of rows, tallest first."""
        if self.form == "inner":
            return [rows] if self.block > 1 else sorted({rows, 1}, reverse=True)
        if self.form == "tall":
            return list(range(rows // self.lanes, 0, -1))
        rows //= self.block
        shorter = [4, 2, 1] if self.has_all_edges else [rows // 3, 1]
        return sorted({rows, *(h for h in shorter if 0 < h < rows)}, reverse=True)

    def widths(self, columns: int) -> list[Width]:
        """The tiles that cover any number of columns, widest first."""
        if self.form == "inner":
            return [Width(width, whole=True) for width in range(columns, 0, -1)]
        if self.form == "tall":
            return [Width(width, whole=True) for width in sorted({columns, 4, 1}, reverse=True)]
        if self.has_all_edges:
            return [Width(width, whole=False) for width in range(self.vectors, 0, -1)]
        if self.block >= self.lanes:  # No vector is ever partial.
            least = self.block // self.lanes
            return [Width(width, whole=True) for width in sorted({self.vectors, least})[::-1]]
        return [Width(self.vectors, whole=True)] * (self.vectors > 1) + [Width(1, whole=False)]

    def walk(self) -> str:
        """The file in templates/matmul/steps."""
        if self.form != "blocked":
            return self.form
        return "blocks_wide" if self.lanes > self.block else "blocks"


class Matmul(Family):
    package = "matmul"
    template = "matmul/matmul.j2"
    forbids_spills = True
    simd = ("dot", "float", "half", "int", "partial", "prefetch", "products", "soft_half")

    axes = {
        "type": Choice(*_TYPES),
        "layout": Choice(*_BLOCKS, default="row_major"),
        "rows": Integer(1, 96),
        "columns": Integer(1, 128),
    }
    method_keys = {
        "types": ListOf(Choice(*_TYPES)),
        "form": Choice("panels", "unpacked", "inner", "narrow", "tall", default="panels"),
        "step": Word(default="broadcast"),
        "left": Choice("same", "int8", "uint8", "int16", "float32", default="same"),
        "right": Choice("same", "int8", "int16", "float32", default="same"),
        "sum_bits": Choice(16, 32, default=32),
        "group": Integer(1, 8, default=1),
        "depth": Integer(0, 8, default=0),
        "instructions": Integer(1, 8, default=1),
    }
    preconditions = ("no_minus_128",)
    config_axes = ("type", "layout")

    def kernel_name(self, v: Variant) -> str:
        layout = "" if v["layout"] == "row_major" else f"{v['layout']}_"
        tile = f"{v['rows']}x{v['columns']}x{Tile(v).depth}"
        return f"{v['type']}_matmul_{layout}{tile}_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        return ["src/simd/prefetch.h", *simd_headers(isa.int.simd, "products")]

    def selection_key(self, v: Variant) -> Hashable:
        return (v.method.name, *v.axes.values())  # The cost estimate sees all of these.

    def check(self, v: Variant) -> None:
        tile = Tile(v)
        if v["type"] not in v.method["types"]:
            raise BadTile(
                f"{v.method.name} cannot do type: {v['type']}",
                f"use one of: {', '.join(v.method['types'])}",
            )
        require_one_group(v, tile.step_depth)
        if tile.block > 1:
            self._check_blocked(v, tile)
        if tile.form == "inner":
            if v["columns"] > 4:  # noqa: PLR2004
                raise BadTile("an inner product tile is too wide", "use at most 4 columns")
        elif tile.form == "tall":
            if tile.block == 1:
                raise BadTile(f"{v.method.name} is for blocked layouts", "use mk4 or mk8")
            require_multiple(v, "rows", tile.lanes)
            require_multiple(v, "columns", 4)
        elif tile.form == "narrow":
            if (v["rows"], v["columns"]) != (8, 8):
                raise BadTile("the narrow method has one tile", "use 8 rows and 8 columns")
        else:
            require_multiple(v, "columns", max(tile.lanes // tile.block, 1))

    def _check_blocked(self, v: Variant, tile: Tile) -> None:
        if v["type"] not in _BLOCKED_TYPES[v["layout"]]:
            raise BadTile(
                f"{v['type']} has no layout {v['layout']}",
                f"use one of: {', '.join(_BLOCKED_TYPES[v['layout']])}",
            )
        require_multiple(v, "rows", tile.block)
        if tile.form == "blocked":
            fits = tile.step_depth <= tile.block and v.method["step"] in ("broadcast", "lane")
        else:
            fits = tile.form == "tall" or (v.method["step"] == "mla8" and v["rows"] == tile.block)
        if not fits:
            raise BadTile(
                f"{v.method.name} cannot do this tile in {v['layout']}", "use another method"
            )

    def derive(self, v: Variant) -> Mapping[str, Any]:
        tile = Tile(v)
        step = v.method["step"]
        left, right, output = map(tile.cpp_type, (tile.left, tile.right, tile.product))
        lane = tile.cpp_type(tile.sum) if tile.is_float else f"u{tile.sum}_t"
        takes_excess = tile.form != "unpacked"
        takes_qu8 = takes_excess and tile.product == "int32" and tile.block == 1
        accumulates = tile.product != "float16" or tile.has_short_sums
        arch = "" if v.archs == v.isa.archs else f"_{'_'.join(v.archs)}"
        size = f"{v['rows']}x{v['columns']}"
        return {
            "core": f"{v.method.name}_{v['layout']}_{size}_{tile.left}_to_{tile.product}{arch}",
            "skeleton": tile.form if tile.form in ("inner", "narrow", "tall") else "tiles",
            "resumes": tile.is_float and accumulates,
            "prefetches": tile.form == "panels" and tile.right in ("float32", "int16"),
            # Bytes make so few steps that the branch which ends them shows.
            "unrolls": tile.has_all_edges and tile.left in _BYTES,
            "walk": tile.walk(),
            "step": step,
            "left_type": left,
            "right_type": right,
            "output_type": output,
            "lane_type": lane,
            # What the operands are loaded as, where they are not loaded by the shared step.
            "element_type": lane if tile.is_float else right,
            "register": tile.register(),
            "block": tile.block,
            "lanes": tile.lanes,
            "group": tile.group,
            "depth": tile.depth,
            "step_depth": tile.step_depth,
            "heights": tile.heights(v["rows"]),
            "widths": tile.widths(v["columns"]),
            "has_all_edges": tile.has_all_edges,
            "pairs_rows": step == "mmla",
            "accumulates": accumulates,
            "has_zero_points": v["type"] == "qu8s32",
            "has_row_excess": takes_qu8 and tile.right in _BYTES,
            "has_column_excess": step == "biased"
            or (takes_excess and tile.left == "uint8")
            or (takes_qu8 and tile.left == "int8"),
        }

    def fields(self, v: Variant) -> Mapping[str, Field]:
        tile = Tile(v)
        _, middle_strip, short_strip, *_ = [*tile.heights(v["rows"]), 1, 1]
        # In hundredths of a cycle. 512-bit instructions run at full rate on some processors and at
        # half on others.
        cost = (85 if tile.lanes == _MASKED_LANES else 50) * v.method["instructions"]
        # Integers read in place take a full 32-bit multiplication, which is slow, and an addition.
        widens = tile.form == "unpacked" and v["type"] != "f32"
        if tile.form in ("panels", "unpacked") and outgrows_registers(
            v, v["rows"], v["columns"] // tile.lanes
        ):
            cost *= SPILL_FACTOR
        descriptor: dict[str, Field] = {
            "form": Enumerator("GemmForm", tile.form),
            "input": Enumerator("DataType", _TYPES[v["type"]][0]),
            "output": Enumerator("DataType", tile.product),
            "block": tile.block,
            "left": Enumerator("DataType", tile.left),
            "right": Enumerator("DataType", tile.right),
            "sum": Enumerator("DataType", tile.sum),
            "rows": v["rows"],
            "columns": v["columns"],
            "depth": tile.depth,
            "middle_strip": middle_strip,
            "short_strip": short_strip,
            "lanes": tile.lanes,
            "group": tile.group,
            "biases_left": v.method["step"] == "biased",
            "sums_pairs_in_16_bits": "no_minus_128" in v.method.requires,
            "product_cost": cost * (2 if widens else 1),
        }
        return {"tile": descriptor}
