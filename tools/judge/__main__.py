"""Judges kernels. docs/judging.md shows each command."""

import argparse
import sys
from pathlib import Path

from tools.judge import costs, loop, table
from tools.judge.builds import CONFIGS, RefusedError


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/judge", description=__doc__)
    commands = parser.add_subparsers(required=True)

    command = commands.add_parser("table", help="time kernels on layers, side by side")
    command.add_argument("model", nargs="?", help="take its layers")
    command.add_argument(
        "--layer",
        action="append",
        default=[],
        help="such as conv:int8:56x56x64:3x3:128, depthwise:f32:56x56x64:5x5s2 or "
        "product:dynamic4:128x576:1536",
    )
    command.add_argument("--kernels", metavar="GLOB", help="default: those of the ISAs in use")
    command.add_argument("--requant", default="fp32")
    command.add_argument("--rounds", type=int, default=5)
    command.add_argument("--save", type=Path, metavar="FILE")
    command.add_argument("--against", type=Path, metavar="FILE", help="compare with a saved table")
    command.set_defaults(run=table.run)

    command = commands.add_parser("loop", help="show a kernel's inner loop")
    command.add_argument("kernel")
    command.add_argument("--arch", choices=CONFIGS, help="default: the kernel's first")
    command.add_argument("--core", action="append", default=[], help="an LLVM name, such as znver4")
    command.set_defaults(run=loop.run)

    command = commands.add_parser("costs", help="write specs/costs/TABLE.yaml")
    command.add_argument("table")
    command.add_argument("--core", help="model this AArch64 core, instead of timing this CPU")
    command.set_defaults(run=costs.run)

    args = parser.parse_args()
    try:
        args.run(args)
    except (RefusedError, OSError) as error:
        print(f"scripts/judge: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
