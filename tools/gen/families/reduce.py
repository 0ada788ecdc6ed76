"""Reductions of each row of a matrix, or each column, to one value."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from tools.gen.family import Enumerator, Family, Field, Variant, simd_headers
from tools.gen.isas import Isa
from tools.gen.values import Choice, Integer


@dataclass(frozen=True)
class _Operation:
    name: str  # Of its ReduceOperation.
    file: str  # In templates/reduce/reducers.
    reducer: str  # The struct in that file.


_OPERATIONS = {
    "f32_sum": _Operation("sum_floats", "sum_floats", "SumFloats"),
    "f32_product": _Operation("product_floats", "fold_floats", "ProductFloats"),
    "f32_max": _Operation("max_floats", "fold_floats", "MaxFloats"),
    "f32_argmax": _Operation("arg_max_floats", "arg_max", "ArgMaxFloats"),
    "x8_sum": _Operation("sum_bytes", "sum_bytes", "SumBytes"),
    "x8_max": _Operation("max_bytes", "max_bytes", "MaxOfBytes"),
    "x8_argmax": _Operation("arg_max_bytes", "arg_max", "ArgMaxBytes"),
}


class Reduce(Family):
    package = "reduce"
    template = "reduce/reduce.j2"
    simd = ("across", "float", "ieee", "int", "partial")
    axes = {"op": Choice(*_OPERATIONS), "vectors": Integer(2, 8)}
    config_axes = ("op",)
    tuning_axes = ("vectors",)

    def kernel_name(self, v: Variant) -> str:
        return f"reduce_{v['op']}_{v['vectors']}v_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        return simd_headers(isa.int.simd, "across", "ieee")

    def derive(self, v: Variant) -> Mapping[str, Any]:
        operation = _OPERATIONS[v["op"]]
        return {"file": operation.file, "reducer": operation.reducer}

    def fields(self, v: Variant) -> Mapping[str, Field]:
        return {"operation": Enumerator("ReduceOperation", _OPERATIONS[v["op"]].name)}
