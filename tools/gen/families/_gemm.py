"""What the three convolution GEMM families share: tiles, their costs and their descriptors."""

import math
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
_PACKED_TOGETHER = 4  # Columns: kBundle in src/kernels/gemm/pack.cc.

# Costs are in tenths of a cycle.
_LOAD_COST = 6
_L2_COST_PER_64_BYTES = 20
_LATENCY = 40
# Instructions beside the multiplies are not free: another thread may share the core.
_STEP_OVERHEAD = 3
_LOAD_ISSUE_COST = 0.5
_TILE_OVERHEAD = 30
_STORE_COST = 3
_JOIN_COST = 10


class GemmFamily(Family):
    package = "gemm"
    template = "gemm/convolution.j2"
    axes: ClassVar[Mapping[str, Kind]] = {"rows": Integer(1, 16), "columns": Integer(1, 128)}
    method_keys: ClassVar[Mapping[str, Kind]] = {
        "step": Choice("broadcast", "split", "lane", "mmla"),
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

    def vector_columns(self, v: Variant) -> int:
        return self.lanes(v) // (2 if v.method["step"] == "split" else 1)

    def sums(self, v: Variant) -> int:
        return int(v["rows"] * v["columns"] // self.vector_columns(v))

    def totals(self, v: Variant) -> int:
        """The vectors that the output stage takes."""
        return math.ceil(int(v["rows"] * v["columns"]) / self.lanes(v))

    def kernel_name(self, v: Variant) -> str:
        tile = f"{v['rows']}x{v['columns']}x{v.method['depth']}"
        mode = [v["requant"]] if "requant" in v.axes else []
        return "_".join([self.prefix, tile, *mode, v.isa.name, v.method.name])

    def check(self, v: Variant) -> None:
        require_multiple(v, "columns", max(self.vector_columns(v), _PACKED_TOGETHER))
        if v.method["step"] == "mmla":
            require_multiple(v, "rows", 2)
        if self.sums(v) > _MAX_SUMS:
            raise BadTile(f"the tile has more than {_MAX_SUMS} vectors of sums", "make it smaller")

    def selection_key(self, v: Variant) -> tuple[Any, ...]:
        return (*v.axes.values(), v.method["depth"])

    def derive(self, v: Variant) -> Mapping[str, Any]:
        lanes = self.lanes(v)
        whole_vectors = v["columns"] % lanes == 0
        return {
            **{key: v.method[key] for key in ("step", "group", "depth")},
            "split": v.method["step"] == "split",
            "vector_columns": self.vector_columns(v),
            "bias_columns": math.ceil(v["columns"] / lanes) * lanes,
            "totals": self.totals(v),
            "stage_vectors": math.lcm(v["columns"], lanes) // lanes,
            "stores_partial_vectors": self.output_type == "float" and lanes > 1 and whole_vectors,
            "left_type": _TYPES[v.method["left"]][0],
            "right_type": _TYPES[v.method["right"]][0],
            "sum_type": self.sum_type,
            "output_type": self.output_type,
            "stage": self.stage,
        }

    def fields(self, v: Variant) -> Mapping[str, Field]:
        left = v.method["left"]
        tile: dict[str, Field] = {
            "rows": v["rows"],
            "columns": v["columns"],
            "depth": v.method["depth"],
            "group": v.method["group"],
            "lanes": self.lanes(v),
            "input": Enumerator("DataType", "uint8" if left == "int16" else left),
            "left": Enumerator("DataType", left),
            "right": Enumerator("DataType", v.method["right"]),
            "step_cost": self._step_cost(v),
            "tile_cost": self._tile_cost(v),
        }
        return {"tile": tile}

    def _tile_cost(self, v: Variant) -> int:
        join = _JOIN_COST if v.method["step"] == "split" else 0
        stage = self.totals(v) * (self.stage_cost + join)
        # A row is stored in equal pieces, none of which straddles two vectors.
        per_vector = self.lanes(v) * (1 if self.output_type == "float" else 4)
        pieces = int(v["rows"] * v["columns"]) // math.gcd(v["columns"], per_vector)
        return _TILE_OVERHEAD + stage + pieces * _STORE_COST

    def _step_cost(self, v: Variant) -> int:
        """A step is bound by its multiplies, by its loads or by the latency of one sum."""
        groups = v.method["depth"] // v.method["group"]
        weight_bytes = v["columns"] * v.method["depth"] * _TYPES[v.method["right"]][1]
        multiplies = self.sums(v) * groups * v.method["cost"]
        loads = v["rows"] + groups * v["columns"] // self.vector_columns(v)
        from_l2 = weight_bytes * _L2_COST_PER_64_BYTES / 64
        bound = max(multiplies, loads * _LOAD_COST, from_l2, groups * _LATENCY)
        return round(float(bound + _STEP_OVERHEAD + loads * _LOAD_ISSUE_COST))
