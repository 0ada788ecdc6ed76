"""The cells of recurrent layers."""

from collections.abc import Mapping

from tools.gen.family import Enumerator, Family, Field, Variant, require_int_lanes, simd_headers
from tools.gen.isas import Isa
from tools.gen.values import Choice


class RecurrentCell(Family):
    package = "recurrent"
    template = "recurrent/cell.j2"
    simd = ("float", "int", "math", "partial")
    axes = {"op": Choice("f32_rnn", "f32_lstm", "quantized_lstm")}
    config_axes = ("op",)

    def kernel_name(self, v: Variant) -> str:
        return f"{v['op']}_cell_u{v.isa.float.lanes}_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        return simd_headers(isa.float.simd, "math")

    def check(self, v: Variant) -> None:
        require_int_lanes(v)

    def fields(self, v: Variant) -> Mapping[str, Field]:
        return {"operation": Enumerator("CellOperation", v["op"]), "lanes": v.isa.float.lanes}
