"""Reads specs/isas.yaml."""

import builtins
from dataclasses import dataclass

from tools.gen.document import Node, check_format
from tools.gen.values import LOWER_NAME, Integer, ListOf, Word

PORTABLE_ISA = "scalar"
MAX_ISAS = 64  # They are bits of one word.

# The words that src/configs/feature_words.cc reads, by the architecture that has them.
FEATURE_WORDS = {
    "cpuid_1_ecx": "x86_64",
    "cpuid_7_ebx": "x86_64",
    "cpuid_7_ecx": "x86_64",
    "cpuid_7_edx": "x86_64",
    "cpuid_7_1_eax": "x86_64",
    "cpuid_80000001_ecx": "x86_64",
    "xcr0": "x86_64",
    "xstate_permitted": "x86_64",
    "aarch64_hwcap": "aarch64",
    "aarch64_hwcap2": "aarch64",
    "armv7_hwcap": "armv7",
    "armv7_hwcap2": "armv7",
    "riscv64_hwcap": "riscv64",
}

_COPTS = ListOf(Word(r"-[\w.+=,-]+"))


@dataclass(frozen=True)
class Vectors:
    """Which folder of src/simd serves an element type, and its 32-bit lanes."""

    simd: str
    lanes: int

    @property
    def bytes(self) -> int:
        return 4 * self.lanes


@dataclass(frozen=True)
class StandIn:
    """How to run an ISA's kernels on a CPU without it: as `isa`, with `header` in front."""

    isa: "Isa"
    header: str
    experimental: bool  # Whether it runs the experimental kernels too.


@dataclass(frozen=True, eq=False)
class Isa:
    name: str
    archs: tuple[str, ...]
    rank: builtins.int
    closure: frozenset[str]  # Itself and all that it implies.
    copts: dict[str, tuple[str, ...]]  # By architecture.
    registers: dict[str, builtins.int]  # Vector registers, by each architecture that has a limit.
    cpuinfo: tuple[str, ...]
    needs: dict[str, builtins.int]  # A mask of each feature word.
    float: Vectors
    int: Vectors

    def implies(self, name: str) -> bool:
        return name in self.closure


@dataclass(frozen=True)
class Targets:
    arch_macros: dict[str, str]
    isas: dict[str, Isa]
    stand_ins: dict[str, StandIn]


def read_targets(document: Node) -> Targets:
    top = document.fields(["architectures", "isas"], ["format"])
    check_format(top)
    arch_macros = {
        LOWER_NAME.read(key, "an architecture"): Word().read(
            body.fields(["macro"])["macro"], "macro"
        )
        for key, body in top["architectures"].entries()
    }
    isas: dict[str, Isa] = {}
    stand_in_nodes: dict[str, Node] = {}
    for key, body in top["isas"].entries():
        fields = body.fields(
            ["arch", "rank", "copts", "float", "int"],
            ["implies", "registers", "cpuinfo", "needs", "stand_in"],
        )
        name = Word(r"[a-z][a-z0-9]*").read(key, "an ISA's name")
        isas[name] = _read_isa(name, fields, arch_macros, isas)
        if "stand_in" in fields:
            stand_in_nodes[name] = fields["stand_in"]
    if PORTABLE_ISA not in isas or len(isas) > MAX_ISAS:
        raise top["isas"].error(
            "a wrong set of ISAs", f"list {PORTABLE_ISA}, and {MAX_ISAS} at most"
        )
    stand_ins = {name: _read_stand_in(node, isas) for name, node in stand_in_nodes.items()}
    return Targets(arch_macros, isas, stand_ins)


def _read_isa(
    name: str, fields: dict[str, Node], archs: dict[str, str], earlier: dict[str, Isa]
) -> Isa:
    own_archs = tuple(item.one_of(archs, "architecture") for item in fields["arch"].items())
    rank = Integer(0, 300).read(fields["rank"], "rank")
    for other in earlier.values():
        if other.rank == rank and set(other.archs) & set(own_archs):
            raise fields["rank"].error(f"{other.name} has rank {rank} too", "pick another rank")

    # An ISA may imply only earlier ones, so the graph has no cycles.
    implied = fields["implies"].items() if "implies" in fields else []
    parents = [earlier[item.one_of(earlier, "earlier ISA")] for item in implied]

    def by_arch(node: Node) -> dict[str, Node]:
        return node.fields(own_archs) if node.is_mapping else dict.fromkeys(own_archs, node)

    registers = {arch: count for parent in parents for arch, count in parent.registers.items()}
    if "registers" in fields:
        counts = by_arch(fields["registers"])
        registers = {arch: Integer(1, 256).read(node, "registers") for arch, node in counts.items()}
    words = fields["needs"].fields([], FEATURE_WORDS) if "needs" in fields else {}
    return Isa(
        name=name,
        archs=own_archs,
        rank=rank,
        closure=frozenset([name]).union(*(parent.closure for parent in parents)),
        copts={
            arch: _COPTS.read(node, "a copt") for arch, node in by_arch(fields["copts"]).items()
        },
        registers=registers,
        cpuinfo=ListOf(LOWER_NAME).read(fields["cpuinfo"], "cpuinfo")
        if "cpuinfo" in fields
        else (),
        needs={
            word: sum(1 << bit for bit in set(ListOf(Integer(0, 63)).read(bits, "a bit")))
            for word, bits in words.items()
        },
        float=_read_vectors(fields["float"]),
        int=_read_vectors(fields["int"]),
    )


def _read_vectors(node: Node) -> Vectors:
    fields = node.fields(["simd", "lanes"])
    return Vectors(
        LOWER_NAME.read(fields["simd"], "simd"), Integer(1, 64).read(fields["lanes"], "lanes")
    )


def _read_stand_in(node: Node, isas: dict[str, Isa]) -> StandIn:
    fields = node.fields(["isa", "header"], ["experimental"])
    return StandIn(
        isas[fields["isa"].one_of(isas, "ISA")],
        Word(r"\w+\.h").read(fields["header"], "header"),
        "experimental" in fields and fields["experimental"].one_of([True, False], "value"),
    )
