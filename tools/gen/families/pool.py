"""Average and max pooling of codes and of floats."""

from collections.abc import Mapping
from typing import Any

from tools.gen.family import BadTile, Enumerator, Family, Field, Variant, simd_headers
from tools.gen.isas import Isa
from tools.gen.values import Choice, Integer

# An operation's reducer, and the elements that it works on. Each has a struct and a file in
# templates/pooling/reducers of its name; a reducer also has a PoolOperation.
_REDUCERS = {
    "x8_avgpool": ("average_codes", "codes"),
    "x8_maxpool": ("max_codes", "codes"),
    "s16_avgpool": ("average_shorts", "shorts"),
    "s16_maxpool": ("max_shorts", "shorts"),
    "f32_avgpool": ("average_floats", "floats"),
    "f32_longavgpool": ("average_many_floats", "floats"),
    "f32_maxpool": ("max_floats", "floats"),
    "f32_argmaxpool": ("arg_max_floats", "floats"),
}


def _elements(v: Variant) -> str:
    return _REDUCERS[v["op"]][1]


def _channels(v: Variant) -> int:
    return int(v["vectors"] * (v.isa.int.bytes if _elements(v) == "codes" else v.isa.float.lanes))


class Pool(Family):
    package = "pooling"
    template = "pooling/pool.j2"
    simd = ("average", "float", "int", "partial", "shorts")
    axes = {"op": Choice(*_REDUCERS), "vectors": Integer(1, 8)}
    config_axes = ("op",)
    tuning_axes = ("vectors",)

    def kernel_name(self, v: Variant) -> str:
        return f"{v['op']}_{_channels(v)}c_{v.isa.name}_{v.method.name}"

    def includes(self, isa: Isa) -> list[str]:
        if isa.int != isa.float:
            return simd_headers(isa.float.simd, "float")
        return [*simd_headers(isa.int.simd, "average"), *simd_headers("common", "shorts")]

    def check(self, v: Variant) -> None:
        if _elements(v) != "floats" and v.isa.int != v.isa.float:
            raise BadTile(
                f"{v.isa.name} has no integer vectors as wide as its floats", "use another ISA"
            )

    def derive(self, v: Variant) -> Mapping[str, Any]:
        return {
            "channels": _channels(v),
            "reducer": _REDUCERS[v["op"]][0],
            "is_max": v["op"].endswith("maxpool"),
            "elements": _elements(v),
        }

    def fields(self, v: Variant) -> Mapping[str, Field]:
        return {
            "operation": Enumerator("PoolOperation", _REDUCERS[v["op"]][0]),
            "channels": _channels(v),
        }
