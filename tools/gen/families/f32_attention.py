"""Fused attention. Each method is one AttentionPass, and one file in templates/attention."""

from collections.abc import Hashable, Mapping
from typing import Any

from tools.gen.family import (
    BadTile,
    Enumerator,
    Family,
    Field,
    Variant,
    require_multiple,
    simd_headers,
)
from tools.gen.isas import Isa
from tools.gen.values import Integer


class F32Attention(Family):
    package = "attention"
    template = "attention/f32_attention.j2"
    simd = ("across", "float", "int", "math", "partial", "pin")
    axes = {"queries": Integer(1, 96)}

    def kernel_name(self, v: Variant) -> str:
        return f"f32_attention_{v['queries']}q_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        return [*simd_headers(isa.int.simd, "across", "math"), "src/simd/pin.h"]

    def check(self, v: Variant) -> None:
        if v.method.name == "many_queries":
            require_multiple(v, "queries", v.isa.int.lanes)
        elif v["queries"] > (most := 4 if v.method.name == "few_queries" else 1):
            raise BadTile(
                f"{v.method.name} cannot do {v['queries']} queries", f"use at most {most}"
            )

    def derive(self, v: Variant) -> Mapping[str, Any]:
        return {"pass_name": v.method.name}

    def fields(self, v: Variant) -> Mapping[str, Field]:
        return {"pass": Enumerator("AttentionPass", v.method.name), "queries": v["queries"]}

    def config_key(self, v: Variant) -> Hashable:
        return v.method.name

    def selection_key(self, v: Variant) -> Hashable:
        return v.method.name
