"""scripts/judge loop"""

import argparse
from collections import Counter

from tools.judge.builds import HOST, RefusedError, find_kernel
from tools.judge.disassembly import inner_loops
from tools.judge.pipeline import model


def run(args: argparse.Namespace) -> None:
    kernel = find_kernel(args.kernel)
    arch = args.arch or (HOST if HOST in kernel.archs else kernel.archs[0])
    if arch not in kernel.archs:
        raise RefusedError(f"{kernel.name} is only for {', '.join(kernel.archs)}")
    loops = inner_loops([kernel], arch)[kernel.name]
    if not loops:
        raise RefusedError(f"{kernel.name} has no loop that multiplies vectors")
    loop = loops[0]
    modelled = {core: model(loop, arch, core) for core in args.core}

    for text in loop.instructions:
        print(f"{'spill' if text in loop.spills else '':6}{text}")
    counts = Counter(
        text.removeprefix("{vex} ").split()[0] for text in loop.instructions
    ).most_common()
    print(f"\n{', '.join(f'{count} {name}' for name, count in counts)}")
    print(
        f"{len(loop.instructions)} instructions on {arch}: "
        f"{len(loop.multiplies)} multiplies, {len(loop.spills)} spills"
    )
    if others := loops[1:]:
        print(f"{len(others)} other inner loops have {sum(len(o.spills) for o in others)} spills")
    for core, result in modelled.items():
        print(
            f"{core}, modelled: {result.cycles:.1f} cycles a turn; the multiplies need "
            f"{result.bound:.1f}, which is {result.share:.0%}"
        )
