"""The inner loops of compiled kernels: those that multiply, and hold no other loop that does."""

import re
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import networkx

from tools.judge.builds import Kernel, build, llvm_tool


@dataclass(frozen=True)
class Dialect:
    """Patterns that an architecture's instructions start with."""

    multiplies: str
    branches: str = ""
    ends: str = ""  # What the next instruction does not follow.
    stores_vector: str = ""  # Its group is the register that has the address.
    takes_address: str = ""  # From the stack pointer. Its group is the register that gets it.
    stack: str = "sp"


DIALECTS = {
    "x86_64": Dialect(
        multiplies=r"({vex} )?v?(pmadd|pmul(?!d?u?dq)|pmacs|pmadcs|pdp|fn?madd|mul[ps]s)|tdpb",
        branches=r"j",
        ends=r"jmp|ret|ud2",
        stores_vector=r"v?mov\w+ %[xyz]mm\d+, -?\w*\(%(\w+)\)$",
        takes_address=r"movq %rsp, %(rbp)",
        stack="rsp",
    ),
    "aarch64": Dialect(
        multiplies=r"([su]dot|smmla|[su]ml[au]l2?|f?mla|f?mul) v",
        branches=r"b[ .]|[ct]bn?z",
        ends=r"b |br |ret|brk",
        stores_vector=r"stu?[rp] [qd]\d+.*\[(\w+)",
        takes_address=r"(?:mov|add) (x29), sp",
    ),
    "armv7": Dialect(
        multiplies=r"v(sdot|mlal?|mull?|fma)\.",
        branches=r"b(eq|ne|[hl][sio]|[gl][te]|mi|pl)? ",
        ends=r"b |bx |pop .*pc",
        stores_vector=r"vst(?:r|1\.64|mia) (?:.*\[)?(\w+)",
        takes_address=r"(?:mov|add|sub) (\w+), sp",
    ),
    "riscv64": Dialect(
        multiplies=r"vf?w?(macc|madd|mul)\.",
        branches=r"b(eq|ne|[gl][te])|j ",
        ends=r"jr? |ret",
        stores_vector=r"vs\d+r\.v v\d+, \((\w+)\)",
        stack=r"\w+",  # Only a spill stores whole registers.
    ),
    "wasm32": Dialect(multiplies=r"\w+x\d+\.(mul|dot|extmul|relaxed_dot)"),
}


@dataclass
class Function:
    instructions: dict[int, str] = field(default_factory=dict)  # By address.
    callees: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class Loop:
    instructions: list[str]
    multiplies: list[str]
    spills: list[str]  # Stores of a vector register to the stack.


def inner_loops(kernels: Iterable[Kernel], arch: str) -> dict[str, list[Loop]]:
    """Each kernel's, with those of the functions that it calls, the most multiplies first."""
    kernels = list(kernels)
    libraries = {kernel.library for kernel in kernels}
    folder = build([f"//src/generated:{name}" for name in libraries], arch) / "src/generated"
    command = [str(llvm_tool("llvm-objdump")), "--disassemble", "--reloc", "--no-show-raw-insn"]
    if arch == "armv7":  # Its object files do not say which extensions they use.
        command.append("--mattr=+dotprod,+fullfp16")
    functions = {
        name: parse(subprocess.check_output([*command, folder / f"lib{name}.a"], text=True))
        for name in libraries
    }
    return {
        kernel.name: loops_of(kernel.name, functions[kernel.library], arch) for kernel in kernels
    }


def parse(listing: str) -> dict[str, Function]:
    functions: dict[str, Function] = {}
    function = Function()
    for line in listing.splitlines():
        if match := re.fullmatch(r"[0-9a-f]+ <(\w.*)>:", line):
            function = functions.setdefault(match[1], Function())
        elif match := re.fullmatch(r"\s+[0-9a-f]+:\s+R_\w+\s+(?:\.text\.)?(\w+).*", line):
            function.callees.add(match[1])
        elif match := re.fullmatch(r"\s+([0-9a-f]+):\s+([^<]*?)\s*(<.*|(# |// |@ ).*)?", line):
            function.instructions[int(match[1], 16)] = " ".join(match[2].split())
    return functions


def loops_of(kernel: str, functions: dict[str, Function], arch: str) -> list[Loop]:
    symbol = re.compile(rf"(_ZN9kernsmith7kernels{len(kernel)}|kernsmith_assembly_){kernel}(E|$)")
    reached = [name for name in functions if symbol.match(name)]
    for name in reached:
        reached += sorted(functions[name].callees.intersection(functions).difference(reached))
    dialect = DIALECTS[arch]
    find = _structured_loops if arch == "wasm32" else _natural_loops
    loops = [
        _describe(body, functions[name], dialect)
        for name in reached
        for body in find(functions[name], dialect)
    ]
    return sorted(loops, key=lambda loop: (-len(loop.multiplies), len(loop.instructions)))


def _multiplies(instructions: Iterable[str], dialect: Dialect) -> list[str]:
    return [text for text in instructions if re.match(dialect.multiplies, text)]


def _natural_loops(function: Function, dialect: Dialect) -> list[list[str]]:
    code = function.instructions
    flow = networkx.DiGraph()
    for address, following in zip(code, [*code, None][1:], strict=True):
        text = code[address]
        is_padding = "nop" in text and address not in flow and address != min(code)
        if following is not None and not re.match(dialect.ends, text) and not is_padding:
            flow.add_edge(address, following)
        if re.match(dialect.branches, text) and (target := re.search(r"0x([0-9a-f]+)$", text)):
            flow.add_edge(address, int(target[1], 16))

    def innermost(addresses: set[int]) -> Iterator[list[str]]:
        for cycle in list(networkx.strongly_connected_components(flow.subgraph(addresses))):
            body = [code[address] for address in sorted(cycle) if address in code]
            if len(cycle) > 1 and _multiplies(body, dialect):
                # Without its entries, what still goes round is a loop inside this one.
                entries = {node for node in cycle if not cycle.issuperset(flow.pred[node])}
                yield from list(innermost(cycle - (entries or {min(cycle)}))) or [body]

    return list(innermost(set(code)))


def _structured_loops(function: Function, dialect: Dialect) -> list[list[str]]:
    code = list(function.instructions.values())
    opened: list[int] = []
    loops: list[list[str]] = []
    last_start = -1
    for index, text in enumerate(code):
        if re.match(r"(block|loop|if)\b", text):
            opened.append(index)
        elif text == "end" and opened:
            start = opened.pop()
            body = code[start : index + 1]
            if body[0].startswith("loop") and start > last_start and _multiplies(body, dialect):
                loops.append(body)
                last_start = start
    return loops


def _describe(body: list[str], function: Function, dialect: Dialect) -> Loop:
    def register(pattern: str, text: str) -> str:
        match = re.match(pattern, text) if pattern else None
        return match[1] if match else ""

    # A frame pointer is set once. Armv7 instead forms an address just before it is used.
    frame = {register(dialect.takes_address, text) for text in function.instructions.values()}
    on_stack = frame & {"rbp", "x29"}
    spills = []
    for text in body:
        if base := register(dialect.stores_vector, text):
            if base in on_stack or re.fullmatch(dialect.stack, base):
                spills.append(text)
        elif pointer := register(dialect.takes_address, text):
            on_stack.add(pointer)
        elif written := re.match(r"(?:add|sub|mov|ldr)\w* (\w+),", text):
            on_stack.discard(written[1])
    return Loop(body, _multiplies(body, dialect), spills)
