"""What llvm-mca's model of a core makes of a loop."""

import json
import re
import subprocess
from dataclasses import dataclass

from tools.judge.builds import RefusedError, llvm_tool
from tools.judge.disassembly import DIALECTS, Loop

_TRIPLES = {"armv7": "armv8a-linux-gnueabihf"}
_TURNS = 200


@dataclass(frozen=True)
class Modelled:
    """In cycles a turn. Every load is taken to hit L1."""

    cycles: float
    bound: float  # What the loop's multiplies alone would take of their pipes.

    @property
    def share(self) -> float:
        return self.bound / self.cycles


def model(loop: Loop, arch: str, core: str) -> Modelled:
    if arch == "wasm32":
        raise RefusedError("WebAssembly has no cores to model")
    whole = _summarize(loop.instructions, arch, core)
    alone = _summarize(loop.multiplies, arch, core)
    return Modelled(whole["TotalCycles"] / _TURNS, alone["BlockRThroughput"])


def _summarize(instructions: list[str], arch: str, core: str) -> dict[str, float]:
    lines = [
        re.sub(r"0x[0-9a-f]+$", "top", text) if re.match(DIALECTS[arch].branches, text) else text
        for text in instructions
    ]
    command = [str(llvm_tool("llvm-mca")), f"-mtriple={_TRIPLES.get(arch, arch)}", f"-mcpu={core}"]
    done = subprocess.run(
        [*command, f"-iterations={_TURNS}", "--json"],
        input="top:\n" + "\n".join(lines) + "\n",
        capture_output=True,
        text=True,
    )
    if done.returncode != 0 or "error" in done.stderr:
        raise RefusedError(f"llvm-mca cannot model {core}: {done.stderr.splitlines()[0]}")
    summary: dict[str, float] = json.loads(done.stdout)["CodeRegions"][0]["SummaryView"]
    return summary
