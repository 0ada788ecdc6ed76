"""What the three convolution GEMM families share: tiles, their costs and their descriptors."""

from collections.abc import Mapping
from typing import Any, ClassVar

from tools.gen.family import BadTile, Enumerator, Family, Field, Variant, require_multiple
from tools.gen.values import Choice, Integer, Kind

_TYPES = {
    "int8": ("int8_t", 1),
    "uint8": ("uint8_t", 1),
    "int16": ("int16_t", 2),
    "float32": ("float", 4),
}
_MAX_SUMS = 32

# Costs are in tenths of a cycle.
_BROADCAST_COST = 5
_L2_COST_PER_32_BYTES = 12
# Some processors split a 16-lane instruction in two. Even there it saves a little.
_WIDTH_COST = {16: 1.7}
_LATENCY = 40
_ROW_COST_PER_STEP = 1.5
_TILE_OVERHEAD = 30
_ROW_COST_PER_TILE = 8
# The output stage of about this many vectors overlaps the start of the next tile.
_HIDDEN_SUMS = 4


class GemmFamily(Family):
    package = "gemm"
    template = "gemm/convolution.j2"
    axes: ClassVar[Mapping[str, Kind]] = {"rows": Integer(1, 16), "columns": Integer(1, 128)}
    method_keys: ClassVar[Mapping[str, Kind]] = {
        "step": Choice("broadcast", "lane", "mmla"),
        "left": Choice(*_TYPES),
        "right": Choice(*_TYPES),
        "group": Choice(1, 2, 4, 8),
        "depth": Choice(1, 2, 4, 8),
        "cost": Integer(1, 200),
    }

    prefix: ClassVar[str]
    # A file in templates/gemm/stages, and what it costs for each vector of sums.
    stage: ClassVar[str]
    stage_cost: ClassVar[int]
    sum_type: ClassVar[str]
    output_type: ClassVar[str]

    def lanes(self, v: Variant) -> int:
        return (v.isa.float if self.sum_type == "float" else v.isa.int).lanes

    def kernel_name(self, v: Variant) -> str:
        tile = f"{v['rows']}x{v['columns']}x{v.method['depth']}"
        mode = [v["requant"]] if "requant" in v.axes else []
        return "_".join([self.prefix, tile, *mode, v.isa.name, v.method.name])

    def check(self, v: Variant) -> None:
        require_multiple(v, "columns", self.lanes(v))
        if v.method["step"] == "mmla":
            require_multiple(v, "rows", 2)
        if v["rows"] * v["columns"] > _MAX_SUMS * self.lanes(v):
            raise BadTile(f"the tile has more than {_MAX_SUMS} vectors of sums", "make it smaller")

    def selection_key(self, v: Variant) -> tuple[Any, ...]:
        return (*v.axes.values(), v.method["depth"])

    def derive(self, v: Variant) -> Mapping[str, Any]:
        return {
            **{key: v.method[key] for key in ("step", "group", "depth")},
            "lanes": self.lanes(v),
            "left_type": _TYPES[v.method["left"]][0],
            "right_type": _TYPES[v.method["right"]][0],
            "sum_type": self.sum_type,
            "output_type": self.output_type,
            "stage": self.stage,
            "namespace": "",
        }

    def fields(self, v: Variant) -> Mapping[str, Field]:
        left = v.method["left"]
        sums = v["rows"] * v["columns"] // self.lanes(v)
        tile: dict[str, Field] = {
            "rows": v["rows"],
            "columns": v["columns"],
            "depth": v.method["depth"],
            "group": v.method["group"],
            "lanes": self.lanes(v),
            "input": Enumerator("DataType", "uint8" if left == "int16" else left),
            "left": Enumerator("DataType", left),
            "right": Enumerator("DataType", v.method["right"]),
            "step_cost": self._step_cost(v, sums),
            "tile_cost": self._tile_cost(v, sums),
        }
        return {"tile": tile}

    def _tile_cost(self, v: Variant, sums: int) -> int:
        stage = max(sums - _HIDDEN_SUMS, 0) * self.stage_cost
        return int(_TILE_OVERHEAD + v["rows"] * _ROW_COST_PER_TILE + stage)

    def _step_cost(self, v: Variant, sums: int) -> int:
        """A step is bound by its multiplies, by its loads or by the latency of one sum."""
        groups = v.method["depth"] // v.method["group"]
        weight_bytes = v["columns"] * v.method["depth"] * _TYPES[v.method["right"]][1]
        multiplies = sums * groups * v.method["cost"] * _WIDTH_COST.get(self.lanes(v), 1)
        row_loads = v["rows"] * _BROADCAST_COST
        weight_loads = weight_bytes * _L2_COST_PER_32_BYTES // 32
        bound = max(multiplies, row_loads + weight_loads / 2, weight_loads, groups * _LATENCY)
        return int(bound + v["rows"] * _ROW_COST_PER_STEP)
