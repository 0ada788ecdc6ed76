"""Reads specs/costs: what the product kernels take on each microarchitecture."""

from dataclasses import dataclass
from pathlib import Path

from tools.gen import document
from tools.gen.document import Node
from tools.gen.isas import Targets
from tools.gen.values import LOWER_NAME, Choice, Integer, ListOf, Sentence, Word

FOLDER = "specs/costs"
MOST_TENTHS = 2**16 - 1
_MOST_TABLES = 8  # kMostCostTables in src/kernels/gemm/gemm.h.


@dataclass(frozen=True)
class CostTable:
    name: str
    cores: tuple[str, ...]
    nearest_for: str | None  # An ISA.
    factors: str
    # By kernel: a step and the rest of a tile, in tenths of a cycle. 0 stands for an estimate.
    timings: dict[str, tuple[int, int]]


def read_cost_tables(root: Path, targets: Targets) -> list[CostTable]:
    paths = sorted((root / FOLDER).glob("[!.]*.yaml"))
    if len(paths) > _MOST_TABLES:
        raise document.SpecError(FOLDER, f"more than {_MOST_TABLES} tables", "remove the oldest")
    return [_read_table(path.stem, document.load(path, root), targets) for path in paths]


def _read_table(name: str, node: Node, targets: Targets) -> CostTable:
    top = node.fields(["source", "cores", "factors", "kernels"], ["format", "nearest_for"])
    document.check_format(top)
    Sentence().read(top["source"], "source")
    if not name.isidentifier() or not name.isascii():
        raise node.error(f"a table cannot be called {name!r}", "use letters, digits and _")
    timings = {}
    for key, row in top["kernels"].entries():
        fields, tenths = row.fields(["step"], ["tile"]), Integer(0, MOST_TENTHS)
        timings[LOWER_NAME.read(key, "a kernel")] = (
            tenths.read(fields["step"], "step"),
            tenths.read(fields["tile"], "tile") if "tile" in fields else 0,
        )
    return CostTable(
        name=name,
        cores=ListOf(Word(r"[a-z0-9-]+")).read(top["cores"], "a core"),
        nearest_for=top["nearest_for"].one_of(targets.isas, "ISA")
        if "nearest_for" in top
        else None,
        factors=Choice("zen", "ice_lake").read(top["factors"], "factors"),
        timings=timings,
    )
