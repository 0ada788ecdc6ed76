"""scripts/judge table: each kernel is forced on the whole model, in turn, for several rounds."""

import argparse
import fnmatch
import json
import statistics
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from tools.gen.output import write_atomically
from tools.judge.builds import Kernel, RefusedError, all_kernels, build
from tools.judge.layers import model_of

_MARK = "kernsmith_table"
_SECONDS = 0.02
_COLUMNS = 8
# The kernels that compete for a layer.
_RIVALS = (
    ("qs8_gemm", "qs8_dwrows", "qs8_dwconv"),
    ("f32_gemm", "f32_dwrows", "f32_dwconv", "dwplane"),
    ("lowbit_gemm",),
    ("qs16_gemm", "dwplane"),
    ("matmul",),
)


@dataclass
class Row:
    picked: str  # By selection.
    peak: float  # GOPS, or 0 if it is not known.
    gops: dict[str, list[float]] = field(default_factory=dict)  # By kernel, in each round.

    def speed(self, kernel: str) -> float:
        return statistics.median(self.gops[kernel])

    def noise(self, kernel: str) -> float:
        """Half the range of the rounds, over their median."""
        return (max(self.gops[kernel]) - min(self.gops[kernel])) / 2 / self.speed(kernel)

    @property
    def winner(self) -> str:
        return max(self.gops, key=self.speed)


Table = dict[str, Row]


def _measure(model: str, labels: list[str], args: argparse.Namespace) -> Table:
    folder = build(["//:kernsmith", "//bench/peak"])
    peaks = json.loads(subprocess.check_output([folder / "bench/peak/peak"]))
    kernels = {kernel.name: kernel for kernel in all_kernels()}

    def bench(*flags: str) -> list[dict[str, Any]]:
        command = [str(folder / "kernsmith"), "bench", "--per-layer", "--json", *flags]
        command += [f"--seconds={_SECONDS}", f"--requant={args.requant}", "--", model]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode != 0 and not flags:
            raise RefusedError(done.stderr.strip().removeprefix("kernsmith: "))
        layers = json.loads(done.stdout).get("layers", []) if done.returncode == 0 else []
        return [layer for layer in layers if layer["kernel"] and layer["gops"] > 0]

    def label(layer: dict[str, Any]) -> str:
        if labels:
            return labels[int(layer["index"])]
        return f"{layer['index']} {layer['op']} {'x'.join(map(str, layer['shape']))}"

    table: Table = {}
    for layer in bench():
        family = kernels[layer["kernel"]].family
        if family.startswith("winograd") or any(family in rivals for rivals in _RIVALS):
            is_float = "f32" in layer["kernel"] or "float" in layer["kernel"]
            peak = peaks["f32_gflops" if is_float else "int8_gops"]
            table[label(layer)] = Row(layer["kernel"], peak)
    picked = [kernels[row.picked] for row in table.values()]
    candidates = [name for name, own in kernels.items() if _competes(own, picked, args.kernels)]

    for _ in range(args.rounds):
        for name in ["", *candidates]:
            # Layers that the default gives to this kernel have been timed already.
            layers = [
                layer
                for layer in (bench(f"--kernel={name}") if name else bench())
                if (row := table.get(label(layer))) and layer["kernel"] == (name or row.picked)
                if name != row.picked
            ]
            for layer in layers:
                table[label(layer)].gops.setdefault(layer["kernel"], []).append(layer["gops"])
            if name and not layers:
                candidates.remove(name)
    if not table:
        raise RefusedError("no layer is a product or a depthwise convolution")
    return table


def _competes(kernel: Kernel, picked: list[Kernel], glob: str | None) -> bool:
    if glob:
        return fnmatch.fnmatch(kernel.name, glob)
    families = {own.family for own in picked}
    return kernel.isa in {own.isa for own in picked} and any(
        kernel.family in rivals and families.intersection(rivals) for rivals in _RIVALS
    )


def _print_grid(table: Table, cell: Callable[[str, str], str]) -> dict[str, int]:
    """Prints the layers that share a family together. Returns the kernels' numbers."""
    groups: dict[str, Table] = defaultdict(dict)
    for label, row in table.items():
        groups["_".join(row.picked.split("_")[:2])][label] = row
    numbers: dict[str, int] = {}
    width = max(map(len, table))
    for rows in groups.values():
        names = sorted({name for row in rows.values() for name in row.gops})
        for first in range(0, len(names), _COLUMNS):
            shown = names[first : first + _COLUMNS]
            print()
            for name in shown:
                print(f"#{numbers.setdefault(name, len(numbers) + 1):<3}{name}")
            print(" " * width + "".join(f"{f'#{numbers[name]}':>9}  " for name in shown))
            for label, row in rows.items():
                cells = (cell(label, name) if name in row.gops else "-  " for name in shown)
                print(f"{label:{width}}" + "".join(f"{text:>11}" for text in cells))
    return numbers


def print_table(table: Table) -> None:
    def cell(label: str, name: str) -> str:
        row = table[label]
        figure = f"{row.speed(name) / row.peak:.0%}" if row.peak else f"{row.speed(name):.1f}"
        return f"{figure}{'*' if name == row.winner else ' '}{'<' if name == row.picked else ' '}"

    numbers = _print_grid(table, cell)
    print(
        "\nEach is a share of the vector peak, or else GOPS. * wins, and < is what selection picks."
    )
    width = max(map(len, table))
    print(f"\n{'':{width}}  winner    GOPS  picked   loses  noise")
    for label, row in table.items():
        best = row.speed(row.winner)
        print(
            f"{label:{width}}{f'#{numbers[row.winner]}':>8}{best:8.1f}{f'#{numbers[row.picked]}':>8}"
            f"{1 - row.speed(row.picked) / best:8.0%}"
            f"{f'±{max(row.noise(row.winner), row.noise(row.picked)):.0%}':>7}"
        )


def print_changes(table: Table, earlier: Table) -> None:
    def cell(label: str, name: str) -> str:
        now, before = table[label], earlier.get(label)
        if before is None or name not in before.gops:
            return "new "
        change = now.speed(name) / before.speed(name) - 1
        noise = now.noise(name) + before.noise(name)
        return f"{change:+.0%}±{noise:.0%}{'!' if abs(change) > noise else ' '}"

    _print_grid(table, cell)
    print("\nEach is the change in speed, and the noise of the two runs. ! is beyond the noise.")


def _load(path: Path) -> Table:
    try:
        return {label: Row(**row) for label, row in json.loads(path.read_bytes())[_MARK].items()}
    except (ValueError, KeyError, TypeError, AttributeError):
        raise RefusedError(f"{path} is not a saved table") from None


def run(args: argparse.Namespace) -> None:
    if bool(args.model) == bool(args.layer):
        raise RefusedError("give a model, or layers with --layer")
    if args.rounds < 2:
        raise RefusedError("it takes two rounds or more to see the noise")
    earlier = _load(args.against) if args.against else None
    if args.save and args.save.exists():
        _load(args.save)  # Nothing else is overwritten.
    with tempfile.NamedTemporaryFile(suffix=".tflite") as file:
        Path(file.name).write_bytes(model_of(args.layer))
        table = _measure(args.model or file.name, args.layer, args)
    print_table(table)
    if earlier is not None:
        print_changes(table, earlier)
    if args.save:
        rows = {label: asdict(row) for label, row in table.items()}
        write_atomically(args.save, json.dumps({_MARK: rows}, indent=1) + "\n")
