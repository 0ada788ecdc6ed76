"""Matrix transposition. A tile is a few vectors, and this works out the shuffles between them."""

from collections.abc import Hashable, Mapping
from typing import Any

from tools.gen.family import BadTile, Family, Field, Variant
from tools.gen.isas import Isa
from tools.gen.values import Choice, Integer


def _lanes(v: Variant) -> int:
    """A tile's longer side is one vector."""
    return int(max(v["rows"], v["columns"]))


def _gather_masks(v: Variant) -> list[list[list[int]]]:
    """For each output vector, the two-operand shuffles that merge in input vectors 1, 2, ...

    The first operand starts as input vector 0. A lane that is filled later is -1: any value.
    """
    rows, columns, lanes = v["rows"], v["columns"], _lanes(v)
    vectors = min(rows, columns)

    def pick(output: int, lane: int, merged: int) -> int:
        column, row = divmod(output * lanes + lane, rows)
        source, source_lane = divmod(row * columns + column, lanes)
        if source > merged:
            return -1
        if source == merged:
            return int(lanes + source_lane)
        return int(source_lane) if merged == 1 else lane

    return [
        [[pick(output, lane, merged) for lane in range(lanes)] for merged in range(1, vectors)]
        for output in range(vectors)
    ]


class Transpose(Family):
    package = "movement"
    template = "movement/transpose.j2"
    simd = ("partial",)
    axes = {"bits": Choice(8, 16, 32, 64), "rows": Integer(1, 64), "columns": Integer(1, 64)}

    def kernel_name(self, v: Variant) -> str:
        return f"x{v['bits']}_transpose_{v['rows']}x{v['columns']}_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        return ["src/simd/partial.h"]

    def check(self, v: Variant) -> None:
        short, lanes = min(v["rows"], v["columns"]), v.isa.int.bytes * 8 // v["bits"]
        fits, wanted = {
            "element": (_lanes(v) == 1, "1 by 1"),
            "zip": (short == _lanes(v) == lanes > 1, f"{lanes} by {lanes}"),
            "halves": (short == _lanes(v) == lanes > 2, f"{lanes} by {lanes}"),
            "gather": (1 < short < _lanes(v) == lanes, f"{lanes} on one side, fewer on the other"),
        }[v.method.name]
        if not fits:
            raise BadTile(
                f"{v.method.name} on {v.isa.name} cannot do {v['rows']} by {v['columns']}",
                f"use {wanted}",
            )

    def derive(self, v: Variant) -> Mapping[str, Any]:
        lanes = _lanes(v)
        zipped = [lane // 2 + lane % 2 * lanes for lane in range(lanes)]
        half = lanes // 2
        half_zipped = [start + index for start in (0, half) for index in zipped[:half]]
        low_halves = [*range(half), *range(lanes, lanes + half)]
        return {
            "element_bytes": v["bits"] // 8,
            "vector_bytes": lanes * v["bits"] // 8,
            "vectors": min(v["rows"], v["columns"]),
            "strip_rows": 64 if v["bits"] == 8 else 32,  # At least a cache line of output.
            "zip_masks": [zipped, [index + lanes // 2 for index in zipped]],
            "half_zip_masks": [half_zipped, [index + half // 2 for index in half_zipped]],
            "half_swap_masks": [low_halves, [index + half for index in low_halves]],
            "zip_rounds": lanes.bit_length() - 1,
            "gather_masks": _gather_masks(v),
        }

    def fields(self, v: Variant) -> Mapping[str, Field]:
        return {
            "element_bytes": v["bits"] // 8,
            "rows": v["rows"],
            "columns": v["columns"],
            "dense_input": v["columns"] < v["rows"],
            "dense_output": v["rows"] < v["columns"],
        }

    def config_key(self, v: Variant) -> Hashable:
        return f"bits: {v['bits']}"
