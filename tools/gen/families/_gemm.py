"""What the families of the form `windows` share. They differ in their types and their epilogue."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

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
from tools.gen.isas import Isa, Vectors
from tools.gen.values import Choice, Integer, Kind, Word

_TYPES = {
    "int8": "int8_t",
    "uint8": "uint8_t",
    "int16": "int16_t",
    "int32": "int32_t",
    "float32": "float",
}
# Right sides that are widened as they are loaded. See src/simd/common/products.h.
_STORED_TYPES = {"int8": "StoredInt8", "float16": "uint16_t", "bfloat16": "StoredBfloat16"}
_MAX_SUMS = 32
_MATRIX_UNIT = "matrix_unit"
# A tile that spills is about half as fast. This keeps selection away from it.
SPILL_FACTOR = 4
# With fewer rows, or with bytes, a step has no time to spare; with more, no registers.
_PREFETCHING_ROWS = range(4, 8)


def require_one_group(v: Variant, depth: int) -> None:
    if v.method["step"] in ("broadcast", "split", "mmla") and depth != v.method["group"]:
        raise BadTile(
            f"the step {v.method['step']} takes one group, not a depth of {depth}",
            f"give {v.method.name} the depth {v.method['group']}",
        )


class GemmFamily(Family):
    package = "gemm"
    template = "gemm/gemm.j2"
    is_timed = True
    forbids_spills = True
    simd: tuple[str, ...] = (
        "amx",
        "dot",
        "float",
        "half",
        "in_order",
        "int",
        "partial",
        "prefetch",
        "products",
        "soft_half",
    )
    axes: Mapping[str, Kind] = {"rows": Integer(1, 32), "columns": Integer(1, 128)}
    method_keys: ClassVar[Mapping[str, Kind]] = {
        "skeleton": Choice("windows", _MATRIX_UNIT, default="windows"),
        "step": Word(r"\w+", default="broadcast"),
        "left": Choice(*_TYPES),
        "right": Choice(*_TYPES),
        "stored": Choice("same", *_STORED_TYPES, default="same"),
        "group": Choice(1, 2, 4, 8),
        "depth": Choice(1, 2, 4, 8, 16, 64),
        "cost": Integer(1, 200),
        "latency": Integer(1, 200, default=40),
    }

    prefix: ClassVar[str]
    epilogue: ClassVar[str]  # A file in templates/gemm/epilogues.
    sum: ClassVar[str]
    output: ClassVar[str]
    # How many products an int32 is sure to hold, if the sums must not wrap.
    safe_products: ClassVar[int] = 0

    def vectors(self, isa: Isa) -> Vectors:
        return isa.float if self.sum == "float32" else isa.int

    def vector_columns(self, v: Variant) -> int:
        return self.vectors(v.isa).lanes // (2 if v.method["step"] == "split" else 1)

    def kernel_name(self, v: Variant) -> str:
        tile = f"{v['rows']}x{v['columns']}x{v.method['depth']}"
        mode = [v["requant"]] if "requant" in v.axes else []
        return "_".join([self.prefix, tile, *mode, v.isa.name, v.method.name])

    def includes(self, isa: Isa) -> list[str]:
        # Only an ISA whose floats and integers share a base has the conversions of products.h.
        topics = ("products",) if self.vectors(isa) == isa.int else ("dot", "float")
        shared = ["src/kernels/gemm/tile_access.h", "src/simd/prefetch.h"]
        matrix_unit = ("amx",) if isa.implies("amx") else ()
        in_order = ("in_order",) if isa.implies("neonfma") else ()
        return [*shared, *simd_headers(self.vectors(isa).simd, *topics, *matrix_unit, *in_order)]

    def check(self, v: Variant) -> None:
        if v.method["skeleton"] == _MATRIX_UNIT:
            if (v["rows"], v["columns"], v.method["depth"]) != (32, 32, 64):
                raise BadTile(f"{v.method.name} has one tile", "use 32 rows by 32 columns, 64 deep")
            return
        require_multiple(v, "columns", self.vector_columns(v))
        require_one_group(v, v.method["depth"])
        if v.method["step"].endswith("_in_order") and (
            v.archs != ("aarch64",) or v.method["depth"] != (4 if self.sum == "float32" else 16)
        ):
            raise BadTile(f"{v.method.name} takes 16 bytes a step, on AArch64", "say arch: aarch64")
        if v.method["step"].startswith("mmla"):
            require_multiple(v, "rows", 2)
        if v["rows"] * v["columns"] // self.vector_columns(v) > _MAX_SUMS:
            raise BadTile(f"the tile has more than {_MAX_SUMS} vectors of sums", "make it smaller")

    def selection_key(self, v: Variant) -> tuple[Any, ...]:
        return (*v.axes.values(), v.method["depth"], v.method["stored"])

    def derive(self, v: Variant) -> Mapping[str, Any]:
        lanes = self.vectors(v.isa).lanes
        right, stored = v.method["right"], v.method["stored"]
        whole_vectors = v["columns"] % lanes == 0
        return {
            **{key: v.method[key] for key in ("skeleton", "step", "group", "depth")},
            # Whichever side is the shorter stays in registers for a step.
            "holds_groups": right == "float32"
            and 1 < v["rows"] < v["columns"] // self.vector_columns(v)
            and not v.isa.implies("avx512skx"),
            "split": v.method["step"] == "split",
            "vector_columns": self.vector_columns(v),
            "bias_columns": math.ceil(v["columns"] / lanes) * lanes,
            "totals": math.ceil(v["rows"] * v["columns"] / lanes),
            "scale_vectors": math.lcm(v["columns"], lanes) // lanes,
            "stores_partial_vectors": self.output == "float32" and lanes > 1 and whole_vectors,
            "accumulates": self.epilogue == "clamp",
            "prefetches": v["rows"] in _PREFETCHING_ROWS and right == "float32",
            "safe_steps": self.safe_products // v.method["depth"],
            "left_type": _TYPES[v.method["left"]],
            "right_type": _TYPES[right],
            "stored_type": _STORED_TYPES.get(stored, _TYPES[right]),
            "sum_type": _TYPES[self.sum],
            "output_type": _TYPES[self.output],
            "epilogue": self.epilogue,
        }

    def fields(self, v: Variant) -> Mapping[str, Field]:
        left, stored = v.method["left"], v.method["stored"]
        widened = left == "int16" and self.output != "int16"
        by_lines = v.method["skeleton"] == _MATRIX_UNIT
        vectors = v["columns"] // self.vector_columns(v)
        spills = not by_lines and outgrows_registers(v, v["rows"], vectors)
        tile: dict[str, Field] = {
            "form": Enumerator("GemmForm", "windows"),
            "epilogue": Enumerator("Epilogue", self.epilogue),
            "input": Enumerator("DataType", "uint8" if widened else left),
            "output": Enumerator("DataType", self.output),
            "left": Enumerator("DataType", left),
            "right": Enumerator("DataType", v.method["right"] if stored == "same" else stored),
            "sum": Enumerator("DataType", self.sum),
            "rows": v["rows"],
            "columns": v["columns"],
            "depth": v.method["depth"],
            "lanes": self.vectors(v.isa).lanes,
            "group": v.method["group"],
            "splits": v.method["step"] == "split",
            "by_lines": by_lines,
            "widens_right": stored != "same",
            "product_cost": 10 * v.method["cost"] * (SPILL_FACTOR if spills else 1),
            "latency": 10 * v.method["latency"],
        }
        return {"tile": tile}
