"""The fixed-point logarithm."""

import itertools
import math
from collections.abc import Mapping
from typing import Any

from tools.gen.family import Family, Field, Variant, require_multiple, simd_headers
from tools.gen.isas import Isa
from tools.gen.values import Integer

_SEGMENTS = 128

# How far log2(1 + f) lies above f at the ends of each segment, with 16 fractional bits.
CORRECTIONS = tuple(
    round(65536 * (math.log2(1 + j / _SEGMENTS) - j / _SEGMENTS)) for j in range(_SEGMENTS + 1)
)


def _step(v: Variant) -> int:
    return int(v.method["vectors"]) * v.isa.int.lanes


class U32Vlog(Family):
    package = "elementwise"
    template = "elementwise/u32_vlog.j2"
    simd = ("float", "gather", "int", "partial")
    axes = {"tile": Integer(1, 128)}
    # How many vectors of input the method takes at once.
    method_keys = {"vectors": Integer(1, 4, default=1)}
    tuning_axes = ("tile",)

    def kernel_name(self, v: Variant) -> str:
        return f"u32_vlog_u{v['tile']}_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        gathers = isa.int.simd in ("avx", "neon", "wasm")
        return simd_headers(isa.int.simd, "gather" if gathers else "int")

    def check(self, v: Variant) -> None:
        require_multiple(v, "tile", _step(v))

    def derive(self, v: Variant) -> Mapping[str, Any]:
        return {
            "step": _step(v),
            "corrections": CORRECTIONS,
            "slopes": [end - start for start, end in itertools.pairwise(CORRECTIONS)],
        }

    def fields(self, v: Variant) -> Mapping[str, Field]:
        return {"tile": v["tile"]}
