"""The check that every architecture gets."""

from tools.judge.builds import all_kernels
from tools.judge.disassembly import inner_loops


def unadmitted_spills(arch):
    """A kernel in which no loop is found counts too, since it was not checked."""
    loops = inner_loops([kernel for kernel in all_kernels() if arch in kernel.spill_free], arch)
    assert loops
    return [
        f"scripts/judge loop {name} --arch {arch}"
        for name, own in loops.items()
        if not own or any(loop.spills for loop in own)
    ]
