"""The softmax of each row of a matrix."""

from collections.abc import Mapping
from typing import Any

from tools.gen.family import Enumerator, Family, Field, Variant, simd_headers
from tools.gen.isas import Isa
from tools.gen.values import Choice

# Each one's SoftmaxOperation, and its file in templates/reduce/softmax.
_OPERATIONS = {
    "f32_softmax": ("floats", "floats"),
    "f32_logsoftmax": ("log_floats", "floats"),
    "x8_softmax": ("codes", "codes"),
}


class Softmax(Family):
    package = "reduce"
    template = "reduce/softmax.j2"
    simd = ("across", "float", "int", "math", "partial")
    axes = {"op": Choice(*_OPERATIONS)}
    config_axes = ("op",)

    def kernel_name(self, v: Variant) -> str:
        return f"{v['op']}_u{v.isa.int.lanes}_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        return simd_headers(isa.int.simd, "across", "math")

    def derive(self, v: Variant) -> Mapping[str, Any]:
        operation, file = _OPERATIONS[v["op"]]
        return {"operation": operation, "file": file}

    def fields(self, v: Variant) -> Mapping[str, Field]:
        return {"operation": Enumerator("SoftmaxOperation", _OPERATIONS[v["op"]][0])}
