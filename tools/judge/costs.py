"""scripts/judge costs"""

import argparse
import json
import math
import re
import subprocess
from typing import Any

import yaml

from tools.gen.cost_tables import FOLDER, MOST_TENTHS
from tools.gen.output import write_atomically
from tools.judge.builds import ROOT, RefusedError, all_kernels, build
from tools.judge.disassembly import inner_loops
from tools.judge.pipeline import model

Timings = dict[str, dict[str, float]]  # By kernel, the cycles of a `step` and the rest of a `tile`.

# The products in one AArch64 instruction, where they are not 4.
_PRODUCTS = {"sdot": 16, "smmla": 32}


def _measure() -> tuple[dict[str, Any], Timings]:
    program = build(["//bench/costs"]) / "bench/costs/costs"
    report = json.loads(subprocess.check_output([program]))
    heading = {
        "source": f"Measured on {report['cpu']} ({report['core']}).",
        "cores": [report["core"]],
        "factors": report["factors"],
    }
    return heading, report["kernels"]


def _model(core: str) -> tuple[dict[str, Any], Timings]:
    kernels = [
        kernel
        for kernel in all_kernels()
        if re.fullmatch(r"(f32|qs8|qs16)_gemm", kernel.family)
        and "aarch64" in kernel.archs
        and kernel.isa != "scalar"
    ]
    timings: Timings = {}
    failure = None
    for name, loops in inner_loops(kernels, "aarch64").items():
        try:
            cycles = model(loops[0], "aarch64", core).cycles
        except RefusedError as error:  # The core lacks the kernel's instructions.
            failure = error
            continue
        in_turn = sum(_PRODUCTS.get(text.split()[0], 4) for text in loops[0].multiplies)
        in_step = math.prod(map(int, name.split("_")[2].split("x")))
        timings[name] = {"step": cycles * in_step / in_turn}
    if failure and not timings:
        raise failure
    return {"source": f"Modelled by llvm-mca for {core}.", "cores": [], "factors": "zen"}, timings


def run(args: argparse.Namespace) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", args.table):
        raise RefusedError(f"a table cannot be called {args.table!r}; name it like neoverse_n1")
    path = ROOT / FOLDER / f"{args.table}.yaml"
    heading, timings = _model(args.core) if args.core else _measure()
    earlier = yaml.safe_load(path.read_bytes()) if path.exists() else {}
    table: dict[str, Any] = {"format": 1} | heading | earlier
    table["source"] = heading["source"]
    table["cores"] = sorted({*table["cores"], *heading["cores"]})
    table["kernels"] = {
        name: {key: min(max(round(10 * cycles), 1), MOST_TENTHS) for key, cycles in own.items()}
        for name, own in sorted(timings.items())
    }
    text = yaml.safe_dump(table, default_flow_style=None, sort_keys=False, width=100)
    write_atomically(
        path, f"# Written by scripts/judge costs. Times are in tenths of a cycle.\n{text}"
    )
    print(f"wrote {len(timings)} kernels to {path.relative_to(ROOT)}; now run scripts/generate")
