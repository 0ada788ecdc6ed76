"""What the int8 and float unipass depthwise families share: templates/dwconv/unipass.j2."""

from typing import Any

from tools.gen.document import Node
from tools.gen.family import Field, Variant
from tools.gen.values import Integer, Kind

ANY_TAPS = "any"
# More pointers than this would not stay in registers across the channels.
_MOST_POINTERS_HELD = 9


class Taps(Kind):
    """A number of taps, or `any` for a kernel that loops over them."""

    def read(self, node: Node, key: str) -> int | str:
        return ANY_TAPS if node.scalar() == ANY_TAPS else Integer(1, 49).read(node, key)


TILE_AXES: dict[str, Kind] = {"taps": Taps(), "channels": Integer(1, 128)}


def tile_name(v: Variant) -> str:
    """9p16c, or np16c for any number of taps."""
    return f"{'n' if v['taps'] == ANY_TAPS else v['taps']}p{v['channels']}c"


def tile_fields(v: Variant) -> dict[str, Field]:
    return {"taps": 0 if v["taps"] == ANY_TAPS else v["taps"], "channel_tile": v["channels"]}


def skeleton_numbers(v: Variant, lanes: int) -> dict[str, Any]:
    any_taps = v["taps"] == ANY_TAPS
    return {
        "lanes": lanes,
        "vectors": v["channels"] // lanes,
        "any_taps": any_taps,
        "holds_pointers": not any_taps and v["taps"] <= _MOST_POINTERS_HELD,
        "method_file": f"dwconv/methods/{v.method['template']}.j2",
    }
