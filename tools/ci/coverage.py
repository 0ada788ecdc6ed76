"""Which kernels really ran, by target and ISA."""

import csv
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from tools.ci.results import Results

COLUMNS = ("natively", "emulated", "not at all")


@dataclass(frozen=True)
class Target:
    architecture: str
    emulated: bool = False
    shipped_only: bool = False
    without_isas: tuple[str, ...] = ()

    def builds(self, kernel: Mapping[str, str]) -> bool:
        return (
            self.architecture in kernel["architectures"].split(",")
            and (kernel["shipped"] == "true" or not self.shipped_only)
            and kernel["isa"] not in self.without_isas
        )


# Wider kernels come from the same templates, and their masked accesses are not instrumented.
NOT_UNDER_ASAN = ("xop", "avxvnni", "avx512skx", "avx512vnni", "avx512vbmi", "amx")


TARGETS = {
    "native": Target("x86_64"),
    "gcc": Target("x86_64", shipped_only=True),
    "asan": Target("x86_64", shipped_only=True, without_isas=NOT_UNDER_ASAN),
    "aarch64": Target("aarch64", emulated=True),
    "armv7": Target("armv7", emulated=True),
    "riscv64": Target("riscv64", emulated=True),
    "wasm": Target("wasm32", emulated=True),
    "windows": Target("x86_64", emulated=True, shipped_only=True),
}


@dataclass
class Coverage:
    counts: dict[tuple[str, str], Counter[str]]
    # Kernels that did not run although they could have, as "target: name".
    missed: list[str]

    def table(self) -> str:
        lines = [f"{'target':9}{'ISA':15}" + "".join(f"{column:>12}" for column in COLUMNS)]
        for (target, isa), counts in sorted(
            self.counts.items(), key=lambda row: (list(TARGETS).index(row[0][0]), row[0][1])
        ):
            cells = "".join(f"{counts[column]:12}" for column in COLUMNS)
            why = "  (this CPU lacks the ISA)" if counts["excused"] else ""
            lines.append(f"{target:9}{isa:15}{cells}{why}")
        return "\n".join(lines)


def measure(kernel_table: Path, results: Mapping[str, Results]) -> Coverage:
    """`results` is by step. The step "qemu" holds native tests that were rerun in an emulator."""
    with kernel_table.open(newline="") as file:
        kernels = list(csv.DictReader(file, delimiter="\t"))
    coverage = Coverage(defaultdict(Counter), [])
    for step, target in TARGETS.items():
        if step not in results:
            continue
        own = results[step]
        direct = Counter(own.passed) - Counter(own.stood_in)
        indirect = own.stood_in | set(
            results.get("qemu", Results()).passed if step == "native" else ()
        )
        # The emulators of the other architectures have every ISA.
        excusable = set(own.skipped) if target.architecture == "x86_64" else set()
        for kernel in filter(target.builds, kernels):
            counts, case = coverage.counts[step, kernel["isa"]], "{family}.{name}".format(**kernel)
            if case in direct and not target.emulated:
                counts["natively"] += 1
            elif case in direct or case in indirect:
                counts["emulated"] += 1
            else:
                counts["not at all"] += 1
                # Stand-ins run every shipped kernel of the native build.
                if case in excusable and (step, kernel["shipped"]) != ("native", "true"):
                    counts["excused"] += 1
                else:
                    coverage.missed.append(f"{step}: {kernel['name']}")
    return coverage


def differing_digests(results: Mapping[str, Results]) -> list[str]:
    by_name: dict[str, dict[str, str]] = defaultdict(dict)
    for step, own in results.items():
        for name, digest in own.digests.items():
            by_name[name][step] = digest
    return [f"{name}: {seen}" for name, seen in by_name.items() if len(set(seen.values())) > 1]
