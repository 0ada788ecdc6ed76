"""Loads every spec, and checks what no single row can show."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from pathlib import Path

from tools.gen import document
from tools.gen.cost_tables import CostTable, read_cost_tables
from tools.gen.document import SpecError
from tools.gen.family import Family
from tools.gen.isas import PORTABLE_ISA, Targets, read_targets
from tools.gen.operators import Operator, read_operators
from tools.gen.spec import Kernel, Spec, read_spec


@dataclass(frozen=True)
class Project:
    targets: Targets
    specs: list[Spec]
    operators: list[Operator]
    cost_tables: list[CostTable]

    @property
    def kernels(self) -> list[Kernel]:
        return [kernel for spec in self.specs for kernel in spec.kernels]


def load_project(root: Path, families: Mapping[str, Family]) -> Project:
    isas_file = root / "specs" / "isas.yaml"
    targets = read_targets(document.load(isas_file, root))
    operators_file = isas_file.with_name("operators.yaml")
    files = sorted(set(isas_file.parent.glob("[!.]*.y*ml")) - {isas_file, operators_file})
    project = Project(
        targets,
        [read_spec(document.load(path, root), families, targets) for path in files],
        read_operators(document.load(operators_file, root)) if operators_file.exists() else [],
        read_cost_tables(root, targets),
    )
    _check_names(project.kernels)
    for spec in project.specs:
        _check_unambiguous(spec)
        _check_fallbacks(spec)
    return project


def _check_names(kernels: list[Kernel]) -> None:
    seen: dict[str, Kernel] = {}
    for kernel in kernels:
        first = seen.setdefault(kernel.name, kernel)
        if first is not kernel:
            raise SpecError(
                kernel.where,
                f"duplicate name {kernel.name}",
                f"remove it here or from the row at {first.where}",
            )


def _check_unambiguous(spec: Spec) -> None:
    seen: dict[Hashable, Kernel] = {}
    for kernel in (kernel for kernel in spec.kernels if kernel.shipped):
        for arch in kernel.variant.archs:
            key = (arch, kernel.priority, spec.family.selection_key(kernel.variant))
            first = seen.setdefault(key, kernel)
            if first is not kernel:
                raise SpecError(
                    kernel.where,
                    f"ambiguous selection between {kernel.name} and {first.name} ({first.where})",
                    "ship only one, or give one row a `priority`",
                )


def _check_fallbacks(spec: Spec) -> None:
    portable = {
        spec.family.config_key(kernel.variant)
        for kernel in spec.kernels
        if kernel.shipped
        and kernel.variant.isa.name == PORTABLE_ISA
        and kernel.variant.archs == kernel.variant.isa.archs
        and not kernel.variant.method.requires
    }
    for kernel in spec.kernels:
        config = spec.family.config_key(kernel.variant)
        if config is not None and config not in portable:
            raise SpecError(
                kernel.where,
                f"the config of {kernel.name} has no portable fallback",
                f"ship a {PORTABLE_ISA} variant with no precondition"
                + (f" for {config}" if config else ""),
            )
