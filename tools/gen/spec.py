"""Validates a family's spec and expands its rows into kernels."""

import itertools
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from tools.gen.document import Node, SpecError, check_format
from tools.gen.family import BadTile, Family, Method, Variant
from tools.gen.isas import Targets
from tools.gen.simple_family import SimpleFamily
from tools.gen.values import LOWER_NAME, Choice, Integer, Kind, ListOf, Sentence, Word

MAX_FAMILY_KERNELS = 4096
_PRIORITY = Integer(-49, 49)
_PRIORITIES_PER_RANK = 100


@dataclass(frozen=True)
class Kernel:
    name: str
    variant: Variant
    shipped: bool
    priority: int
    where: str
    may_spill: tuple[str, ...]  # The architectures on which its row admits that.
    assembly: str | None  # The file under templates/ that it is written in.


@dataclass(frozen=True)
class Spec:
    name: str
    doc: str
    family: Family
    methods: dict[str, Method]
    kernels: list[Kernel]


def read_spec(document: Node, families: Mapping[str, Family], targets: Targets) -> Spec:
    top = document.fields(["family", "methods", "variants"], ["format", "doc", "simd", "axes"])
    check_format(top)
    if "simd" in top:
        name = LOWER_NAME.read(top["family"], "a family's name")
        family: Family = SimpleFamily(name, top)
    elif "axes" in top:
        raise top["axes"].error(
            "only a simple family lists its axes", "add `simd:`, or remove this"
        )
    else:
        name = top["family"].one_of(families, "family")
        family = families[name]
    if not document.file.endswith(f"/{name}.yaml"):
        raise top["family"].error(f"family {name} is in the wrong file", f"use specs/{name}.yaml")
    methods = {
        key.scalar(): _read_method(key, body, family, targets)
        for key, body in top["methods"].entries()
    }
    kernels: list[Kernel] = []
    for row in top["variants"].items():
        kernels += _expand_row(row, family, methods, targets, MAX_FAMILY_KERNELS - len(kernels))
    if not kernels:
        raise top["variants"].error("no variants", "add a row")
    doc = Sentence().read(top["doc"], "doc") if "doc" in top else ""
    return Spec(name, doc, family, methods, kernels)


def _split_keys(kinds: Mapping[str, Kind]) -> tuple[list[str], list[str]]:
    """The required keys and the optional ones."""
    required = [key for key, kind in kinds.items() if kind.default is None]
    return required, [key for key in kinds if key not in required]


def _read_method(key: Node, body: Node, family: Family, targets: Targets) -> Method:
    kinds: dict[str, Kind] = {
        "doc": Sentence(),
        "isa": ListOf(Choice(*targets.isas), default=tuple(targets.isas)),
        "requires": ListOf(Choice(*family.preconditions), default=()),
        **family.method_keys,
    }
    fields = body.fields(*_split_keys(kinds))
    values = {
        name: kind.read(fields[name], name) if name in fields else kind.default
        for name, kind in kinds.items()
    }
    return Method(
        name=LOWER_NAME.read(key, "a method's name"),
        doc=values.pop("doc"),
        isas=values.pop("isa"),
        requires=values.pop("requires"),
        properties=values,
    )


def _expand_row(
    row: Node, family: Family, methods: dict[str, Method], targets: Targets, room: int
) -> Iterator[Kernel]:
    kinds: dict[str, Kind] = {
        "isa": Choice(*targets.isas),
        "method": Choice(*methods),
        **family.axes,
    }
    required, optional = _split_keys(kinds)
    fields = row.fields(required, [*optional, "arch", "ship", "priority", "spills", "assembly"])
    lists = {
        key: _read_list(fields[key], key, kind) if key in fields else (kind.default,)
        for key, kind in kinds.items()
    }
    count = math.prod(len(values) for values in lists.values())
    if count > room:
        raise row.error(
            f"this row's {count} kernels take the family past {MAX_FAMILY_KERNELS}",
            "shorten its lists",
        )
    ship = _read_ship(fields.get("ship"), lists)
    priority = _PRIORITY.read(fields["priority"], "priority") if "priority" in fields else 0

    for combination in itertools.product(*lists.values()):
        values = dict(zip(lists, combination, strict=True))
        shipped = ship is not None and all(values[key] in ship[key] for key in ship)
        isa, method = targets.isas[values.pop("isa")], methods[values.pop("method")]
        if isa.name not in method.isas:
            raise row.error(
                f"method {method.name} is not written for {isa.name}",
                f"use one of: {', '.join(method.isas)}",
            )
        archs = isa.archs
        if "arch" in fields:
            archs = _read_list(fields["arch"], f"architecture of {isa.name}", Choice(*archs))
        variant = Variant(isa, method, archs, values)
        try:
            family.check(variant)
        except BadTile as bad:
            raise SpecError(row.where, bad.problem, bad.suggestion) from bad
        yield Kernel(
            name=family.kernel_name(variant),
            variant=variant,
            shipped=shipped,
            priority=isa.rank * _PRIORITIES_PER_RANK + priority,
            where=row.where,
            may_spill=_read_spills(fields.get("spills"), archs, targets),
            assembly=_read_assembly(fields.get("assembly"), variant, shipped, targets),
        )


def _read_spills(node: Node | None, archs: tuple[str, ...], targets: Targets) -> tuple[str, ...]:
    values = _read_list(node, "spills", Choice(True, False, *targets.arch_macros)) if node else ()
    return tuple(arch for arch in archs if True in values or arch in values)


def _read_assembly(node: Node | None, v: Variant, shipped: bool, targets: Targets) -> str | None:
    if node is None:
        return None
    if len(v.archs) != 1 or v.archs[0] == "wasm32":
        raise node.error("assembly is for one native architecture", "name it with `arch`")
    if shipped and v.isa.name in targets.stand_ins:
        raise node.error(
            f"no stand-in can run {v.isa.name} assembly, so not every machine could test it",
            "do not ship this row",
        )
    return "assembly/" + Word(r"\w+\.s").read(node, "assembly")


def _read_list(node: Node, key: str, kind: Kind) -> tuple[Any, ...]:
    values = ListOf(kind).read(node, key)
    if not values:
        raise node.error(f"{key} is an empty list", "give it a value or delete the row")
    return values


def _read_ship(
    node: Node | None, lists: dict[str, tuple[Any, ...]]
) -> dict[str, tuple[Any, ...]] | None:
    """The values that a shipped variant must have, or None if the row ships nothing."""
    if node is None:
        return None
    if not node.is_mapping:
        return {} if node.one_of([True, False], "ship") else None
    return {
        key: _read_list(values, f"{key} in this row:", Choice(*lists[key]))
        for key, values in node.fields([], lists).items()
    }
