"""A family that has no Python of its own: a spec, a template, a contract and a reference."""

import re
from collections.abc import Mapping
from pathlib import Path

from tools.gen.document import Node, SpecError
from tools.gen.family import Family, Variant, require_int_lanes, simd_headers
from tools.gen.isas import Isa
from tools.gen.values import LOWER_NAME, Integer, ListOf

PACKAGE = "simple"

# Where each of a new family's files goes, by its name in the folder `scaffold`.
_FILES = {
    "spec": "specs/{}.yaml",
    "template": "templates/simple/{}.j2",
    "contract": "src/kernels/simple/{}.h",
    "reference": "test/reference/simple/{}.h",
}
_RESERVED_AXES = ("isa", "method", "arch", "ship", "priority", "spills", "assembly", "name")


class SimpleFamily(Family):
    """Its spec names the topics of src/simd that it includes, and any unrollings as axes."""

    package = PACKAGE
    simd = ("every_topic",)

    def __init__(self, name: str, top: Mapping[str, Node]) -> None:
        self.name = name
        self.template = f"{PACKAGE}/{name}.j2"
        self.topics = ListOf(LOWER_NAME).read(top["simd"], "a topic")
        self.tuning_axes = ListOf(LOWER_NAME).read(top["axes"], "an axis") if "axes" in top else ()
        for axis in set(self.tuning_axes).intersection(_RESERVED_AXES):
            raise top["axes"].error(f"{axis} already has a meaning", "give the axis another name")
        self.axes = dict.fromkeys(self.tuning_axes, Integer(1, 512))

    def kernel_name(self, v: Variant) -> str:
        tile = [f"{size}{axis[0]}" for axis, size in v.axes.items()]
        return "_".join([self.name, *tile, v.isa.name, v.method.name])

    def includes(self, isa: Isa) -> list[str]:
        return simd_headers(isa.int.simd, *self.topics)

    def check(self, v: Variant) -> None:
        require_int_lanes(v)


def scaffold(name: str, root: Path) -> dict[str, str]:
    """The files of a new family that works as it stands, by their paths."""
    if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)+", name):
        raise SpecError("--new", f"a family cannot be called {name!r}", "name it like f32_rms_norm")
    files = {}
    for role, pattern in _FILES.items():
        if (root / (path := pattern.format(name))).exists():
            raise SpecError(path, "it exists already", "choose another name")
        text = (Path(__file__).with_name("scaffold") / f"{role}.txt").read_text(encoding="utf-8")
        files[path] = text.replace("@name@", name).replace("@Name@", name.title().replace("_", ""))
    return files
