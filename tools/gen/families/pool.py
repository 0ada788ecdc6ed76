"""Average and max pooling of 8-bit codes and of floats."""

from collections.abc import Mapping
from typing import Any

from tools.gen.family import BadTile, Enumerator, Family, Field, Variant, simd_headers
from tools.gen.isas import Isa
from tools.gen.values import Choice, Integer

# Each has a PoolOperation, a reducer struct and a file in templates/pooling/reducers of this name.
_REDUCERS = {
    "x8_avgpool": "average_codes",
    "x8_maxpool": "max_codes",
    "f32_avgpool": "average_floats",
    "f32_maxpool": "max_floats",
}


def _on_codes(v: Variant) -> bool:
    return bool(v["op"].startswith("x8"))


def _channels(v: Variant) -> int:
    return int(v["vectors"] * (v.isa.int.bytes if _on_codes(v) else v.isa.float.lanes))


class Pool(Family):
    package = "pooling"
    template = "pooling/pool.j2"
    simd = ("average", "float", "int", "partial")
    axes = {"op": Choice(*_REDUCERS), "vectors": Integer(1, 8)}
    config_axes = ("op",)
    tuning_axes = ("vectors",)

    def kernel_name(self, v: Variant) -> str:
        return f"{v['op']}_{_channels(v)}c_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        return simd_headers(isa.float.simd, "average" if isa.int == isa.float else "float")

    def check(self, v: Variant) -> None:
        if _on_codes(v) and v.isa.int != v.isa.float:
            raise BadTile(
                f"{v.isa.name} has no integer vectors as wide as its floats", "use another ISA"
            )

    def derive(self, v: Variant) -> Mapping[str, Any]:
        return {
            "channels": _channels(v),
            "reducer": _REDUCERS[v["op"]],
            "is_max": v["op"].endswith("maxpool"),
            "elements": "codes" if _on_codes(v) else "floats",
        }

    def fields(self, v: Variant) -> Mapping[str, Field]:
        return {
            "operation": Enumerator("PoolOperation", _REDUCERS[v["op"]]),
            "channels": _channels(v),
        }
